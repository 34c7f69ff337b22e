(** The moments ∫ t^k Π (1 − q(b)·t) dt, from which permute-and-flip is built. *)

From Coq Require Import Permutation.
From Coquelicot Require Import Coquelicot.
From DPCondorcet Require Import Sums.

Definition rejection (q : nat -> R) (l : list nat) t := product l (fun b => 1 - q b * t).
Definition moment q l (k : nat) := integral (fun t => t ^ k * rejection q l t) 0 1.
Definition in_unit_interval (q : nat -> R) l := forall b, In b l -> 0 <= q b <= 1.

Lemma rejection_derivable q l t : ex_derive (rejection q l) t.
Proof.
  induction l as [| b l IH]; [apply (ex_derive_const 1) |].
  apply (ex_derive_mult (fun t => 1 - q b * t) (rejection q l)); auto. now auto_derive.
Qed.

Lemma derivable_is_integrable (f : R -> R) x y : (forall t, ex_derive f t) -> ex_RInt f x y.
Proof. intros H. apply (ex_RInt_continuous f). intros t _. now apply (ex_derive_continuous f). Qed.

Lemma rejection_integrable q l x y : ex_RInt (rejection q l) x y.
Proof. apply derivable_is_integrable, rejection_derivable. Qed.

Lemma moment_integrable q l k : ex_RInt (fun t => t ^ k * rejection q l t) 0 1.
Proof. apply derivable_is_integrable. intros t. auto_derive. apply rejection_derivable. Qed.

Lemma rejection_nonneg q l t : in_unit_interval q l -> 0 <= t <= 1 -> 0 <= rejection q l t.
Proof. intros H Ht. apply product_nonneg. intros b Hb%H. nra. Qed.

Lemma integral_of_derivative (F f : R -> R) :
  (forall t, is_derive F t (f t)) -> (forall t, ex_derive f t) -> integral f 0 1 = F 1 - F 0.
Proof.
  intros HF Hf. apply is_RInt_unique, (is_RInt_derive F f); auto.
  intros t _. now apply (ex_derive_continuous f).
Qed.

Lemma moment_nil q k : moment q [] k = 1 / INR (S k).
Proof.
  unfold moment, rejection. simpl product. assert (Hk : 0 < INR (S k)) by apply lt_0_INR, Nat.lt_0_succ.
  rewrite (integral_of_derivative (fun t => / INR (S k) * t ^ S k)).
  - rewrite pow1, pow_i by lia. lra.
  - intros t. replace (t ^ k * 1) with (/ INR (S k) * (INR (S k) * 1 * t ^ k)) by (field; lra).
    apply is_derive_scal, (is_derive_pow (fun t => t) (S k) t 1). apply (is_derive_id t).
  - intros t. now auto_derive.
Qed.

Lemma moment_cons q b l k : moment q (b :: l) k = moment q l k - q b * moment q l (S k).
Proof.
  apply is_RInt_unique.
  eapply is_RInt_ext; [| exact (is_RInt_minus _ _ _ _ _ _ (RInt_correct _ _ _ (moment_integrable q l k))
    (is_RInt_scal _ _ _ (q b) _ (RInt_correct _ _ _ (moment_integrable q l (S k)))))].
  intros t _. unfold minus, plus, opp, scal, rejection. simpl. unfold mult. simpl. ring.
Qed.

Lemma moment_nonneg q l k : in_unit_interval q l -> 0 <= moment q l k.
Proof.
  intros H. apply RInt_ge_0; [lra | apply moment_integrable |].
  intros t Ht. apply Rmult_le_pos; [apply pow_le | apply rejection_nonneg]; auto; lra.
Qed.

Lemma moment_le_1 q l : in_unit_interval q l -> moment q l 0 <= 1.
Proof.
  induction l as [| b l IH]; intros H; [rewrite moment_nil; simpl; lra |].
  assert (Hl : in_unit_interval q l) by (intros c Hc; apply H; now right).
  rewrite moment_cons. pose proof (moment_nonneg q l 1 Hl). destruct (H b); [now left |].
  specialize (IH Hl). nra.
Qed.

Lemma moment_permutation q l l' k : Permutation l l' -> moment q l k = moment q l' k.
Proof.
  intros H. revert k. induction H; intros k; rewrite ?moment_cons; try congruence. ring.
Qed.

Lemma moment_0 q l : moment q l 0 = integral (rejection q l) 0 1.
Proof. apply RInt_ext. intros. apply Rmult_1_l. Qed.

(** The substitution u = α·t. *)
Lemma integral_comparison q q' l α :
  0 < α <= 1 -> in_unit_interval q l -> in_unit_interval q' l ->
  (forall b, In b l -> α * q' b <= q b) ->
  α * integral (rejection q l) 0 1 <= integral (rejection q' l) 0 1.
Proof.
  intros Hα Hq Hq' H. apply Rle_trans with (RInt (rejection q' l) 0 α).
  - apply (is_RInt_le (fun t => α * rejection q l t) (fun t => α * rejection q' l (α * t + 0)) 0 1).
    + lra.
    + exact (is_RInt_scal _ _ _ α _ (RInt_correct _ _ _ (rejection_integrable q l 0 1))).
    + apply (is_RInt_comp_lin (rejection q' l) α 0 0 1).
      rewrite Rmult_0_r, Rmult_1_r, !Rplus_0_r.
      exact (RInt_correct _ _ _ (rejection_integrable q' l 0 α)).
    + intros t Ht. apply Rmult_le_compat_l; [lra |]. apply product_le.
      intros b Hb. specialize (H b Hb). specialize (Hq b Hb). nra.
  - unfold integral. rewrite <- (RInt_Chasles (rejection q' l) 0 α 1) by apply rejection_integrable.
    enough (0 <= RInt (rejection q' l) α 1) by (unfold plus; simpl; lra).
    apply RInt_ge_0; [lra | apply rejection_integrable |]. intros. apply rejection_nonneg; auto. lra.
Qed.

(** Σ q(a)·Π over b ≠ a of (1 − q(b)·t) is the derivative of −Π (1 − q(b)·t). *)
Lemma moment_sum q m k :
  sum (candidates m) (fun a => q a * moment q (rivals m a) k) =
  INR k * moment q (candidates m) (pred k) + (if k then 1 else 0) - rejection q (candidates m) 1.
Proof.
  revert k. induction m; intros k.
  { unfold rejection. simpl. rewrite moment_nil. destruct k; [simpl; lra |].
    cbn [pred]. field. now apply not_0_INR. }
  assert (Hsnoc : forall l j, moment q (l ++ [m]) j = moment q l j - q m * moment q l (S j)).
  { intros. rewrite <- moment_cons. apply moment_permutation, Permutation_sym, Permutation_cons_append. }
  rewrite candidates_succ, sum_app, (sum_ext _ _
    (fun a => q a * moment q (rivals m a) k - q m * (q a * moment q (rivals m a) (S k)))).
  - rewrite sum_minus, sum_scale, !IHm, Hsnoc, S_INR. unfold rejection. rewrite product_middle.
    cbn [sum fold_right pred]. rewrite rivals_succ, Nat.eqb_refl, !app_nil_r, rivals_of_outsider by lia.
    destruct k; cbn [pred]; [simpl INR |]; ring.
  - intros a Ha%in_candidates. rewrite rivals_succ.
    destruct (Nat.eqb_spec m a); [lia |]. rewrite Hsnoc. ring.
Qed.
