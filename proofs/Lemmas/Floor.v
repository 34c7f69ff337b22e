(** Mixing with the uniform distribution keeps ε-DP under rounding. *)

From DPCondorcet Require Import Sums Rounding.

Lemma gamma_range r : 0 < gamma r <= / 2 /\ 2 * gamma r = / 2 ^ r.
Proof.
  unfold gamma. rewrite pow_add, Rinv_mult. pose proof (Rinv_0_lt_compat _ (pow2_pos r)).
  assert (/ 2 ^ r <= / 1) by (apply Rinv_le_contravar, pow_R1_Rle; lra). lra.
Qed.

Section Floor.
  Context {A : Type} (l : list A) (r : nat) (ε : R).
  Hypothesis epsilon_pos : 0 < ε.

  Lemma floor_privacy p p' q q' :
    ratio_bounded l ε p p' -> floor_condition l r ε q p -> floor_condition l r ε q' p' ->
    ratio_bounded l ε q q'.
  Proof.
    intros Hp Hq Hq' a Ha. specialize (Hp a Ha).
    pose proof (Hq a Ha) as [_ Hupper]%abs_le_iff. pose proof (Hq' a Ha) as [Hlower _]%abs_le_iff.
    unfold mix_with_uniform, eta in *. destruct (gamma_range r) as [Hgamma _].
    pose proof (size_ge_1 l a Ha). pose proof (exp_ineq1_le ε) as Hexp.
    assert (Hmass : 0 < gamma r / size l) by (apply Rdiv_lt_0_compat; lra).
    assert (Hslack : (exp ε + 1) * (ε / (2 + ε)) <= exp ε - 1).
    { unfold Rdiv. rewrite <- Rmult_assoc. apply div_le_iff; lra. }
    apply (Rmult_le_compat_l (gamma r / size l)) in Hslack; [| lra].
    apply (Rmult_le_compat_l (exp ε)) in Hlower; [| lra].
    apply (Rmult_le_compat_l (1 - gamma r)) in Hp; lra.
  Qed.

  Lemma mix_is_distribution p : is_distribution l p -> is_distribution l (mix_with_uniform l r p).
  Proof.
    intros H. destruct (distribution_is_inhabited _ _ H) as [b Hsize%size_ge_1], H as [Hp Hone].
    destruct (gamma_range r) as [Hgamma _]. unfold mix_with_uniform. split.
    - intros a Ha%Hp. assert (0 < gamma r / size l) by (apply Rdiv_lt_0_compat; lra). nra.
    - rewrite sum_plus, sum_scale, sum_const, Hone. field. lra.
  Qed.

  Lemma floor_accuracy p q :
    is_distribution l p -> floor_condition l r ε q p -> total_variation l q p < / 2 ^ r.
  Proof.
    intros H Hq. destruct (distribution_is_inhabited _ _ H) as [b Hsize%size_ge_1], H as [Hp Hone].
    destruct (gamma_range r) as [Hgamma <-].
    assert (Hmass : 0 < gamma r / size l) by (apply Rdiv_lt_0_compat; lra).
    assert (Hfraction : ε / (2 + ε) <= 1) by (apply div_le_iff; lra).
    assert (H : sum l (fun a => Rabs (q a - p a)) <=
                sum l (fun a => gamma r * p a + 2 * (gamma r / size l))).
    { apply sum_le. intros a Ha. pose proof (Hq a Ha) as H%abs_le_iff. specialize (Hp a Ha).
      unfold mix_with_uniform, eta in H. apply abs_le_iff. split; nra. }
    rewrite sum_plus, sum_scale, sum_const, Hone in H.
    replace (size l * _) with (2 * gamma r) in H by (field; lra). unfold total_variation. lra.
  Qed.
End Floor.

Lemma table_meets_floor_condition m r ε K p approximation :
  let C := candidates m in
  let q := table_law K (quantize K (mix_with_uniform C r approximation)) in
  is_distribution C approximation ->
  total_variation C approximation p <= / 2 ^ (K + 1) -> 2 / 2 ^ K <= eta C r ε ->
  is_distribution C q /\ floor_condition C r ε q p.
Proof.
  intros C q H Hdistance Hbits. split; [now apply quantize_is_distribution, mix_is_distribution |].
  intros a Ha. pose proof (difference_le_total_variation C approximation p a Ha) as Hgap%abs_le_iff.
  pose proof (quantize_error K (mix_with_uniform C r approximation) a) as Hcut%Rabs_def2.
  fold q in Hcut. destruct (gamma_range r) as [Hgamma _].
  rewrite pow_add, Rinv_mult in Hdistance. unfold mix_with_uniform in *.
  assert (- / 2 ^ K <= approximation a - p a <= / 2 ^ K) by lra.
  apply abs_le_iff. split; nra.
Qed.
