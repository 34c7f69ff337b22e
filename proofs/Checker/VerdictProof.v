(** [Accept] and [Reject] are both sound. *)

From DPCondorcet Require Import Sums Privacy Intervals Law LawProof Verdict.

Lemma Q2R_inverse x : Q2R (/ x) = / Q2R x.
Proof.
  destruct x as [[| n | n] d]; [| now apply Q2R_inv..].
  unfold Q2R. simpl. now rewrite !Rmult_0_l, Rinv_0.
Qed.

Lemma Q2R_pos x : (0 < Qnum x)%Z -> 0 < Q2R x.
Proof. intros. apply Rdiv_lt_0_compat; now apply IZR_lt. Qed.

Lemma compute_lambda_sound P :
  is_valid_problem P = true ->
  problem_law P = law (rule P) (candidate_count P) (Q2R (compute_lambda P)) (problem_margin P) /\
  0 < Q2R (compute_lambda P).
Proof.
  intros [Hm%Z.leb_le Hpos%Z.ltb_lt%Q2R_pos]%andb_prop. unfold problem_law, compute_lambda.
  destruct (parameter P) as [β | ε v]; [easy |].
  replace (Q2R (_ / _)) with (calibrate (rule P) (candidate_count P) (Q2R ε) (Q2R v)).
  { split; [easy | apply calibrate_pos; auto; lia]. }
  unfold calibrate, Qdiv, Rdiv. rewrite !Q2R_mult, !Q2R_inverse.
  assert (Hone : Q2R 1 = 1) by (unfold Q2R; simpl; lra).
  assert (Hmax : Rmax (Q2R v) 1 = Q2R (if Qle_bool v 1 then 1 else v)%Q).
  { unfold Rmax. rewrite <- Hone. destruct (Qle_bool v 1) eqn:E, Rle_dec as [H | H]; auto.
    - now apply Qle_bool_iff, Qle_Rle in E.
    - apply Rle_Qle, Qle_bool_iff in H. congruence. }
  do 2 f_equal; [f_equal; unfold Q2R; simpl; lra | now destruct (rule P)].
Qed.

Lemma enclose_law_sound P scale a :
  is_valid_problem P = true -> (0 <= scale)%Z -> (a < candidate_count P)%nat ->
  encloses scale (nth a (enclose_law P scale) (0, 0)%Z) (problem_law P a).
Proof.
  intros [-> Hλ]%compute_lambda_sound Hscale. set (unit := / IZR (Zpos (denominator P))).
  assert (Hunit : 0 < unit) by now apply Rinv_0_lt_compat, IZR_lt.
  assert (Hrate : Q2R (compute_rate P) = let λ := Q2R (compute_lambda P) in
                  match rule P with LAP => λ * unit | RR => λ | _ => λ * unit / 2 end).
  { unfold compute_rate, unit. generalize (compute_lambda P). intros λ.
    destruct (rule P); rewrite ?Q2R_mult; auto; unfold Q2R at 2; cbn [Qnum Qden];
      rewrite ?Pos2Z.inj_mul, ?mult_IZR, ?Rinv_mult; cbv zeta; lra. }
  apply (Forall2_nth (fun a x => encloses scale x (law _ _ _ _ a)) _ _ 0).
  apply enclose_mechanism_sound with (unit := unit); auto.
  rewrite Hrate. cbv zeta. destruct (rule P); nra.
Qed.

Definition contains (x : interval) value := IZR (fst x) <= value <= IZR (snd x).
Definition decides result (claim : Prop) :=
  match result with Accept => claim | Reject => ~ claim | Undecided => True end.

Lemma decides_iff result (A B : Prop) : decides result A -> (A <-> B) -> decides result B.
Proof. destruct result; simpl; tauto. Qed.

Lemma require_both_sound x y A B : decides x A -> decides y B -> decides (require_both x y) (A /\ B).
Proof. destruct x, y; simpl; tauto. Qed.

Lemma require_all_sound (l : list nat) results claim :
  (forall a, In a l -> decides (results a) (claim a)) ->
  decides (fold_right (fun a => require_both (results a)) Accept l) (forall a, In a l -> claim a).
Proof.
  induction l as [| b l IH]; simpl; intros H; [easy |].
  eapply decides_iff; [apply require_both_sound; [apply H | apply IH]; auto |].
  split; [intros [Hb Hl] a [<- | Ha] |]; auto.
Qed.

Lemma compare_with_limit_sound k x limit value :
  0 <= IZR k -> contains x value -> decides (compare_with_limit k x limit) (IZR k * value <= IZR limit).
Proof.
  intros Hk [Hlow Hhigh]. unfold compare_with_limit.
  destruct (Z.leb_spec (k * snd x) limit) as [H%IZR_le | _];
    [| destruct (Z.leb_spec (k * fst x) limit) as [_ | H%IZR_lt]; [easy |]];
    rewrite mult_IZR in H; simpl; nra.
Qed.

Lemma enclose_gap_sound n k x value c gap :
  0 <= IZR k -> 0 < c -> contains x value -> IZR n - IZR k * value = c * gap ->
  contains (enclose_gap n k x) (c * Rabs gap).
Proof.
  intros Hk Hc [Hlow Hhigh] E. rewrite <- (Rabs_pos_eq c), <- Rabs_mult, <- E by lra.
  apply (Rmult_le_compat_l _ _ _ Hk) in Hlow, Hhigh. unfold contains, enclose_gap. cbn [fst snd].
  rewrite !max_IZR, !opp_IZR, !minus_IZR, !mult_IZR. unfold Rmax, Rabs.
  repeat destruct Rle_dec; destruct Rcase_abs; lra.
Qed.

Lemma shiftl_one n : IZR (Z.shiftl 1 (Z.of_nat n)) = 2 ^ n.
Proof. rewrite shiftl_IZR, power_of_nat by lia. ring. Qed.

Lemma scaled_le_iff c x y x' y' : 0 < c -> x' = c * x -> y' = c * y -> x' <= y' <-> x <= y.
Proof. intros Hc -> ->. split; nra. Qed.

Lemma is_partition_spec P K cells :
  is_partition P K cells = true <->
  is_distribution (candidates (candidate_count P)) (table_law K cells).
Proof.
  unfold is_partition, is_distribution, table_law. pose proof (pow2_pos K) as HK.
  rewrite Bool.andb_true_iff, forallb_forall, Z.eqb_eq, sum_div, <- sum_integers_IZR.
  split; intros [Hcells Hsum]; split.
  - intros a Ha%Hcells%Z.leb_le%IZR_le. apply le_div_iff; lra.
  - rewrite Hsum, shiftl_one. field. lra.
  - intros a Ha%Hcells%le_div_iff; auto. apply Z.leb_le, le_IZR. lra.
  - apply eq_IZR. rewrite shiftl_one, <- (Rmult_1_l (2 ^ K)), <- Hsum. field. lra.
Qed.

Ltac push_IZR := repeat rewrite ?mult_IZR, ?minus_IZR, ?plus_IZR, ?shiftl_one, <- ?INR_IZR_INZ.

Lemma check_at_scale_sound P K cells scale :
  is_valid_problem P = true -> is_partition P K cells = true ->
  decides (check_at_scale P K cells scale) (is_correct_table P K cells).
Proof.
  intros Hvalid Hpartition%is_partition_spec. unfold check_at_scale, is_correct_table.
  set (m := candidate_count P) in *. set (r := precision P).
  assert (Hp : forall a, In a (candidates m) ->
    contains (nth a (enclose_law P (Z.of_nat scale)) (0, 0)%Z) (2 ^ scale * problem_law P a)).
  { intros a Ha%in_candidates. rewrite <- power_of_nat. apply enclose_law_sound; auto. lia. }
  apply andb_prop in Hvalid as [Hm%Z.leb_le%IZR_le Hε%Z.ltb_lt%IZR_lt].
  rewrite <- INR_IZR_INZ in Hm. fold m in Hm.
  pose proof (pow2_pos K). pose proof (pow2_pos scale). pose proof (pow_R1_Rle 2 r ltac:(lra)).
  assert (Hunits : 0 < 2 ^ scale * 2 ^ K) by nra.
  eapply decides_iff; [| split; [exact (conj Hpartition) | tauto]]. clear Hpartition.
  apply require_both_sound.
  - eapply decides_iff; [apply compare_with_limit_sound with (value := 2 ^ scale * 2 ^ K *
      sum (candidates m) (fun a => Rabs (table_law K cells a - problem_law P a))) |].
    + push_IZR. lra.
    + induction (candidates m) as [| a l IH]; [unfold contains; simpl; lra |].
      cbn [fold_right sum]. rewrite Rmult_plus_distr_l.
      assert (Hadd : forall x y u v, contains x u -> contains y v -> contains (add x y) (u + v))
        by (unfold contains; simpl; intros; rewrite !plus_IZR; lra).
      apply Hadd; [| apply IH; auto with datatypes].
      eapply enclose_gap_sound; [| | apply Hp; now left |]; push_IZR; [lra.. |].
      unfold table_law. field. lra.
    + push_IZR. unfold total_variation.
      apply (scaled_le_iff (2 * 2 ^ r * (2 ^ scale * 2 ^ K))); [nra | field; lra..].
  - destruct (parameter P) as [| ε v]; [easy |]. apply require_all_sound. intros a Ha.
    assert (Hden : 0 < IZR (Zpos (Qden ε))) by now apply IZR_lt.
    set (c := 2 * 2 ^ r * INR m * (2 ^ scale * 2 ^ K)).
    assert (Hc : 0 < c) by (apply Rmult_lt_0_compat; nra).
    eapply decides_iff; [apply compare_with_limit_sound with (value := c *
      Rabs (table_law K cells a - mix_with_uniform (candidates m) r (problem_law P) a)) |].
    + push_IZR. lra.
    + eapply enclose_gap_sound; auto; push_IZR; [repeat apply Rmult_le_pos; lra |].
      unfold c, table_law, mix_with_uniform, gamma. rewrite size_candidates, pow_add. field. lra.
    + push_IZR. apply (scaled_le_iff ((2 * IZR (Zpos (Qden ε)) + IZR (Qnum ε)) * c)); [nra | ring |].
      unfold c, eta, gamma, Q2R. rewrite size_candidates, pow_add. field. lra.
Qed.

Lemma check_table_sound P K cells scales :
  decides (check_table P K cells scales) (is_correct_table P K cells).
Proof.
  unfold check_table. destruct is_valid_problem eqn:Hvalid; [| easy].
  destruct is_partition eqn:Hpartition; [| intros [H%is_partition_spec _]; congruence].
  induction scales as [| scale scales IH]; [easy |]. cbn [check_at_scales].
  pose proof (check_at_scale_sound P K cells scale Hvalid Hpartition). now destruct check_at_scale.
Qed.

Lemma accepted_tables_privacy P P' ε v e e' K cells cells' scales scales' :
  rule P' = rule P -> candidate_count P' = candidate_count P -> precision P' = precision P ->
  parameter P = Epsilon ε v -> parameter P' = Epsilon ε v ->
  neighbours (Q2R v) e e' -> has_margins_of P e -> has_margins_of P' e' ->
  check_table P K cells scales = Accept -> check_table P' K cells' scales' = Accept ->
  ratio_bounded (candidates (candidate_count P)) (Q2R ε) (fun a => IZR (cells a)) (fun a => IZR (cells' a)).
Proof.
  intros Erule Em Er Eε Eε' Hneighbours He He' Haccept Haccept'.
  pose proof (check_table_sound P K cells scales) as H.
  pose proof (check_table_sound P' K cells' scales') as H'. rewrite Haccept in H. rewrite Haccept' in H'.
  unfold check_table in Haccept. destruct is_valid_problem eqn:Hvalid in Haccept; [| easy].
  apply andb_prop in Hvalid as [Hm%Z.leb_le Hε%Z.ltb_lt%Q2R_pos].
  destruct H as (_ & _ & H), H' as (_ & _ & H'). unfold problem_law, has_margins_of in *.
  rewrite Eε, Eε', Erule, Em, Er in *.
  eapply cells_privacy; [auto | | exact H | exact H']. eapply calibrated_privacy; eauto. lia.
Qed.
