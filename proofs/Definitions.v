(** Every definition that Statements.v uses. Compare it with docs/theorem.md and docs/privacy.md.
    Candidates are the indices 0 … m − 1, and all arithmetic is over the reals. *)

From Coq Require Export Reals QArith Qreals List.
From Coquelicot Require Coquelicot.
Export ListNotations.
Open Scope R_scope.

(** * Finite distributions *)

Definition sum {A} (l : list A) (f : A -> R) := fold_right (fun a s => f a + s) 0 l.
Definition product {A} (l : list A) (f : A -> R) := fold_right (fun a s => f a * s) 1 l.
Definition minimum (l : list R) := fold_right Rmin (hd 0 l) l.
Definition maximum (l : list R) := fold_right Rmax (hd 0 l) l.
Definition size {A} (l : list A) := INR (length l).

Definition normalize {A} (l : list A) (W : A -> R) a := W a / sum l W.
Definition total_variation {A} (l : list A) (q p : A -> R) :=
  sum l (fun a => Rabs (q a - p a)) / 2.
Definition is_distribution {A} (l : list A) (p : A -> R) :=
  (forall a, In a l -> 0 <= p a) /\ sum l p = 1.

(** No outcome is more than e^ε times as likely under p as under p'. *)
Definition ratio_bounded {A} (l : list A) ε (p p' : A -> R) :=
  forall a, In a l -> p a <= exp ε * p' a.

(** * Elections *)

Definition candidates m := seq 0 m.
Definition rivals m a := filter (fun b => negb (b =? a)%nat) (candidates m).

(** [prefers] is any relation, so a ballot may tie or omit candidates. *)
Record ballot := { weight : R; prefers : nat -> nat -> bool }.

Definition support (election : list ballot) a b :=
  sum election (fun t => if prefers t a b then weight t else 0).
Definition margin election a b := support election a b - support election b a.

(** One ballot of weight at most v is replaced, added or removed. *)
Definition neighbours v (election election' : list ballot) :=
  exists before after old new,
    election = before ++ old ++ after /\ election' = before ++ new ++ after /\
    (length old <= 1)%nat /\ (length new <= 1)%nat /\
    forall t, In t (old ++ new) -> 0 <= weight t <= v.

(** * Mechanisms
    With the theorem's β for λ and its normalised margins d for w, [law] is its p. *)

Definition g_lap λ x := if Rle_dec x 0 then exp (λ * x) / 2 else 1 - exp (- λ * x) / 2.
Definition g_exp λ x := / (1 + exp (- λ * x / 2)).
Definition g_rr λ x :=
  if Rlt_dec 0 x then exp λ / (1 + exp λ) else if Rlt_dec x 0 then 1 / (1 + exp λ) else 1 / 2.

Definition pairwise_law (g : R -> R) m (w : nat -> nat -> R) :=
  normalize (candidates m) (fun a => product (rivals m a) (fun b => g (w a b))).

Definition maximin_score m (w : nat -> nat -> R) a := minimum (map (w a) (rivals m a)).

Definition exponential_mechanism {A} (outcomes : list A) λ (score : A -> R) :=
  normalize outcomes (fun a => exp (λ / 2 * score a)).

Definition integral (f : R -> R) (lower upper : R) : R :=
  @RInt.RInt Hierarchy.R_CompleteNormedModule f lower upper.

Definition permute_and_flip m λ (score : nat -> R) a :=
  let q b := exp (λ / 2 * (score b - maximum (map score (candidates m)))) in
  q a * integral (fun t => product (rivals m a) (fun b => 1 - q b * t)) 0 1.

Inductive mechanism := LAP | EXP | RR | Maximin | PermuteAndFlip.

Definition law rule m λ w : nat -> R :=
  match rule with
  | LAP => pairwise_law (g_lap λ) m w
  | EXP => pairwise_law (g_exp λ) m w
  | RR => pairwise_law (g_rr λ) m w
  | Maximin => exponential_mechanism (candidates m) λ (maximin_score m w)
  | PermuteAndFlip => permute_and_flip m λ (maximin_score m w)
  end.

(** ε / λ for ballots of weight at most 1. *)
Definition sensitivity rule (m : nat) : Z :=
  match rule with
  | LAP => if (m =? 2)%nat then 2 else 4 * (Z.of_nat m - 1)
  | EXP => 2 * Z.of_nat m - 3
  | RR => if (m =? 2)%nat then 1 else 2 * (Z.of_nat m - 1)
  | Maximin | PermuteAndFlip => 2
  end.

(** λ for a budget ε and ballots of weight at most v. *)
Definition calibrate rule m ε v :=
  ε / IZR (sensitivity rule m) / match rule with RR => 1 | _ => Rmax v 1 end.

(** * Several seats *)

Fixpoint insert x l := match l with [] => [x] | y :: l => Rmin x y :: insert (Rmax x y) l end.
Definition sort := fold_right insert [].

(** s_j(a), the j-th smallest margin of a, for 1 ≤ j < m. *)
Definition order_statistic m (w : nat -> nat -> R) j a :=
  nth (j - 1) (sort (map (w a) (rivals m a))) 0.

Definition set_score m w (members : list nat) :=
  let s := order_statistic m w (length members) in
  minimum (map (fun a => if in_dec Nat.eq_dec a members then s a else - s a) (candidates m)).

(** s_m = +∞ is never the minimum, so position m is left out. *)
Definition sequence_score m w (members : list nat) :=
  minimum (map (fun '(i, a) => order_statistic m w i a) (combine (seq 1 (m - 1)) members)).

(** * Tables *)

(** ⌊2^K·F(i + 1)⌋ − ⌊2^K·F(i)⌋, where F(i) is the sum of the first i probabilities. *)
Definition quantize (K : nat) (p : nat -> R) a : Z :=
  let boundary i := Int_part (2 ^ K * sum (candidates i) p) in
  (boundary (S a) - boundary a)%Z.

Definition table_law {A} (K : nat) (cells : A -> Z) a := IZR (cells a) / 2 ^ K.

Definition gamma (r : nat) := / 2 ^ (r + 1).
Definition eta {A} (l : list A) r ε := gamma r / size l * (ε / (2 + ε)).
Definition mix_with_uniform {A} (l : list A) r (p : A -> R) a :=
  (1 - gamma r) * p a + gamma r / size l.
Definition floor_condition {A} (l : list A) r ε (q p : A -> R) :=
  forall a, In a l -> Rabs (q a - mix_with_uniform l r p a) <= eta l r ε.

(** * What the checker decides *)

Inductive noise := Beta (β : Q) | Epsilon (ε max_weight : Q).

(** A margin is [scaled_margin a b / denominator]. With β, the denominator is the total weight. *)
Record problem := {
  rule : mechanism; candidate_count : nat; precision : nat; parameter : noise;
  scaled_margin : nat -> nat -> Z; denominator : positive }.

Definition problem_margin P a b := IZR (scaled_margin P a b) / IZR (Zpos (denominator P)).

Definition problem_law P :=
  let λ := match parameter P with
           | Beta β => Q2R β
           | Epsilon ε v => calibrate (rule P) (candidate_count P) (Q2R ε) (Q2R v)
           end in
  law (rule P) (candidate_count P) λ (problem_margin P).

Definition is_correct_table P K (cells : nat -> Z) :=
  let outcomes := candidates (candidate_count P) in
  let q := table_law K cells in
  is_distribution outcomes q /\
  total_variation outcomes q (problem_law P) <= / 2 ^ precision P /\
  match parameter P with
  | Beta _ => True
  | Epsilon ε _ => floor_condition outcomes (precision P) (Q2R ε) q (problem_law P)
  end.

Definition has_margins_of P election :=
  forall a b, (a < candidate_count P)%nat -> (b < candidate_count P)%nat ->
    problem_margin P a b = margin election a b.

Inductive verdict := Accept | Reject | Undecided.
