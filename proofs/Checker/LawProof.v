(** The intervals of Law.v enclose the law. *)

From Coq Require Import Permutation.
From DPCondorcet Require Import Sums Integrals PermuteAndFlip Privacy Intervals Exp ExpProof Law.

Definition is_cache_of (f : Z -> interval) cache :=
  forall key value, Cache.MapsTo key value cache -> value = f key.

Lemma cache_value_sound f cache key : is_cache_of f cache -> is_cache_of f (cache_value f cache key).
Proof.
  intros H. unfold cache_value. destruct Cache.mem; auto. intros k value Hk.
  destruct (Z.eq_dec key k) as [<- | Hne]; [| eapply H, Cache.add_3; eauto].
  apply Cache.find_1 in Hk. rewrite (Cache.find_1 (Cache.add_1 cache (f key) eq_refl)) in Hk.
  congruence.
Qed.

Lemma look_up_sound f cache key : is_cache_of f cache -> look_up f cache key = f key.
Proof. intros H. unfold look_up. destruct Cache.find eqn:E; auto. now apply H, Cache.find_2. Qed.

Lemma fold_left_invariant {A B} (I : A -> Prop) f (l : list B) :
  (forall x b, I x -> I (f x b)) -> forall x, I x -> I (fold_left f l x).
Proof. intros H. induction l; simpl; auto. Qed.

Lemma sum_integers_IZR {A} (l : list A) f : IZR (sum_integers l f) = sum l (fun a => IZR (f a)).
Proof. induction l; simpl; now rewrite ?plus_IZR, ?IHl. Qed.

Lemma least_integer_le l x : In x l -> (least_integer l <= x)%Z.
Proof.
  unfold least_integer. generalize (hd 0%Z l). intros d.
  induction l; simpl; [easy | intros [-> | H%IHl]; lia].
Qed.

Lemma greatest_integer_ge l x : In x l -> (x <= greatest_integer l)%Z.
Proof.
  unfold greatest_integer. generalize (hd 0%Z l). intros d.
  induction l; simpl; [easy | intros [-> | H%IHl]; lia].
Qed.

Lemma extrema_scale c l :
  0 <= c -> minimum (map (fun x => IZR x * c) l) = IZR (least_integer l) * c /\
            maximum (map (fun x => IZR x * c) l) = IZR (greatest_integer l) * c.
Proof.
  intros Hc. unfold minimum, maximum, least_integer, greatest_integer.
  replace (hd 0 _) with (IZR (hd 0%Z l) * c) by (destruct l; simpl; lra).
  generalize (hd 0%Z l). intros d. induction l as [| x l [IH IH']]; simpl; [easy |].
  rewrite IH, IH'. unfold Rmin, Rmax. split.
  - destruct (Z.min_spec x (fold_right Z.min d l)) as [[H%IZR_lt ->] | [H%IZR_le ->]];
      destruct Rle_dec; nra.
  - destruct (Z.max_spec x (fold_right Z.max d l)) as [[H%IZR_lt ->] | [H%IZR_le ->]];
      destruct Rle_dec; nra.
Qed.

Lemma Forall2_map_intro {A B} (P : A -> B -> Prop) f l :
  (forall a, In a l -> P a (f a)) -> Forall2 P l (map f l).
Proof. induction l; simpl; auto. Qed.

Lemma Forall2_weaken {A B} (P Q : A -> B -> Prop) l l' :
  Forall2 P l l' -> (forall a b, In a l -> P a b -> Q a b) -> Forall2 Q l l'.
Proof. induction 1; simpl; auto 6. Qed.

Lemma Forall2_nth {B} (P : nat -> B -> Prop) default m : forall start l a,
  Forall2 P (seq start m) l -> (a < m)%nat -> P (start + a)%nat (nth a l default).
Proof.
  induction m; intros start l a H Ha; [lia |]. inversion_clear H. destruct a; simpl.
  - now rewrite Nat.add_0_r.
  - rewrite Nat.add_succ_r. apply (IHm (S start)); auto. lia.
Qed.

Lemma filter_outsider a l : ~ In a l -> filter (fun b => negb (b =? a)%nat) l = l.
Proof.
  induction l as [| b l IH]; simpl; intros H; [easy |].
  destruct (Nat.eqb_spec b a); simpl; [tauto | f_equal; tauto].
Qed.

Lemma NoDup_app_parts {A} (l l' : list A) :
  NoDup (l ++ l') -> NoDup l /\ NoDup l' /\ forall a, In a l -> ~ In a l'.
Proof.
  induction l as [| b l IH]; simpl; intros H; [auto using NoDup_nil |].
  apply NoDup_cons_iff in H as [Hb (Hl & Hl' & H)%IH]. rewrite in_app_iff in Hb.
  repeat split; [constructor; tauto | easy | intros a [<- | Ha]; auto].
Qed.

Section Soundness.
  Variables (scale : Z) (rate : Q) (m : nat) (w : nat -> nat -> Z).
  Hypothesis scale_nonneg : (0 <= scale)%Z.
  Hypothesis rate_nonneg : 0 <= Q2R rate.

  Definition decay k := exp (- (Q2R rate * IZR k)).
  Definition encloses_all (l : list nat) intervals p :=
    Forall2 (fun a x => encloses scale x (p a)) l intervals.

  Let integer_sound n : 0 <= IZR n -> encloses scale (of_integer scale n) (IZR n).
  Proof. now apply of_integer_sound. Qed.

  Lemma decay_range k : (0 <= k)%Z -> 0 < decay k <= 1.
  Proof. intros Hk%IZR_le. split; [apply exp_pos | apply exp_le_1; nra]. Qed.

  Lemma enclose_decay_sound k : (0 <= k)%Z -> encloses scale (enclose_decay scale rate k) (decay k).
  Proof.
    intros Hk. unfold decay.
    replace (Q2R rate * _) with (IZR (Qnum rate * k) / IZR (Zpos (Qden rate)))
      by (unfold Q2R; rewrite mult_IZR; lra).
    apply enclose_exp_minus_sound; [| lia | auto]. apply Z.mul_nonneg_nonneg; auto.
    apply le_IZR. apply le_div_iff in rate_nonneg; [lra | now apply IZR_lt].
  Qed.

  Lemma enclose_normalized_sound l (weights : nat -> Z * interval) factor W :
    (forall a, 0 < factor a) -> (forall a, encloses scale (snd (weights a)) (factor a)) ->
    (forall a, W a = decay (fst (weights a)) * factor a) ->
    encloses_all l (enclose_normalized scale rate (map weights l)) (normalize l W).
  Proof.
    intros Hpos Hfactor HW. unfold enclose_normalized. set (least := least_integer _).
    set (V a := decay (fst (weights a) - least) * factor a). rewrite (map_map weights).
    set (enclose a := multiply scale _ (snd (weights a))).
    assert (HV : forall a, 0 < V a) by (intros; apply Rmult_lt_0_compat; [apply exp_pos | auto]).
    assert (H : forall a, In a l -> encloses scale (enclose a) (V a)).
    { intros a Ha. apply multiply_sound; auto. apply enclose_decay_sound.
      apply Z.le_0_sub, least_integer_le. auto using in_map. }
    rewrite map_map. apply Forall2_map_intro. intros a Ha.
    rewrite (normalize_scale l (decay least) W V); [| apply exp_pos |].
    - apply divide_sound; eauto using sum_pos; [apply term_le_sum; auto; left; auto |].
      clear Ha. clearbody enclose V least.
      induction l; simpl in *; [apply integer_sound; lra | apply add_sound; auto].
    - intros b. rewrite HW. unfold V, decay. rewrite <- Rmult_assoc, <- exp_plus, minus_IZR.
      do 2 f_equal. ring.
  Qed.

  Lemma enclose_pairwise_sound loss level enclose factor g margins :
    (forall x, 0 < factor x /\ encloses scale (enclose (level x)) (factor x)) ->
    (forall a b, g (margins a b) = decay (loss (w a b)) * factor (w a b)) ->
    encloses_all (candidates m) (enclose_pairwise scale rate m w loss level enclose)
      (pairwise_law g m margins).
  Proof.
    intros Hfactor Hg. unfold enclose_pairwise. set (cache := fold_left _ _ _).
    assert (Hcache : is_cache_of enclose cache).
    { apply fold_left_invariant; [| now intros key value H%Cache.empty_1].
      intros c a. apply fold_left_invariant. auto using cache_value_sound. }
    apply (enclose_normalized_sound _ _ (fun a => product (rivals m a) (fun b => factor (w a b))));
      intros a; cbn [fst snd].
    - apply product_pos. intros. apply Hfactor.
    - induction (rivals m a); simpl; [apply integer_sound; lra |].
      apply multiply_sound; auto. rewrite look_up_sound by auto. apply Hfactor.
    - unfold decay in *. induction (rivals m a) as [| b l IH]; simpl.
      + rewrite Rmult_0_r, Ropp_0, exp_0. ring.
      + rewrite IH, Hg, plus_IZR, Rmult_plus_distr_l, Ropp_plus_distr, exp_plus. ring.
  Qed.

  Lemma lap_factor_sound k :
    (0 <= k)%Z -> 0 < 1 - decay k / 2 /\ encloses scale (enclose_lap_factor scale rate k) (1 - decay k / 2).
  Proof.
    intros Hk. pose proof (decay_range k Hk). split; [lra |].
    apply subtract_sound, divide_sound; auto using enclose_decay_sound; try apply integer_sound; lra.
  Qed.

  Lemma logistic_factor_sound k :
    (0 <= k)%Z -> 0 < 1 / (1 + decay k) /\
                  encloses scale (enclose_logistic_factor scale rate k) (1 / (1 + decay k)).
  Proof.
    intros Hk. pose proof (decay_range k Hk). split; [apply Rdiv_lt_0_compat; lra |].
    apply divide_sound, add_sound; auto using enclose_decay_sound; try apply integer_sound; lra.
  Qed.

  Section Moments.
    Variables (q : nat -> R) (enclose : nat -> interval).
    Hypothesis q_sound : forall b, (b < m)%nat -> 0 <= q b <= 1 /\ encloses scale (enclose b) (q b).

    Fixpoint encloses_moments applied k moments :=
      match moments with
      | [] => True
      | x :: rest => encloses scale x (moment q applied k) /\ encloses_moments applied (S k) rest
      end.

    Let in_range l : incl l (candidates m) -> in_unit_interval q l.
    Proof. intros H b Hb%H%in_candidates. now apply q_sound. Qed.

    Lemma apply_factor_sound b applied moments :
      incl (b :: applied) (candidates m) -> forall k, encloses_moments applied k moments ->
      encloses_moments (b :: applied) k (apply_factor scale (enclose b) moments).
    Proof.
      intros Hrange. induction moments as [| x [| y rest] IH]; intros k H; [easy.. |].
      destruct H as [Hx H]. split; [| now apply IH].
      pose proof (moment_nonneg q _ k (in_range _ Hrange)) as Hnonneg. rewrite moment_cons in *.
      apply subtract_sound, multiply_sound; auto; [| apply H].
      apply q_sound, in_candidates, Hrange. now left.
    Qed.

    Lemma apply_factors_sound l : forall applied moments,
      incl l (candidates m) -> incl applied (candidates m) -> encloses_moments applied 0 moments ->
      incl (rev l ++ applied) (candidates m) /\
      encloses_moments (rev l ++ applied) 0 (apply_factors scale enclose l moments).
    Proof.
      induction l as [| b l IH]; intros applied moments Hl Happlied H; [easy |].
      apply incl_cons_inv in Hl as [Hb Hl]. simpl. rewrite <- app_assoc.
      apply IH; [| | apply apply_factor_sound]; simpl; auto using incl_cons.
    Qed.

    Lemma enclose_integrals_sound depth : forall l applied moments,
      NoDup l -> incl l (candidates m) -> incl applied (candidates m) ->
      encloses_moments applied 0 moments ->
      encloses_all l (enclose_integrals scale depth enclose l moments)
        (fun a => q a * moment q (filter (fun b => negb (b =? a)%nat) l ++ applied) 0).
    Proof.
      induction depth as [| depth IH]; intros l applied moments Hdistinct Hl Happlied H;
        cbn [enclose_integrals].
      - apply Forall2_map_intro. intros a Ha%Hl%in_candidates.
        apply multiply_sound; [auto | now apply q_sound |]. set (others := filter _ l).
        destruct (apply_factors_sound others applied moments) as [Hrange Hmoments]; auto.
        { eapply incl_tran; [apply incl_filter | auto]. }
        rewrite (moment_permutation q _ (rev others ++ applied))
          by apply Permutation_app_tail, Permutation_rev.
        destruct apply_factors; [| apply Hmoments].
        apply probability_range_sound; auto using moment_nonneg, moment_le_1.
      - pose proof (firstn_skipn (Nat.div2 (length l)) l) as E.
        set (first := firstn _ l) in *. set (second := skipn _ l) in *. clearbody first second. subst l.
        apply NoDup_app_parts in Hdistinct as (Hfirst & Hsecond & Hdisjoint).
        apply incl_app_inv in Hl as [Hl Hl'].
        destruct (apply_factors_sound first applied moments), (apply_factors_sound second applied moments);
          auto.
        apply Forall2_app; (eapply Forall2_weaken; [apply IH; [.. | eassumption]; auto |]);
          intros a x Ha; cbv beta; rewrite filter_app.
        + rewrite (filter_outsider a second) by auto. erewrite moment_permutation; [exact (fun H => H) |].
          now rewrite <- Permutation_rev, app_assoc.
        + rewrite (filter_outsider a first) by firstorder. erewrite moment_permutation; [exact (fun H => H) |].
          rewrite <- Permutation_rev, app_assoc. apply Permutation_app_tail, Permutation_app_comm.
    Qed.
  End Moments.

  Variables (λ unit : R).
  Hypothesis unit_pos : 0 < unit.
  Let margins a b := IZR (w a b) * unit.

  Lemma compute_score_sound a : maximin_score m margins a = IZR (compute_score m w a) * unit.
  Proof.
    unfold maximin_score, margins. rewrite <- (map_map (w a) (fun x => IZR x * unit)).
    apply extrema_scale. lra.
  Qed.

  Lemma enclose_permute_and_flip_sound :
    Q2R rate = λ * unit / 2 ->
    encloses_all (candidates m) (enclose_permute_and_flip scale rate m w)
      (permute_and_flip m λ (maximin_score m margins)).
  Proof.
    intros Hrate. set (q := acceptance m λ (maximin_score m margins)).
    eapply Forall2_weaken; [apply (enclose_integrals_sound q) with (applied := []) |].
    - intros b Hb. set (best := greatest_integer _). rewrite map_map.
      assert (E : forall b, q b = decay (best - compute_score m w b)).
      { intros c. unfold q, acceptance, decay. rewrite (map_ext _ _ compute_score_sound).
        rewrite <- (map_map _ (fun x => IZR x * unit)), (proj2 (extrema_scale unit _ ltac:(lra))).
        rewrite compute_score_sound, minus_IZR, Hrate. f_equal. unfold best. field. }
      apply (Forall2_nth (fun b x => 0 <= q b <= 1 /\ encloses scale x (q b)) _ m 0); auto.
      apply Forall2_map_intro. intros c Hc. rewrite E.
      assert (H : (0 <= best - compute_score m w c)%Z)
        by now apply Z.le_0_sub, greatest_integer_ge, in_map.
      pose proof (decay_range _ H). split; [lra | now apply enclose_decay_sound].
    - apply seq_NoDup.
    - apply incl_refl.
    - easy.
    - generalize 0%nat. generalize m at 1. intros n. clearbody q.
      induction n; intros k; [easy |]. split; [| apply IHn].
      assert (1 <= INR (S k)) by (apply (le_INR 1); lia). rewrite moment_nil, INR_IZR_INZ in *.
      apply divide_sound; auto; try apply integer_sound; lra.
    - intros a x _. cbv beta. now rewrite permute_and_flip_as_moment, app_nil_r.
  Qed.

  Lemma enclose_mechanism_sound rule :
    Q2R rate = match rule with LAP => λ * unit | RR => λ | _ => λ * unit / 2 end ->
    encloses_all (candidates m) (enclose_mechanism scale rate m w rule) (law rule m λ margins).
  Proof.
    assert (Hzero : decay 0 = 1) by (unfold decay; now rewrite Rmult_0_r, Ropp_0, exp_0).
    destruct rule; intros Hrate; [.. | now apply enclose_permute_and_flip_sound].
    - apply enclose_pairwise_sound with (factor := fun x => 1 - decay (Z.max 0 x) / 2);
        [intros; apply lap_factor_sound; lia |].
      intros a b. unfold margins, g_lap. destruct (Z.le_gt_cases (w a b) 0) as [H | H].
      + rewrite Z.max_r, Z.max_l, Hzero by lia. apply IZR_le in H. destruct Rle_dec; [| nra].
        unfold decay. rewrite opp_IZR, Hrate. replace (- _) with (λ * (IZR (w a b) * unit)) by ring. lra.
      + rewrite Z.max_l, Z.max_r, Hzero by lia. apply IZR_lt in H. destruct Rle_dec; [nra |].
        unfold decay. rewrite Hrate, Rmult_1_l. do 3 f_equal. ring.
    - apply enclose_pairwise_sound with (factor := fun x => 1 / (1 + decay (Z.abs x)));
        [intros; apply logistic_factor_sound; lia |].
      intros a b. unfold margins, g_exp.
      replace (exp _) with (decay (w a b)) by (unfold decay; rewrite Hrate; f_equal; field).
      destruct (Z.le_gt_cases (w a b) 0); [| rewrite Z.max_l, Z.abs_eq, Hzero by lia; lra].
      rewrite Z.max_r, Z.abs_neq by lia. unfold decay.
      rewrite opp_IZR, Ropp_mult_distr_r_reverse, (exp_Ropp (- _)).
      pose proof (exp_pos (- (Q2R rate * IZR (w a b)))). field. lra.
    - apply enclose_pairwise_sound with (factor := fun x => 1 / (1 + decay (Z.abs (Z.sgn x))));
        [intros; apply logistic_factor_sound; lia |].
      assert (Hone : decay 1 = / exp λ) by (unfold decay; now rewrite Hrate, Rmult_1_r, exp_Ropp).
      intros a b. unfold margins, g_rr. pose proof (exp_pos λ).
      destruct (Z.sgn_spec (w a b)) as [[Hw%IZR_lt ->] | [[<- ->] | [Hw%IZR_lt ->]]];
        cbn [Z.max Z.abs Z.opp Z.compare]; rewrite ?Hzero, ?Hone;
        repeat destruct Rlt_dec; try (exfalso; nra); field; lra.
    - apply enclose_normalized_sound with (factor := fun _ => 1); intros a; cbn [fst snd];
        [lra | apply integer_sound; lra |].
      unfold decay. rewrite compute_score_sound, opp_IZR, Hrate, Rmult_1_r. f_equal. field.
  Qed.
End Soundness.
