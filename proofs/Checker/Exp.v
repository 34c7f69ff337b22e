(** A model of reference/dpcondorcet_reference/model/exp.py, step by step. *)

From DPCondorcet Require Import Definitions Intervals.
Local Open Scope Z_scope.

Definition bit_length n := if n =? 0 then 0 else Z.log2 n + 1.

(** The [while] loop. Each term is at most half the one before, so scale + 1 steps are enough. *)
Fixpoint sum_series (fuel : nat) multiplier divisor shift total term index : Z * Z :=
  match fuel with
  | O => (total, index)
  | S fuel =>
      if 0 <? term then
        sum_series fuel multiplier divisor shift (total + term)
          (Z.shiftr (term * multiplier) shift / (divisor * (index + 1))) (index + 1)
      else (total, index)
  end.

(** Bounds on 2^scale · e^y, for y = numerator / (denominator · 2^halvings). *)
Definition enclose_reduced_exp numerator denominator halvings scale : interval :=
  let '(multiplier, divisor, shift) :=
    if scale <? 8 * bit_length denominator
    then (Z.shiftl numerator (scale - halvings) / denominator, 1, scale)
    else (numerator, denominator, halvings) in
  let '(total, index) :=
    sum_series (Z.to_nat (scale + 1)) multiplier divisor shift 0 (Z.shiftl 1 scale) 0 in
  (total, total + (2 * index + 8)).

(** Bounds on 2^scale · e^-x, with the guard bits still in place. *)
Definition enclose_with_guard_bits numerator denominator bits : interval * Z :=
  let halvings := bit_length (numerator / denominator) + 1 + Z.sqrt bits / 4 in
  let scale := bits + halvings + bit_length bits + 6 in
  let reciprocal :=
    divide scale (of_integer scale 1) (enclose_reduced_exp numerator denominator halvings scale) in
  (Nat.iter (Z.to_nat halvings) (fun x => multiply scale x x) reciprocal, scale).

Definition enclose_exp_minus numerator denominator bits : interval :=
  if numerator =? 0 then of_integer bits 1
  else if bits * denominator <=? numerator then (0, 1)
  else
    let '(x, scale) := enclose_with_guard_bits numerator denominator bits in
    (Z.shiftr (fst x) (scale - bits), shift_up (snd x) (scale - bits)).
