(** From neighbouring elections to the ratios of their laws and tables. *)

From DPCondorcet Require Import Sums Margins Calibration Floor PermuteAndFlip.

Lemma law_is_distribution rule m λ w :
  (0 < m)%nat -> 0 <= λ -> is_distribution (candidates m) (law rule m λ w).
Proof.
  intros Hm Hλ. destruct rule; [.. | now apply permute_and_flip_is_distribution];
    apply (normalize_positive_weights _ _ 0%nat); try (now apply in_candidates);
    auto using exp_pos, product_pos, g_lap_pos, g_exp_pos, g_rr_pos.
Qed.

Lemma sensitivity_pos rule m : (2 <= m)%nat -> 0 < IZR (sensitivity rule m).
Proof. intros. apply IZR_lt. destruct rule; unfold sensitivity; try destruct (m =? 2)%nat; lia. Qed.

Lemma calibrate_pos rule m ε v : (2 <= m)%nat -> 0 < ε -> 0 < calibrate rule m ε v.
Proof.
  intros Hm Hε. pose proof (Rmax_r v 1).
  repeat apply Rdiv_lt_0_compat; auto using sensitivity_pos. destruct rule; lra.
Qed.

Lemma privacy_loss rule m λ v w w' :
  (2 <= m)%nat -> 0 <= λ -> 0 <= v ->
  (forall a b, (a < m)%nat -> (b < m)%nat -> Rabs (w a b - w' a b) <= 2 * v) ->
  (forall a b, (a < m)%nat -> (b < m)%nat -> w b a = - w a b /\ w' b a = - w' a b) ->
  ratio_bounded (candidates m) (IZR (sensitivity rule m) * λ * match rule with RR => 1 | _ => v end)
    (law rule m λ w) (law rule m λ w').
Proof.
  intros Hm Hλ Hv Hclose Hanti.
  assert (Hscore : forall a, In a (candidates m) ->
                     Rabs (maximin_score m w a - maximin_score m w' a) <= 2 * v).
  { intros a Ha%in_candidates. apply maximin_score_sensitivity; auto. lra. }
  assert (Hequal : forall ε ε' (p p' : nat -> R), ratio_bounded (candidates m) ε' p p' -> ε = ε' ->
                     ratio_bounded (candidates m) ε p p') by now intros; subst.
  destruct rule; unfold law, sensitivity; [destruct (Nat.eqb_spec m 2) | | destruct (Nat.eqb_spec m 2) | |];
    rewrite ?(mult_IZR 4), ?minus_IZR, ?mult_IZR, ?minus_IZR, <- ?INR_IZR_INZ; eapply Hequal.
  - apply (two_candidate_privacy _ _ _ _ (2 * v) (λ * (2 * v))); auto using g_lap_ratio, g_lap_complement.
  - ring.
  - apply (pairwise_privacy _ _ _ _ (2 * v) (λ * (2 * v))); auto using g_lap_ratio, g_lap_pos.
  - ring.
  - apply (pairwise_privacy_from_odds _ _ _ _ (2 * v) (λ * (2 * v) / 2));
      auto using g_exp_ratio, g_exp_pos, g_exp_odds_ratio. nra.
  - field.
  - apply (two_candidate_privacy _ _ _ _ (2 * v) λ); auto using g_rr_ratio, g_rr_complement.
  - ring.
  - apply (pairwise_privacy _ _ _ _ (2 * v) λ); auto using g_rr_ratio, g_rr_pos.
  - ring.
  - now apply exponential_mechanism_privacy, Hscore.
  - ring.
  - now apply permute_and_flip_privacy, Hscore.
  - ring.
Qed.

Lemma margins_within_bound v e e' a b :
  neighbours v e e' -> Rabs (margin e a b - margin e' a b) <= 2 * Rmax v 1.
Proof.
  intros H. apply margin_sensitivity; [pose proof (Rmax_r v 1); lra |].
  exact (neighbours_monotone _ _ _ _ (Rmax_l v 1) H).
Qed.

Lemma calibrated_privacy rule m ε v e e' w w' :
  (2 <= m)%nat -> 0 < ε -> neighbours v e e' ->
  (forall a b, (a < m)%nat -> (b < m)%nat -> w a b = margin e a b) ->
  (forall a b, (a < m)%nat -> (b < m)%nat -> w' a b = margin e' a b) ->
  let λ := calibrate rule m ε v in
  ratio_bounded (candidates m) ε (law rule m λ w) (law rule m λ w').
Proof.
  intros Hm Hε H Hw Hw' λ. pose proof (Rmax_r v 1). pose proof (sensitivity_pos rule m Hm).
  replace ε with (IZR (sensitivity rule m) * λ * match rule with RR => 1 | _ => Rmax v 1 end)
    by (unfold λ, calibrate; field; destruct rule; lra).
  apply privacy_loss; auto; [left; now apply calibrate_pos | lra | |]; intros a b Ha Hb;
    rewrite !Hw, !Hw' by auto; auto using margins_within_bound, margin_antisymmetric.
Qed.

Lemma cells_privacy {A} (l : list A) r ε K p p' cells cells' :
  0 < ε -> ratio_bounded l ε p p' ->
  floor_condition l r ε (table_law K cells) p -> floor_condition l r ε (table_law K cells') p' ->
  ratio_bounded l ε (fun a => IZR (cells a)) (fun a => IZR (cells' a)).
Proof.
  intros Hε Hp Hq Hq' a Ha. pose proof (floor_privacy l r ε Hε _ _ _ _ Hp Hq Hq' a Ha) as H.
  pose proof (Rinv_0_lt_compat _ (pow2_pos K)). unfold table_law in H. nra.
Qed.

Lemma seats_privacy m ε v e e' outcomes score :
  score = set_score \/ score = sequence_score -> 0 < ε -> neighbours v e e' ->
  let p e := exponential_mechanism outcomes (calibrate Maximin m ε v) (score m (margin e)) in
  ratio_bounded outcomes ε (p e) (p e').
Proof.
  intros Hscore Hε H p. pose proof (Rmax_r v 1).
  replace ε with (calibrate Maximin m ε v * (2 * Rmax v 1)) by (unfold calibrate; simpl; field; lra).
  apply exponential_mechanism_privacy.
  - left. repeat apply Rdiv_lt_0_compat; simpl; lra.
  - intros members _. destruct Hscore as [-> | ->];
      [apply set_score_sensitivity | apply sequence_score_sensitivity];
      auto using margins_within_bound; lra.
Qed.

Lemma law_privacy rule m ε v e e' :
  (2 <= m)%nat -> 0 < ε -> neighbours v e e' ->
  let p e := law rule m (calibrate rule m ε v) (margin e) in
  ratio_bounded (candidates m) ε (p e) (p e').
Proof. intros. now apply (calibrated_privacy rule m ε v e e'). Qed.

Lemma table_privacy rule m r K ε v e e' cells cells' :
  (2 <= m)%nat -> 0 < ε -> neighbours v e e' ->
  let p e := law rule m (calibrate rule m ε v) (margin e) in
  floor_condition (candidates m) r ε (table_law K cells) (p e) ->
  floor_condition (candidates m) r ε (table_law K cells') (p e') ->
  ratio_bounded (candidates m) ε (fun a => IZR (cells a)) (fun a => IZR (cells' a)).
Proof. intros Hm Hε H p. now apply cells_privacy, law_privacy. Qed.

Lemma seats_table_privacy score outcomes m r K ε v e e' cells cells' :
  score = set_score \/ score = sequence_score -> 0 < ε -> neighbours v e e' ->
  let p e := exponential_mechanism outcomes (calibrate Maximin m ε v) (score m (margin e)) in
  floor_condition outcomes r ε (table_law K cells) (p e) ->
  floor_condition outcomes r ε (table_law K cells') (p e') ->
  ratio_bounded outcomes ε (fun s => IZR (cells s)) (fun s => IZR (cells' s)).
Proof. intros Hscore Hε H p. now apply cells_privacy, seats_privacy. Qed.
