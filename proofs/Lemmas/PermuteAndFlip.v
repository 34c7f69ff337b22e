(** Permute-and-flip is a distribution, and is private. *)

From DPCondorcet Require Import Sums Integrals.

Definition acceptance m λ (score : nat -> R) b :=
  exp (λ / 2 * (score b - maximum (map score (candidates m)))).

Lemma permute_and_flip_as_moment m λ score a :
  permute_and_flip m λ score a = acceptance m λ score a * moment (acceptance m λ score) (rivals m a) 0.
Proof. now rewrite moment_0. Qed.

Lemma best_score m (score : nat -> R) a :
  (a < m)%nat -> exists best, (best < m)%nat /\ maximum (map score (candidates m)) = score best /\
                              forall b, (b < m)%nat -> score b <= score best.
Proof.
  intros Ha. destruct (maximum_spec (map score (candidates m))) as [Hin Hle]; [now destruct m |].
  apply in_map_iff in Hin as (best & E & Hbest%in_candidates). exists best. repeat split; auto.
  intros b Hb. rewrite E. now apply Hle, in_map, in_candidates.
Qed.

Lemma acceptance_range m λ score b : 0 <= λ -> (b < m)%nat -> 0 <= acceptance m λ score b <= 1.
Proof.
  intros Hλ Hb. unfold acceptance. destruct (best_score m score b Hb) as (best & _ & -> & H).
  specialize (H b Hb). split; [left; apply exp_pos | apply exp_le_1; nra].
Qed.

Lemma rivals_acceptance_range m λ score a :
  0 <= λ -> in_unit_interval (acceptance m λ score) (rivals m a).
Proof. intros Hλ b [Hb _]%in_rivals. now apply acceptance_range. Qed.

Lemma permute_and_flip_is_distribution m λ score :
  (0 < m)%nat -> 0 <= λ -> is_distribution (candidates m) (permute_and_flip m λ score).
Proof.
  intros Hm Hλ. split.
  - intros a Ha%in_candidates. rewrite permute_and_flip_as_moment.
    apply Rmult_le_pos; [now apply acceptance_range | now apply moment_nonneg, rivals_acceptance_range].
  - rewrite (sum_ext _ _ _ (fun a _ => permute_and_flip_as_moment m λ score a)), moment_sum.
    destruct (best_score m score 0%nat Hm) as (best & Hbest%in_candidates & E & _).
    apply in_split in Hbest as (l & l' & El). unfold rejection. rewrite El, product_middle.
    unfold acceptance at 2. rewrite E, Rminus_eq_0, Rmult_0_r, exp_0. simpl. ring.
Qed.

Lemma permute_and_flip_privacy m λ d score score' :
  0 <= λ -> (forall a, In a (candidates m) -> Rabs (score a - score' a) <= d) ->
  ratio_bounded (candidates m) (λ * d) (permute_and_flip m λ score) (permute_and_flip m λ score').
Proof.
  intros Hλ H a Ha%in_candidates.
  assert (Hclose : forall b, (b < m)%nat -> - d <= score b - score' b <= d)
    by (intros; now apply abs_le_iff, H, in_candidates).
  destruct (best_score m score a Ha) as (best & _ & E & Hbest).
  destruct (best_score m score' a Ha) as (best' & Hbest' & E' & _).
  set (α := exp (λ / 2 * (score' best' - score best - d))).
  assert (Hα : 0 < α <= 1).
  { split; [apply exp_pos | apply exp_le_1].
    specialize (Hbest _ Hbest'). specialize (Hclose _ Hbest'). nra. }
  assert (Hmoment : α * moment (acceptance m λ score) (rivals m a) 0 <=
                    moment (acceptance m λ score') (rivals m a) 0).
  { rewrite !moment_0. apply integral_comparison; auto using rivals_acceptance_range.
    intros b [Hb%Hclose _]%in_rivals. unfold α, acceptance. rewrite E, E', <- exp_plus.
    apply exp_le. nra. }
  assert (Hfactor : acceptance m λ score a <= exp (λ * d) * acceptance m λ score' a * α).
  { unfold α, acceptance. rewrite E, E', <- !exp_plus. apply exp_le. specialize (Hclose a Ha). nra. }
  rewrite !permute_and_flip_as_moment.
  pose proof (moment_nonneg _ _ 0 (rivals_acceptance_range m λ score a Hλ)).
  assert (0 < exp (λ * d) * acceptance m λ score' a) by (apply Rmult_lt_0_compat; apply exp_pos). nra.
Qed.
