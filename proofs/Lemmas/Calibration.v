(** The privacy loss of LAP, EXP, RR and the exponential mechanism. *)

From DPCondorcet Require Import Sums.

Lemma normalize_privacy {A} (l : list A) ε W W' :
  (forall a, 0 < W a) -> (forall a, 0 < W' a) ->
  (forall a c, In a l -> In c l -> W a * W' c <= exp ε * (W' a * W c)) ->
  ratio_bounded l ε (normalize l W) (normalize l W').
Proof.
  intros HW HW' H a Ha. unfold normalize, Rdiv. rewrite <- Rmult_assoc.
  apply div_le_div; eauto using sum_pos. rewrite <- !sum_scale.
  apply sum_le. intros c Hc. rewrite Rmult_assoc. auto.
Qed.

Lemma multiply_bounds x x' y y' c d :
  0 < x -> 0 < y -> x <= exp c * x' -> y <= exp d * y' -> x * y <= exp (c + d) * (x' * y').
Proof.
  intros. replace (exp (c + d) * _) with (exp c * x' * (exp d * y')) by (rewrite exp_plus; ring).
  apply Rmult_le_compat; lra.
Qed.

Lemma exponential_mechanism_privacy {A} (l : list A) λ d score score' :
  0 <= λ -> (forall a, In a l -> Rabs (score a - score' a) <= d) ->
  ratio_bounded l (λ * d) (exponential_mechanism l λ score) (exponential_mechanism l λ score').
Proof.
  intros Hλ H. apply normalize_privacy; auto using exp_pos.
  intros a c Ha%H%abs_le_iff Hc%H%abs_le_iff. rewrite <- !exp_plus. apply exp_le. nra.
Qed.

(** * Products of contests *)

Section Pairwise.
  Variables (g : R -> R) (m : nat) (w w' : nat -> nat -> R) (d c : R).
  Hypothesis g_pos : forall x, 0 < g x.
  Hypothesis g_ratio : forall x y, Rabs (x - y) <= d -> g x <= exp c * g y.
  Hypothesis margins_close : forall a b, (a < m)%nat -> (b < m)%nat -> Rabs (w a b - w' a b) <= d.

  Let weight_pos (l : list nat) (u : nat -> R) : 0 < product l (fun b => g (u b)).
  Proof. now apply product_pos. Qed.

  Lemma product_ratio (l : list nat) u u' :
    (forall b, In b l -> Rabs (u b - u' b) <= d) ->
    product l (fun b => g (u b)) <= exp (size l * c) * product l (fun b => g (u' b)).
  Proof.
    intros H. unfold size. rewrite <- exp_pow, <- product_scale.
    apply product_le. split; [left |]; auto.
  Qed.

  Lemma two_products_ratio l l' a b :
    (a < m)%nat -> (b < m)%nat -> incl l (rivals m a) -> incl l' (rivals m b) ->
    product l (fun x => g (w a x)) * product l' (fun x => g (w' b x)) <=
    exp (size l * c + size l' * c) *
      (product l (fun x => g (w' a x)) * product l' (fun x => g (w b x))).
  Proof.
    intros Ha Hb Hl Hl'. apply multiply_bounds; auto; apply product_ratio.
    - intros x [Hx _]%Hl%in_rivals. auto.
    - intros x [Hx _]%Hl'%in_rivals. rewrite Rabs_minus_sym. auto.
  Qed.

  Lemma pairwise_privacy :
    ratio_bounded (candidates m) (2 * (INR m - 1) * c) (pairwise_law g m w) (pairwise_law g m w').
  Proof.
    apply normalize_privacy; auto. intros a b Ha%in_candidates Hb%in_candidates.
    eapply Rle_trans; [apply two_products_ratio; auto using incl_refl |]. right. do 2 f_equal.
    apply length_rivals, (f_equal INR) in Ha, Hb. rewrite S_INR in Ha, Hb. unfold size. nra.
  Qed.

  Hypothesis antisymmetric :
    forall a b, (a < m)%nat -> (b < m)%nat -> w b a = - w a b /\ w' b a = - w' a b.

  (** With two candidates, the law is g itself. *)
  Lemma two_candidate_privacy :
    m = 2%nat -> (forall x, g x + g (- x) = 1) ->
    ratio_bounded (candidates m) c (pairwise_law g m w) (pairwise_law g m w').
  Proof.
    intros Hm Hg a Ha%in_candidates. rewrite Hm. unfold pairwise_law, normalize. simpl sum.
    rewrite !Rmult_1_r, !Rplus_0_r. destruct (antisymmetric 0 1)%nat as [E E']; [lia.. |].
    rewrite E, E', !Hg. unfold Rdiv. rewrite Rinv_1.
    destruct a as [| [| ]]; [| | lia]; simpl; rewrite !Rmult_1_r; apply g_ratio, margins_close; lia.
  Qed.

  (** The contest between the two compared candidates counts once if the odds change as g does. *)
  Lemma pairwise_privacy_from_odds :
    (2 <= m)%nat -> 0 <= c ->
    (forall x y, Rabs (x - y) <= d -> g x * g (- y) <= exp c * (g y * g (- x))) ->
    ratio_bounded (candidates m) ((2 * INR m - 3) * c) (pairwise_law g m w) (pairwise_law g m w').
  Proof.
    intros Hm%(le_INR 2) Hc Hodds. apply normalize_privacy; auto.
    intros a b Ha%in_candidates Hb%in_candidates. destruct (Nat.eq_dec a b) as [<- | Hab].
    { rewrite Rmult_comm, <- Rmult_1_l at 1. apply Rmult_le_compat_r.
      - left. now apply Rmult_lt_0_compat.
      - apply exp_ge_1. simpl in Hm. nra. }
    destruct (in_split b (rivals m a)) as (l1 & l2 & Ea); [apply in_rivals; auto |].
    destruct (in_split a (rivals m b)) as (l3 & l4 & Eb); [apply in_rivals; auto |].
    assert (Hsize : forall x y k k', (x < m)%nat -> rivals m x = k ++ y :: k' ->
                      size (k ++ k') = INR m - 2 /\ incl (k ++ k') (rivals m x)).
    { intros x y k k' Hx%length_rivals E. rewrite E in *. split; [| auto with datatypes].
      rewrite <- Hx. unfold size. rewrite S_INR, !app_length, !plus_INR. cbn [length].
      rewrite S_INR. ring. }
    destruct (Hsize _ _ _ _ Ha Ea) as [Sa Ia], (Hsize _ _ _ _ Hb Eb) as [Sb Ib].
    pose proof (two_products_ratio _ _ a b Ha Hb Ia Ib) as Hothers. rewrite Sa, Sb in Hothers.
    rewrite Ea, Eb, !product_middle. destruct (antisymmetric a b Ha Hb) as [-> ->].
    replace ((2 * INR m - 3) * c) with (c + ((INR m - 2) * c + (INR m - 2) * c)) by ring.
    eapply multiply_bounds in Hothers; [| | | apply Hodds, (margins_close a b Ha Hb)];
      [lra | now apply Rmult_lt_0_compat..].
  Qed.
End Pairwise.

(** * The three contest probabilities *)

Lemma exp_opposite x : exp x * exp (- x) = 1.
Proof. now rewrite <- exp_plus, Rplus_opp_r, exp_0. Qed.

Lemma g_exp_pos λ x : 0 < g_exp λ x.
Proof. apply Rinv_0_lt_compat. pose proof (exp_pos (- λ * x / 2)). lra. Qed.

Lemma g_exp_odds λ x : g_exp λ x = exp (λ * x / 2) * g_exp λ (- x).
Proof.
  unfold g_exp. replace (- λ * x / 2) with (- (λ * x / 2)) by lra.
  replace (- λ * - x / 2) with (λ * x / 2) by lra.
  rewrite exp_Ropp. pose proof (exp_pos (λ * x / 2)). field. lra.
Qed.

Lemma g_exp_odds_ratio λ d x y :
  0 <= λ -> Rabs (x - y) <= d ->
  g_exp λ x * g_exp λ (- y) <= exp (λ * d / 2) * (g_exp λ y * g_exp λ (- x)).
Proof.
  intros Hλ H%abs_le_iff. rewrite (g_exp_odds λ x), (g_exp_odds λ y).
  assert (exp (λ * x / 2) <= exp (λ * d / 2) * exp (λ * y / 2)) by (apply exp_shift_le; nra).
  pose proof (Rmult_lt_0_compat _ _ (g_exp_pos λ (- x)) (g_exp_pos λ (- y))). nra.
Qed.

Lemma g_exp_ratio λ d x y :
  0 <= λ -> Rabs (x - y) <= d -> g_exp λ x <= exp (λ * d / 2) * g_exp λ y.
Proof.
  intros Hλ H%abs_le_iff. unfold g_exp.
  pose proof (exp_pos (- λ * x / 2)). pose proof (exp_pos (- λ * y / 2)).
  assert (1 <= exp (λ * d / 2)) by (apply exp_ge_1; nra).
  assert (exp (- λ * y / 2) <= exp (λ * d / 2) * exp (- λ * x / 2)) by (apply exp_shift_le; nra).
  rewrite <- Rmult_1_l at 1. apply div_le_div; lra.
Qed.

Lemma g_lap_pos λ x : 0 <= λ -> 0 < g_lap λ x.
Proof.
  intros Hλ. unfold g_lap. destruct Rle_dec; [pose proof (exp_pos (λ * x)); lra |].
  assert (exp (- λ * x) <= 1) by (apply exp_le_1; nra). lra.
Qed.

Lemma g_lap_complement λ x : g_lap λ x + g_lap λ (- x) = 1.
Proof.
  unfold g_lap. replace (- λ * - x) with (λ * x) by ring. replace (λ * - x) with (- λ * x) by ring.
  repeat destruct Rle_dec; try lra. replace x with 0 by lra. rewrite !Rmult_0_r, exp_0. lra.
Qed.

Lemma g_lap_ratio λ d x y : 0 <= λ -> Rabs (x - y) <= d -> g_lap λ x <= exp (λ * d) * g_lap λ y.
Proof.
  intros Hλ H%abs_le_iff. unfold g_lap. rewrite !Ropp_mult_distr_l_reverse.
  assert (HE : 1 <= exp (λ * d)) by (apply exp_ge_1; nra).
  assert (Hxy : exp (λ * x) <= exp (λ * d) * exp (λ * y)) by (apply exp_shift_le; nra).
  destruct (Rle_dec x 0), (Rle_dec y 0); [lra | | |].
  - assert (exp (λ * x) <= 1) by (apply exp_le_1; nra).
    assert (exp (- (λ * y)) <= 1) by (apply exp_le_1; nra). nra.
  - pose proof (exp_ineq1_le (λ * x)). pose proof (exp_ineq1_le (- (λ * x))). lra.
  - assert (Hy : exp (- (λ * y)) <= 1) by (apply exp_le_1; nra).
    assert (Hx : exp (- (λ * d)) * exp (- (λ * y)) <= exp (- (λ * x)))
      by (rewrite <- exp_plus; apply exp_le; nra).
    pose proof (exp_ineq1_le (λ * d)). pose proof (exp_ineq1_le (- (λ * d))).
    assert (exp (- (λ * d)) <= 1) by (apply exp_le_1; nra).
    assert (0 <= (exp (λ * d) - exp (- (λ * d))) * (1 - exp (- (λ * y)))) by nra. lra.
Qed.

Lemma g_rr_range λ x : 0 <= λ -> 1 / (1 + exp λ) <= g_rr λ x <= exp λ * (1 / (1 + exp λ)).
Proof.
  intros H%exp_ge_1. assert (1 / (1 + exp λ) <= 1 / 2) by (apply div_le_div; lra).
  assert (exp λ / (1 + exp λ) = 1 - 1 / (1 + exp λ)) by (field; lra).
  unfold g_rr. repeat destruct Rlt_dec; lra.
Qed.

Lemma g_rr_pos λ x : 0 < g_rr λ x.
Proof. pose proof (exp_pos λ). unfold g_rr. repeat destruct Rlt_dec; apply Rdiv_lt_0_compat; lra. Qed.

Lemma g_rr_complement λ x : g_rr λ x + g_rr λ (- x) = 1.
Proof. pose proof (exp_pos λ). unfold g_rr. repeat destruct Rlt_dec; try lra; field; lra. Qed.

Lemma g_rr_ratio λ x y : 0 <= λ -> g_rr λ x <= exp λ * g_rr λ y.
Proof. intros H. destruct (g_rr_range λ x H), (g_rr_range λ y H). pose proof (exp_pos λ). nra. Qed.
