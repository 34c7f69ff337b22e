(** The theorems. Only Definitions.v is imported, so it alone gives them their meaning. *)

From Coq Require Import Permutation Sorted.
From DPCondorcet Require Import Definitions.
From DPCondorcet Require Sums Margins Rounding Floor Calibration PermuteAndFlip Privacy.
From DPCondorcet Require Exp ExpProof Scores Verdict VerdictProof.

(** * Normalisation and rounding *)

Theorem law_is_distribution : forall rule m λ w,
  (0 < m)%nat -> 0 <= λ -> is_distribution (candidates m) (law rule m λ w).
Proof. exact Privacy.law_is_distribution. Qed.

(** U approximates the weights V. [is_distribution] says that the cells are non-negative and sum
    to 2^K. *)
Theorem table_error : forall m K U V,
  let C := candidates m in
  let q := table_law K (quantize K (normalize C U)) in
  let Δ := sum C (fun a => Rabs (U a - V a)) in
  (forall a, In a C -> 0 <= U a /\ 0 <= V a) -> 0 < sum C U -> 0 < sum C V ->
  is_distribution C q /\
  forall total, total = sum C U \/ total = sum C V ->
    total_variation C q (normalize C V) < Δ / total + INR m / 2 / 2 ^ K.
Proof. exact Rounding.table_error. Qed.

(** The first budget is the theorem's, and the second is the sampler's. *)
Theorem table_error_budgets : forall m r U V,
  let C := candidates m in
  let K := (r + Nat.log2_up m + 2)%nat in
  let q := table_law K (quantize K (normalize C U)) in
  let Δ := sum C (fun a => Rabs (U a - V a)) in
  (forall a, In a C -> 0 <= U a /\ 0 <= V a) -> 0 < sum C U -> 0 < sum C V ->
  (Δ / sum C V <= / 2 ^ (r + 2) -> total_variation C q (normalize C V) < / 2 ^ (r + 1)) /\
  (Δ / sum C U <= / 2 ^ (K + 1) -> total_variation C q (normalize C V) < / 2 ^ (r + 2)).
Proof. exact Rounding.table_error_budgets. Qed.

(** * Sensitivity *)

Theorem margin_sensitivity : forall v e e' a b,
  0 <= v -> neighbours v e e' -> Rabs (margin e a b - margin e' a b) <= 2 * v.
Proof. exact Margins.margin_sensitivity. Qed.

Theorem sort_is_correct : forall l, Permutation l (sort l) /\ StronglySorted Rle (sort l).
Proof. exact Margins.sort_correct. Qed.

Theorem score_sensitivity : forall m v e e',
  0 <= v -> neighbours v e e' ->
  (forall a, Rabs (maximin_score m (margin e) a - maximin_score m (margin e') a) <= 2 * v) /\
  (forall s, Rabs (set_score m (margin e) s - set_score m (margin e') s) <= 2 * v) /\
  (forall s, Rabs (sequence_score m (margin e) s - sequence_score m (margin e') s) <= 2 * v).
Proof. exact Margins.score_sensitivity. Qed.

(** * Privacy of the laws *)

(** Any finite set of outcomes. With scores of sensitivity d = 2, ε = 2λ. *)
Theorem exponential_mechanism_privacy : forall A (outcomes : list A) λ d score score',
  0 <= λ -> (forall a, In a outcomes -> Rabs (score a - score' a) <= d) ->
  ratio_bounded outcomes (λ * d)
    (exponential_mechanism outcomes λ score) (exponential_mechanism outcomes λ score').
Proof. exact @Calibration.exponential_mechanism_privacy. Qed.

Theorem permute_and_flip_privacy : forall m λ d score score',
  0 <= λ -> (forall a, In a (candidates m) -> Rabs (score a - score' a) <= d) ->
  ratio_bounded (candidates m) (λ * d) (permute_and_flip m λ score) (permute_and_flip m λ score').
Proof. exact PermuteAndFlip.permute_and_flip_privacy. Qed.

(** All five mechanisms, with λ as the sampler sets it. *)
Theorem law_privacy : forall rule m ε v e e',
  (2 <= m)%nat -> 0 < ε -> neighbours v e e' ->
  let p e := law rule m (calibrate rule m ε v) (margin e) in
  ratio_bounded (candidates m) ε (p e) (p e').
Proof. exact Privacy.law_privacy. Qed.

(** * The floor *)

Theorem floor_privacy : forall A (outcomes : list A) r ε, 0 < ε -> forall p p' q q',
  ratio_bounded outcomes ε p p' ->
  floor_condition outcomes r ε q p -> floor_condition outcomes r ε q' p' ->
  ratio_bounded outcomes ε q q'.
Proof. exact @Floor.floor_privacy. Qed.

Theorem floor_accuracy : forall A (outcomes : list A) r ε, 0 < ε -> forall p q,
  is_distribution outcomes p -> floor_condition outcomes r ε q p ->
  total_variation outcomes q p < / 2 ^ r.
Proof. exact @Floor.floor_accuracy. Qed.

Theorem table_meets_floor_condition : forall m r ε K p approximation,
  let C := candidates m in
  let q := table_law K (quantize K (mix_with_uniform C r approximation)) in
  is_distribution C approximation ->
  total_variation C approximation p <= / 2 ^ (K + 1) -> 2 / 2 ^ K <= eta C r ε ->
  is_distribution C q /\ floor_condition C r ε q p.
Proof. exact Floor.table_meets_floor_condition. Qed.

(** * End to end *)

Theorem table_privacy : forall rule m r K ε v e e' cells cells',
  (2 <= m)%nat -> 0 < ε -> neighbours v e e' ->
  let p e := law rule m (calibrate rule m ε v) (margin e) in
  floor_condition (candidates m) r ε (table_law K cells) (p e) ->
  floor_condition (candidates m) r ε (table_law K cells') (p e') ->
  ratio_bounded (candidates m) ε (fun a => IZR (cells a)) (fun a => IZR (cells' a)).
Proof. exact Privacy.table_privacy. Qed.

(** [outcomes] is any list of sets or sequences of candidates. *)
Theorem seats_table_privacy : forall score outcomes m r K ε v e e' cells cells',
  score = set_score \/ score = sequence_score -> 0 < ε -> neighbours v e e' ->
  let p e := exponential_mechanism outcomes (calibrate Maximin m ε v) (score m (margin e)) in
  floor_condition outcomes r ε (table_law K cells) (p e) ->
  floor_condition outcomes r ε (table_law K cells') (p e') ->
  ratio_bounded outcomes ε (fun s => IZR (cells s)) (fun s => IZR (cells' s)).
Proof. exact Privacy.seats_table_privacy. Qed.

(** * Executable models, which the tests compare with the Python *)

Theorem exp_enclosure : forall numerator denominator bits,
  (0 <= numerator)%Z -> (0 < denominator)%Z -> (0 <= bits)%Z ->
  let bounds := Exp.enclose_exp_minus numerator denominator bits in
  let x := IZR numerator / IZR denominator in
  IZR (fst bounds) <= IZR (2 ^ bits) * exp (- x) <= IZR (snd bounds).
Proof. apply ExpProof.enclose_exp_minus_sound. Qed.

Theorem computed_scores_are_the_scores : forall m w s,
  set_score m (fun a b => IZR (w a b)) s = IZR (Scores.compute_set_score m w s) /\
  sequence_score m (fun a b => IZR (w a b)) s = IZR (Scores.compute_sequence_score m w s).
Proof. exact Scores.computed_scores_sound. Qed.

(** * The checker *)

Theorem checker_soundness : forall P K cells scales,
  match Verdict.check_table P K cells scales with
  | Accept => is_correct_table P K cells
  | Reject => ~ is_correct_table P K cells
  | Undecided => True
  end.
Proof. exact VerdictProof.check_table_sound. Qed.

Theorem accepted_tables_privacy : forall P P' ε v e e' K cells cells' scales scales',
  rule P' = rule P -> candidate_count P' = candidate_count P -> precision P' = precision P ->
  parameter P = Epsilon ε v -> parameter P' = Epsilon ε v ->
  neighbours (Q2R v) e e' -> has_margins_of P e -> has_margins_of P' e' ->
  Verdict.check_table P K cells scales = Accept ->
  Verdict.check_table P' K cells' scales' = Accept ->
  ratio_bounded (candidates (candidate_count P)) (Q2R ε)
    (fun a => IZR (cells a)) (fun a => IZR (cells' a)).
Proof. exact VerdictProof.accepted_tables_privacy. Qed.
