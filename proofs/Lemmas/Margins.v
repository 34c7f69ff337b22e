(** The sensitivity of margins, and of the scores that are computed from them. *)

From Coq Require Import Permutation Sorted.
From DPCondorcet Require Import Sums.

Lemma margin_antisymmetric election a b : margin election b a = - margin election a b.
Proof. unfold margin. ring. Qed.

Lemma margin_app e e' a b : margin (e ++ e') a b = margin e a b + margin e' a b.
Proof. unfold margin, support. rewrite !sum_app. ring. Qed.

Lemma single_ballot_margin v e a b :
  0 <= v -> (length e <= 1)%nat -> (forall t, In t e -> 0 <= weight t <= v) ->
  - v <= margin e a b <= v.
Proof.
  intros Hv Hlength H. destruct e as [| t [| ]]; unfold margin; simpl in *; [lra | | lia].
  specialize (H t (or_introl eq_refl)).
  destruct (prefers t a b), (prefers t b a); lra.
Qed.

Lemma margin_sensitivity v e e' a b :
  0 <= v -> neighbours v e e' -> Rabs (margin e a b - margin e' a b) <= 2 * v.
Proof.
  intros Hv (before & after & old & new & -> & -> & Hold & Hnew & H). rewrite !margin_app.
  apply (single_ballot_margin v _ a b Hv) in Hold, Hnew; auto using in_or_app.
  apply abs_le_iff. lra.
Qed.

Lemma neighbours_symmetric v e e' : neighbours v e e' -> neighbours v e' e.
Proof.
  intros (before & after & old & new & E & E' & Hold & Hnew & H).
  exists before, after, new, old. do 4 (split; auto).
  intros t Ht. apply H. rewrite in_app_iff in *. tauto.
Qed.

Lemma neighbours_monotone v v' e e' : v <= v' -> neighbours v e e' -> neighbours v' e e'.
Proof.
  intros Hv (before & after & old & new & E & E' & Hold & Hnew & H).
  exists before, after, old, new. do 4 (split; auto). intros t Ht. apply H in Ht. lra.
Qed.

Lemma maximin_score_sensitivity m w w' d a :
  0 <= d -> (forall b, (b < m)%nat -> Rabs (w a b - w' a b) <= d) ->
  Rabs (maximin_score m w a - maximin_score m w' a) <= d.
Proof. intros Hd H. apply minimum_sensitivity; auto. intros b [Hb _]%in_rivals. auto. Qed.

Lemma insert_permutes l : forall x, Permutation (x :: l) (insert x l).
Proof.
  induction l as [| y l IH]; intros x; simpl; auto.
  rewrite <- IH. unfold Rmin, Rmax. destruct Rle_dec; auto using perm_swap.
Qed.

Lemma insert_keeps_order l : forall x, StronglySorted Rle l -> StronglySorted Rle (insert x l).
Proof.
  induction l as [| y l IH]; intros x H; simpl; [repeat constructor |].
  apply StronglySorted_inv in H as [Hl Hy]. constructor; auto.
  rewrite <- insert_permutes. constructor; [apply Rminmax |].
  eapply Forall_impl; [| exact Hy]. intros z. apply Rle_trans, Rmin_r.
Qed.

Lemma sort_correct l : Permutation l (sort l) /\ StronglySorted Rle (sort l).
Proof.
  induction l as [| x l [Hperm Hsorted]]; simpl; [repeat constructor |].
  split; [rewrite <- insert_permutes | apply insert_keeps_order]; auto.
Qed.

Section Scores.
  Variables (m : nat) (w w' : nat -> nat -> R) (d : R).
  Let close x y := Rabs (x - y) <= d.
  Hypothesis d_nonneg : 0 <= d.
  Hypothesis margins_close : forall a b, close (w a b) (w' a b).

  Lemma insert_sensitivity l l' :
    Forall2 close l l' -> forall x x', close x x' -> Forall2 close (insert x l) (insert x' l').
  Proof.
    induction 1 as [| y y' l l' Hy _ IH]; intros x x' Hx; simpl; constructor; auto; [| apply IH];
      apply abs_le_iff in Hx, Hy; apply abs_le_iff; unfold Rmin, Rmax; repeat destruct Rle_dec; lra.
  Qed.

  Lemma order_statistic_sensitivity j a : close (order_statistic m w j a) (order_statistic m w' j a).
  Proof.
    unfold order_statistic. generalize (j - 1)%nat.
    assert (H : Forall2 close (sort (map (w a) (rivals m a))) (sort (map (w' a) (rivals m a)))).
    { induction (rivals m a); simpl; auto using insert_sensitivity. }
    induction H; intros [| i]; simpl; auto; apply abs_le_iff; lra.
  Qed.

  Lemma set_score_sensitivity members : close (set_score m w members) (set_score m w' members).
  Proof.
    apply minimum_sensitivity; auto. intros a _.
    pose proof (order_statistic_sensitivity (length members) a) as H%abs_le_iff.
    apply abs_le_iff. destruct in_dec; lra.
  Qed.

  Lemma sequence_score_sensitivity members :
    close (sequence_score m w members) (sequence_score m w' members).
  Proof. apply minimum_sensitivity; auto. intros [i a] _. apply order_statistic_sensitivity. Qed.
End Scores.

Lemma score_sensitivity m v e e' :
  0 <= v -> neighbours v e e' ->
  (forall a, Rabs (maximin_score m (margin e) a - maximin_score m (margin e') a) <= 2 * v) /\
  (forall s, Rabs (set_score m (margin e) s - set_score m (margin e') s) <= 2 * v) /\
  (forall s, Rabs (sequence_score m (margin e) s - sequence_score m (margin e') s) <= 2 * v).
Proof.
  intros Hv H. assert (0 <= 2 * v) by lra.
  auto 7 using maximin_score_sensitivity, set_score_sensitivity, sequence_score_sensitivity,
    margin_sensitivity.
Qed.
