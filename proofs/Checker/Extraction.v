(** Extraction to OCaml, with Zarith for the integers. The directives here are trusted. *)

From Coq Require Import ExtrOcamlBasic ExtrOcamlZBigInt ExtrOcamlNatBigInt.
From DPCondorcet Require Import Definitions Exp Law Scores Verdict.

(* The standard directives leave these to recursion on the value or on its bits. *)
Extract Inlined Constant Nat.eqb => "Big_int_Z.eq_big_int".
Extract Constant Z.of_nat => "fun n -> n".
Extract Constant Z.log2 => "Primitives.compute_log2".

Extraction "build/extracted.ml"
  check_table enclose_law enclose_exp_minus enclose_with_guard_bits
  compute_set_score compute_sequence_score.
