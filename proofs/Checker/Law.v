(** Intervals around each candidate's probability, in integer arithmetic. *)

From Coq Require Import FMapAVL OrderedTypeEx.
From DPCondorcet Require Import Definitions Intervals Exp.
Local Open Scope Z_scope.

Module Cache := FMapAVL.Make Z_as_OT.

Definition cache_value (f : Z -> interval) cache key :=
  if Cache.mem key cache then cache else Cache.add key (f key) cache.
Definition look_up (f : Z -> interval) cache key :=
  match Cache.find key cache with Some value => value | None => f key end.

Definition sum_integers {A} (l : list A) (f : A -> Z) := fold_right (fun a s => f a + s) 0 l.
Definition least_integer (l : list Z) := fold_right Z.min (hd 0 l) l.
Definition greatest_integer (l : list Z) := fold_right Z.max (hd 0 l) l.

Definition compute_lambda P : Q :=
  match parameter P with
  | Beta β => β
  | Epsilon ε v =>
      ε / inject_Z (sensitivity (rule P) (candidate_count P))
        / match rule P with RR => 1 | _ => if Qle_bool v 1 then 1 else v end
  end%Q.

(** Every exponent is an integer multiple of this rate. *)
Definition compute_rate P : Q :=
  match rule P with
  | LAP => compute_lambda P * (1 # denominator P)
  | RR => compute_lambda P
  | _ => compute_lambda P * (1 # 2 * denominator P)
  end%Q.

Section Law.
  Variables (scale : Z) (rate : Q) (m : nat) (w : nat -> nat -> Z).

  (** e^(−rate·k) *)
  Definition enclose_decay k := enclose_exp_minus (Qnum rate * k) (Zpos (Qden rate)) scale.

  (** The normalised weights e^(−rate·loss)·factor, with the least loss taken out first. *)
  Definition enclose_normalized (weights : list (Z * interval)) : list interval :=
    let least := least_integer (map fst weights) in
    let rescaled := map (fun x => multiply scale (enclose_decay (fst x - least)) (snd x)) weights in
    let total := fold_right add (of_integer scale 0) rescaled in
    map (fun x => divide scale x total) rescaled.

  (** A contest has probability e^(−rate·loss)·factor(level), as in step 2 of the theorem. *)
  Definition enclose_pairwise (loss level : Z -> Z) (factor : Z -> interval) :=
    let add_row cache a :=
      fold_left (fun cache b => cache_value factor cache (level (w a b))) (rivals m a) cache in
    let cache := fold_left add_row (candidates m) (Cache.empty interval) in
    enclose_normalized (map (fun a =>
      (sum_integers (rivals m a) (fun b => loss (w a b)),
       fold_right (fun b => multiply scale (look_up factor cache (level (w a b))))
         (of_integer scale 1) (rivals m a))) (candidates m)).

  Definition enclose_lap_factor k :=
    subtract (of_integer scale 1) (divide scale (enclose_decay k) (of_integer scale 2)).
  Definition enclose_logistic_factor k :=
    divide scale (of_integer scale 1) (add (of_integer scale 1) (enclose_decay k)).

  Definition compute_score a := least_integer (map (w a) (rivals m a)).

  (** From the moments ∫ t^k f(t) dt, for k = 0, 1, …, to those of (1 − q·t)·f(t). *)
  Fixpoint apply_factor (q : interval) (moments : list interval) :=
    match moments with
    | x :: (y :: _) as rest => subtract x (multiply scale q y) :: apply_factor q rest
    | _ => []
    end.

  Definition apply_factors (q : nat -> interval) l moments :=
    fold_left (fun moments b => apply_factor (q b) moments) l moments.

  (** For each a in l, q(a) times the integral with the factors of l other than a's applied.
      Halving l shares the work, so that all m integrals take O(m²) operations. *)
  Fixpoint enclose_integrals (depth : nat) q l moments : list interval :=
    match depth with
    | O => map (fun a => multiply scale (q a) (hd (probability_range scale)
             (apply_factors q (filter (fun b => negb (b =? a)%nat) l) moments))) l
    | S depth =>
        let first := firstn (Nat.div2 (length l)) l in
        let second := skipn (Nat.div2 (length l)) l in
        enclose_integrals depth q first (apply_factors q second moments) ++
        enclose_integrals depth q second (apply_factors q first moments)
    end.

  Definition enclose_permute_and_flip :=
    let scores := map compute_score (candidates m) in
    let best := greatest_integer scores in
    let q := map (fun score => enclose_decay (best - score)) scores in
    let reciprocal k := divide scale (of_integer scale 1) (of_integer scale (Z.of_nat (S k))) in
    enclose_integrals (Z.to_nat (Z.log2 (Z.of_nat m) + 1)) (fun a => nth a q (0, 0))
      (candidates m) (map reciprocal (seq 0 m)).

  Definition enclose_mechanism rule : list interval :=
    match rule with
    | LAP => enclose_pairwise (fun x => Z.max 0 (- x)) (Z.max 0) enclose_lap_factor
    | EXP => enclose_pairwise (fun x => Z.max 0 (- x)) Z.abs enclose_logistic_factor
    | RR => enclose_pairwise (fun x => Z.max 0 (- Z.sgn x)) (fun x => Z.abs (Z.sgn x))
              enclose_logistic_factor
    | Maximin =>
        enclose_normalized (map (fun a => (- compute_score a, of_integer scale 1)) (candidates m))
    | PermuteAndFlip => enclose_permute_and_flip
    end.
End Law.

Definition enclose_law P scale :=
  enclose_mechanism scale (compute_rate P) (candidate_count P) (scaled_margin P) (rule P).
