(** The set and sequence scores on integer margins, so that tests can compare them with Python's. *)

From DPCondorcet Require Import Sums Law LawProof.

Fixpoint insert_integer x l :=
  match l with [] => [x] | y :: l => Z.min x y :: insert_integer (Z.max x y) l end.

Definition compute_order_statistic m (w : nat -> nat -> Z) j a :=
  nth (j - 1) (fold_right insert_integer [] (map (w a) (rivals m a))) 0%Z.

Definition compute_set_score m w (members : list nat) :=
  let s := compute_order_statistic m w (length members) in
  least_integer (map (fun a => if in_dec Nat.eq_dec a members then s a else - s a)%Z (candidates m)).

Definition compute_sequence_score m w (members : list nat) :=
  least_integer (map (fun '(i, a) => compute_order_statistic m w i a) (combine (seq 1 (m - 1)) members)).

Lemma insert_integer_sound l : forall x, insert (IZR x) (map IZR l) = map IZR (insert_integer x l).
Proof. induction l; intros x; simpl; now rewrite <- ?IHl, ?min_IZR, ?max_IZR. Qed.

Lemma compute_order_statistic_sound m w j a :
  order_statistic m (fun a b => IZR (w a b)) j a = IZR (compute_order_statistic m w j a).
Proof.
  unfold order_statistic, compute_order_statistic. rewrite <- (map_nth IZR). f_equal.
  induction (rivals m a) as [| b l IH]; simpl; now rewrite ?IH, ?insert_integer_sound.
Qed.

Lemma least_integer_sound {A} (l : list A) f g :
  (forall a, f a = IZR (g a)) -> minimum (map f l) = IZR (least_integer (map g l)).
Proof.
  intros H. rewrite <- Rmult_1_r, <- (proj1 (extrema_scale 1 _ Rle_0_1)), map_map.
  f_equal. apply map_ext. intros. now rewrite Rmult_1_r.
Qed.

Lemma computed_scores_sound m w members :
  set_score m (fun a b => IZR (w a b)) members = IZR (compute_set_score m w members) /\
  sequence_score m (fun a b => IZR (w a b)) members = IZR (compute_sequence_score m w members).
Proof.
  split; apply least_integer_sound; [intros a; destruct in_dec | intros [i a]];
    now rewrite ?opp_IZR, compute_order_statistic_sound.
Qed.
