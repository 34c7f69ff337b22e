(** Concrete inputs that meet the hypotheses in Statements.v, so that no theorem is vacuous. *)

From DPCondorcet Require Import Sums Exp Verdict Statements.

(** * Two neighbouring elections: {ABC, CAB} and {ABC, ABC} *)

Definition rank_by (ranks : list nat) :=
  {| weight := 1; prefers a b := (nth a ranks 3 <? nth b ranks 3)%nat |}.
Definition split_election := [rank_by [0; 1; 2]; rank_by [1; 2; 0]]%nat.
Definition unanimous_election := [rank_by [0; 1; 2]; rank_by [0; 1; 2]]%nat.

Example elections_are_neighbours : neighbours 1 split_election unanimous_election.
Proof.
  exists [rank_by [0; 1; 2]%nat], [], [rank_by [1; 2; 0]%nat], [rank_by [0; 1; 2]%nat].
  do 4 (split; auto). intros t [<- | [<- | []]]; simpl; lra.
Qed.

Example margin_bound_is_attained : margin unanimous_election 0 2 - margin split_election 0 2 = 2.
Proof. unfold margin. simpl. lra. Qed.

(** * The sampler's tables for them, at ε = 1, r = 8 and K = 14 *)

Definition build_problem margins rule :=
  {| rule := rule; candidate_count := 3; precision := 8; parameter := Epsilon 1 1;
     scaled_margin a b := nth b (nth a margins []) 0%Z; denominator := 1 |}.
Definition split_problem := build_problem [[0; 2; 0]; [-2; 0; 0]; [0; 0; 0]]%Z.
Definition unanimous_problem := build_problem [[0; 2; 2]; [-2; 0; 2]; [-2; -2; 0]]%Z.

Definition get_cell (cells : list Z) a := nth a cells 0%Z.
Definition split_cells rule := get_cell
  match rule with
  | LAP => [6667; 4255; 5462] | EXP => [6361; 4561; 5462] | RR => [6139; 4783; 5462]
  | Maximin => [6284; 3815; 6285] | PermuteAndFlip => [6533; 3317; 6534]
  end%Z.
Definition unanimous_cells rule := get_cell
  match rule with
  | LAP => [8008; 5112; 3264] | EXP => [7343; 5265; 3776] | RR => [6865; 5350; 4169]
  | Maximin => [9431; 3476; 3477] | PermuteAndFlip => [11084; 2650; 2650]
  end%Z.

Example problems_have_the_margins rule :
  has_margins_of (split_problem rule) split_election /\
  has_margins_of (unanimous_problem rule) unanimous_election.
Proof.
  split; intros [| [| [| a]]] [| [| [| b]]] Ha Hb; simpl in Ha, Hb; try lia;
    unfold problem_margin, margin; simpl; lra.
Qed.

Example checker_accepts rule :
  check_table (split_problem rule) 14 (split_cells rule) [32%nat] = Accept /\
  check_table (unanimous_problem rule) 14 (unanimous_cells rule) [32%nat] = Accept.
Proof. destruct rule; vm_compute; easy. Qed.

Example checker_rejects rule :
  check_table (split_problem rule) 14 (unanimous_cells rule) [32%nat] = Reject.
Proof. destruct rule; vm_compute; easy. Qed.

Example checker_is_undecided_at_low_precision :
  check_table (split_problem EXP) 14 (split_cells EXP) [4%nat] = Undecided.
Proof. vm_compute. easy. Qed.

Example tables_are_correct rule : is_correct_table (split_problem rule) 14 (split_cells rule).
Proof.
  pose proof (checker_soundness (split_problem rule) 14 (split_cells rule) [32%nat]) as H.
  now rewrite (proj1 (checker_accepts rule)) in H.
Qed.

Example tables_are_private rule :
  ratio_bounded (candidates 3) 1
    (fun a => IZR (split_cells rule a)) (fun a => IZR (unanimous_cells rule a)).
Proof.
  assert (Hone : Q2R 1 = 1) by (unfold Q2R; simpl; lra). rewrite <- Hone.
  destruct (checker_accepts rule) as [H H'], (problems_have_the_margins rule) as [He He'].
  refine (accepted_tables_privacy (split_problem rule) (unanimous_problem rule) 1 1 _ _ _ _ _ _ _
            eq_refl eq_refl eq_refl eq_refl eq_refl _ He He' H H').
  rewrite Hone. exact elections_are_neighbours.
Qed.

(** * Rounding *)

(** Weights (1000, 2001) for (1000, 2000) meet both budgets at m = 2 and r = 4, where K = 7. *)
Example rounding_budgets_can_be_met :
  let C := candidates 2 in
  let U a := nth a [1000; 2001] 0 in
  let V a := nth a [1000; 2000] 0 in
  let Δ := sum C (fun a => Rabs (U a - V a)) in
  (forall a, In a C -> 0 <= U a /\ 0 <= V a) /\ 0 < sum C U /\ 0 < sum C V /\ 0 < Δ /\
  Δ / sum C V <= / 2 ^ (4 + 2) /\ Δ / sum C U <= / 2 ^ (4 + Nat.log2_up 2 + 2 + 1).
Proof.
  split; [intros a [<- | [<- | []]]; simpl; lra |].
  simpl. rewrite !Rabs_pos_eq by lra. repeat split; lra.
Qed.

(** Every election of three candidates has a table that meets the floor condition. *)
Example floor_condition_can_be_met rule e :
  exists cells, floor_condition (candidates 3) 8 1 (table_law 14 cells)
                  (law rule 3 (calibrate rule 3 1 1) (margin e)).
Proof.
  set (p := law _ _ _ _). eexists. apply (table_meets_floor_condition 3 8 1 14 p p).
  - apply law_is_distribution; [lia | left; apply Privacy.calibrate_pos; lia || lra].
  - unfold total_variation. simpl. rewrite !Rabs_pos_eq by lra. lra.
  - unfold eta, gamma, size. simpl. lra.
Qed.

(** * Several seats *)

Example scores_of_the_unanimous_election :
  let w := margin unanimous_election in
  maximin_score 3 w 0 = 2 /\ maximin_score 3 w 1 = -2 /\
  set_score 3 w [0; 1]%nat = 2 /\ set_score 3 w [0; 2]%nat = -2 /\
  sequence_score 3 w [0; 1; 2]%nat = 2 /\ sequence_score 3 w [1; 0; 2]%nat = -2.
Proof.
  repeat split; unfold maximin_score, set_score, sequence_score, order_statistic, minimum, margin;
    simpl;
    repeat match goal with
           | |- context [Rmin ?x ?y] => rewrite (Rmin_left x y) by lra
           | |- context [Rmin ?x ?y] => rewrite (Rmin_right x y) by lra
           | |- context [Rmax ?x ?y] => rewrite (Rmax_left x y) by lra
           | |- context [Rmax ?x ?y] => rewrite (Rmax_right x y) by lra
           end; lra.
Qed.

Example seats_floor_condition_can_be_met (p : list nat -> R) :
  exists cells, floor_condition [[0; 1]; [0; 2]; [1; 2]]%nat 8 1 (table_law 14 cells) p.
Proof.
  set (outcomes := [[0; 1]; [0; 2]; [1; 2]]%nat).
  exists (fun s => Int_part (2 ^ 14 * mix_with_uniform outcomes 8 p s)). intros s _.
  unfold table_law. generalize (mix_with_uniform outcomes 8 p s). intros x.
  destruct (base_Int_part (2 ^ 14 * x)). apply abs_le_iff. unfold eta, gamma, size. simpl in *. lra.
Qed.

(** * The model of exp.py *)

Example enclosure_is_tight : enclose_exp_minus 1 1 20 = (385749, 385750)%Z.
Proof. vm_compute. easy. Qed.
