(** From approximate weights to a table of 2^K words. *)

From DPCondorcet Require Import Sums.

Section Distance.
  Context {A : Type} (l : list A).

  Lemma total_variation_symmetric p q : total_variation l p q = total_variation l q p.
  Proof. unfold total_variation. f_equal. apply sum_ext. intros. apply Rabs_minus_sym. Qed.

  Lemma total_variation_triangle p q s :
    total_variation l p s <= total_variation l p q + total_variation l q s.
  Proof.
    unfold total_variation. rewrite <- Rdiv_plus_distr, <- sum_plus.
    apply Rmult_le_compat_r; [lra |]. apply sum_le. intros a _. apply R_dist_tri.
  Qed.

  Lemma difference_le_total_variation p q a :
    In a l -> Rabs (p a - q a) <= 2 * total_variation l p q.
  Proof.
    intros Ha. apply (term_le_sum l (fun a => Rabs (p a - q a))) in Ha; auto using Rabs_pos.
    unfold total_variation. lra.
  Qed.

  Lemma normalization_error U V :
    (forall a, In a l -> 0 <= V a) -> 0 < sum l U -> 0 < sum l V ->
    total_variation l (normalize l U) (normalize l V) <= sum l (fun a => Rabs (U a - V a)) / sum l U.
  Proof.
    intros HV HsumU HsumV.
    destruct (normalize_is_distribution l V HV HsumV) as [Hp Hone].
    pose proof (abs_sum_le l (fun a => U a - V a)) as Hgap. rewrite sum_minus in Hgap.
    assert (H : sum l (fun a => Rabs (normalize l U a - normalize l V a)) <= sum l (fun a =>
                  (Rabs (U a - V a) + Rabs (sum l U - sum l V) * normalize l V a) / sum l U)).
    { apply sum_le. intros a Ha. apply le_div_iff; auto.
      rewrite <- (Rabs_pos_eq (sum l U)) at 1 by lra.
      rewrite <- (Rabs_pos_eq (normalize l V a)) at 2 by auto.
      rewrite (Rabs_minus_sym (sum l U)), <- !Rabs_mult.
      eapply Rle_trans; [right | apply Rabs_triang]. f_equal. unfold normalize. field. lra. }
    rewrite sum_div, sum_plus, sum_scale, Hone in H.
    apply Rinv_0_lt_compat in HsumU. unfold total_variation. unfold Rdiv in *. nra.
  Qed.
End Distance.

Lemma Int_part_IZR z : Int_part (IZR z) = z.
Proof.
  destruct (base_Int_part (IZR z)) as [H H'].
  apply le_IZR in H. rewrite <- minus_IZR in H'. apply lt_IZR in H'. lia.
Qed.

Lemma quantize_error K p a : Rabs (table_law K (quantize K p) a - p a) < / 2 ^ K.
Proof.
  unfold table_law, quantize. rewrite minus_IZR, candidates_succ, sum_app. simpl.
  pose proof (pow2_pos K). set (F := sum _ p).
  destruct (base_Int_part (2 ^ K * (F + (p a + 0)))), (base_Int_part (2 ^ K * F)).
  apply Rabs_def1; apply (Rmult_lt_reg_r (2 ^ K)); auto; field_simplify; lra.
Qed.

Lemma quantize_is_distribution m K p :
  is_distribution (candidates m) p -> is_distribution (candidates m) (table_law K (quantize K p)).
Proof.
  intros [Hp Hone]. pose proof (pow2_pos K) as HK. unfold table_law. split.
  - intros a Ha%Hp. apply le_div_iff; auto. rewrite Rmult_0_l. apply IZR_le.
    enough (-1 < quantize K p a)%Z by lia. apply lt_IZR.
    unfold quantize. rewrite minus_IZR, candidates_succ, sum_app. simpl. set (F := sum _ p).
    destruct (base_Int_part (2 ^ K * (F + (p a + 0)))), (base_Int_part (2 ^ K * F)). nra.
  - assert (H : forall i, sum (candidates i) (fun a => IZR (quantize K p a)) =
                          IZR (Int_part (2 ^ K * sum (candidates i) p))).
    { induction i; [simpl; now rewrite Rmult_0_r, Int_part_IZR |].
      rewrite candidates_succ at 1. rewrite sum_app, IHi. unfold quantize.
      cbn [sum fold_right]. rewrite minus_IZR. ring. }
    rewrite sum_div, H, Hone, Rmult_1_r, pow_IZR, Int_part_IZR, <- pow_IZR. field. lra.
Qed.

Lemma quantize_distance m K p :
  (0 < m)%nat -> total_variation (candidates m) (table_law K (quantize K p)) p < INR m / 2 / 2 ^ K.
Proof.
  intros Hm%in_candidates.
  pose proof (sum_lt _ _ _ _ Hm (fun a _ => quantize_error K p a)) as H.
  rewrite sum_const, size_candidates in H. unfold total_variation. lra.
Qed.

Lemma table_error m K U V :
  let C := candidates m in
  let q := table_law K (quantize K (normalize C U)) in
  (forall a, In a C -> 0 <= U a /\ 0 <= V a) -> 0 < sum C U -> 0 < sum C V ->
  is_distribution C q /\
  forall total, total = sum C U \/ total = sum C V ->
    total_variation C q (normalize C V) <
      sum C (fun a => Rabs (U a - V a)) / total + INR m / 2 / 2 ^ K.
Proof.
  intros C q H HU HV. split.
  - apply quantize_is_distribution, normalize_is_distribution; auto. apply H.
  - intros total Htotal.
    assert (Hm : (0 < m)%nat) by (destruct m; [cbn in HU; lra | lia]).
    pose proof (quantize_distance m K (normalize C U) Hm) as Hcut. fold C q in Hcut.
    pose proof (total_variation_triangle C q (normalize C U) (normalize C V)).
    enough (total_variation C (normalize C U) (normalize C V) <=
              sum C (fun a => Rabs (U a - V a)) / total) by lra.
    destruct Htotal as [-> | ->]; [apply normalization_error; auto; apply H |].
    rewrite total_variation_symmetric, (sum_ext _ _ _ (fun a _ => Rabs_minus_sym (U a) (V a))).
    apply normalization_error; auto. apply H.
Qed.

Lemma le_pow2_log2_up m : (0 < m)%nat -> 1 <= INR m <= 2 ^ Nat.log2_up m.
Proof.
  intros Hm. split; [now apply (le_INR 1) |].
  change 2 with (INR 2). rewrite <- pow_INR. now apply le_INR, Nat.log2_up_le_pow2.
Qed.

Lemma table_error_budgets m r U V :
  let C := candidates m in
  let K := (r + Nat.log2_up m + 2)%nat in
  let q := table_law K (quantize K (normalize C U)) in
  let Δ := sum C (fun a => Rabs (U a - V a)) in
  (forall a, In a C -> 0 <= U a /\ 0 <= V a) -> 0 < sum C U -> 0 < sum C V ->
  (Δ / sum C V <= / 2 ^ (r + 2) -> total_variation C q (normalize C V) < / 2 ^ (r + 1)) /\
  (Δ / sum C U <= / 2 ^ (K + 1) -> total_variation C q (normalize C V) < / 2 ^ (r + 2)).
Proof.
  intros C K q Δ H HU HV. destruct (table_error m K U V H HU HV) as [_ Herror].
  pose proof (Herror _ (or_introl eq_refl)) as HerrorU.
  pose proof (Herror _ (or_intror eq_refl)) as HerrorV. fold C q Δ in HerrorU, HerrorV.
  destruct (le_pow2_log2_up m) as [Hm HL]; [destruct m; [cbn in HU; lra | lia] |].
  pose proof (Rinv_0_lt_compat _ (pow2_pos K)). pose proof (pow2_pos r).
  assert (E1 : / 2 ^ (r + 1) = 2 * / 2 ^ (r + 2)) by (rewrite !pow_add; field; lra).
  assert (E2 : / 2 ^ (r + 2) = 2 ^ Nat.log2_up m * / 2 ^ K) by (unfold K; rewrite !pow_add; field; lra).
  assert (E3 : / 2 ^ (K + 1) = / 2 ^ K / 2) by (rewrite pow_add, Rinv_mult; lra).
  rewrite E1, E2, E3. split; intros; nra.
Qed.
