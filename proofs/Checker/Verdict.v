(** The checker. It uses integers and rationals only. *)

From DPCondorcet Require Import Definitions Intervals Law.
Local Open Scope Z_scope.

(** Bounds on |n − k·x| for x in an interval, where k ≥ 0. *)
Definition enclose_gap n k (x : interval) : interval :=
  let low := n - k * snd x in
  let high := n - k * fst x in
  (Z.max 0 (Z.max low (- high)), Z.max high (- low)).

(** Whether k·x ≤ limit, where k ≥ 0. *)
Definition compare_with_limit k (x : interval) limit :=
  if k * snd x <=? limit then Accept else if k * fst x <=? limit then Undecided else Reject.

Definition require_both x y :=
  match x, y with
  | Reject, _ | _, Reject => Reject
  | Accept, Accept => Accept
  | _, _ => Undecided
  end.

Section Table.
  Variables (P : problem) (K : nat) (cells : nat -> Z).
  Let m := candidate_count P.

  Definition is_valid_problem :=
    (2 <=? Z.of_nat m) && (0 <? Qnum match parameter P with Beta x | Epsilon x _ => x end).

  Definition is_partition :=
    forallb (fun a => 0 <=? cells a) (candidates m) &&
    (sum_integers (candidates m) cells =? Z.shiftl 1 (Z.of_nat K)).

  (** Both comparisons are multiplied through by one·words, and by what else divides them. *)
  Definition check_at_scale (scale : nat) :=
    let intervals := enclose_law P (Z.of_nat scale) in
    let p a := nth a intervals (0, 0) in
    let one := Z.shiftl 1 (Z.of_nat scale) in
    let words := Z.shiftl 1 (Z.of_nat K) in
    let resolution := Z.shiftl 1 (Z.of_nat (precision P)) in
    let distance :=
      fold_right (fun a => add (enclose_gap (cells a * one) words (p a))) (0, 0) (candidates m) in
    require_both (compare_with_limit resolution distance (2 * one * words))
      match parameter P with
      | Beta _ => Accept
      | Epsilon ε _ =>
          fold_right (fun a => require_both (compare_with_limit (2 * Zpos (Qden ε) + Qnum ε)
            (enclose_gap ((2 * resolution * Z.of_nat m * cells a - words) * one)
                         ((2 * resolution - 1) * Z.of_nat m * words) (p a))
            (one * words * Qnum ε))) Accept (candidates m)
      end.

  Fixpoint check_at_scales (scales : list nat) :=
    match scales with
    | [] => Undecided
    | scale :: finer =>
        match check_at_scale scale with Undecided => check_at_scales finer | result => result end
    end.

  (** [scales] lists the working precisions to try, in bits. They affect [Undecided] alone. *)
  Definition check_table scales :=
    if is_valid_problem then if is_partition then check_at_scales scales else Reject else Undecided.
End Table.
