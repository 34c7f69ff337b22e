(** Fixed-point intervals of non-negative reals, rounded outward. *)

From DPCondorcet Require Import Sums.

Definition interval := (Z * Z)%type.

Section Operations.
  Local Open Scope Z_scope.
  Variable scale : Z.

  Definition shift_up n s := - Z.shiftr (- n) s.
  Definition divide_up n d := - (- n / d).

  Definition of_integer n : interval := (Z.shiftl n scale, Z.shiftl n scale).
  Definition probability_range : interval := (0, Z.shiftl 1 scale).
  Definition add (x y : interval) : interval := (fst x + fst y, snd x + snd y).
  Definition subtract (x y : interval) : interval := (Z.max 0 (fst x - snd y), snd x - fst y).
  Definition multiply (x y : interval) : interval :=
    (Z.shiftr (fst x * fst y) scale, shift_up (snd x * snd y) scale).

  (** For a quotient that is at most 1. *)
  Definition divide (x y : interval) : interval :=
    if fst y =? 0 then probability_range
    else (Z.shiftl (fst x) scale / snd y, divide_up (Z.shiftl (snd x) scale) (fst y)).
End Operations.

Definition power (scale : Z) := IZR (2 ^ scale).
Definition encloses scale (x : interval) (value : R) :=
  0 <= IZR (fst x) /\ IZR (fst x) <= power scale * value <= IZR (snd x).

Lemma power_pos s : (0 <= s)%Z -> 0 < power s.
Proof. intros. apply IZR_lt, Z.pow_pos_nonneg; lia. Qed.

Lemma power_add s t : (0 <= s)%Z -> (0 <= t)%Z -> power (s + t) = power s * power t.
Proof. intros. unfold power. now rewrite Z.pow_add_r, mult_IZR. Qed.

Lemma power_of_nat n : power (Z.of_nat n) = 2 ^ n.
Proof. unfold power. now rewrite pow_IZR. Qed.

Lemma shiftl_IZR n s : (0 <= s)%Z -> IZR (Z.shiftl n s) = IZR n * power s.
Proof. intros. now rewrite Z.shiftl_mul_pow2, mult_IZR. Qed.

Lemma division_bounds n d :
  0 < IZR d -> IZR (n / d) * IZR d <= IZR n <= (IZR (n / d) + 1) * IZR d.
Proof.
  intros Hd%lt_IZR. rewrite <- plus_IZR, <- !mult_IZR.
  pose proof (Z.div_mod n d). pose proof (Z.mod_pos_bound n d). split; apply IZR_le; lia.
Qed.

Lemma division_nonneg n d : 0 <= IZR n -> 0 < IZR d -> 0 <= IZR (n / d).
Proof. intros Hn%le_IZR Hd%lt_IZR. now apply IZR_le, Z.div_pos. Qed.

Lemma rounded_quotients_enclose scale a b c d value :
  0 <= IZR a -> 0 < IZR b -> 0 < IZR d ->
  IZR a <= power scale * value * IZR b -> power scale * value * IZR d <= IZR c ->
  encloses scale (a / b, divide_up c d)%Z value.
Proof.
  intros Ha Hb Hd Hlow Hhigh. split; [now apply division_nonneg |]. unfold divide_up. simpl.
  destruct (division_bounds a b Hb) as [H _], (division_bounds (- c) d Hd) as [H' _].
  rewrite opp_IZR in *. split; nra.
Qed.

Lemma shifts_enclose scale s a c value :
  (0 <= s)%Z -> 0 <= IZR a -> IZR a <= power scale * value * power s <= IZR c ->
  encloses scale (Z.shiftr a s, shift_up c s) value.
Proof.
  intros Hs Ha H. unfold shift_up. rewrite !Z.shiftr_div_pow2 by auto.
  apply rounded_quotients_enclose; auto; try apply H; now apply power_pos.
Qed.

Section Soundness.
  Variable scale : Z.
  Hypothesis scale_nonneg : (0 <= scale)%Z.
  Let one_pos := power_pos scale scale_nonneg.

  Lemma of_integer_sound n : 0 <= IZR n -> encloses scale (of_integer scale n) (IZR n).
  Proof. intros. unfold encloses, of_integer. cbn [fst snd]. rewrite shiftl_IZR by auto. nra. Qed.

  Lemma probability_range_sound x : 0 <= x <= 1 -> encloses scale (probability_range scale) x.
  Proof. intros. unfold encloses, probability_range. cbn [fst snd]. rewrite shiftl_IZR by auto. nra. Qed.

  Lemma add_sound x y u v : encloses scale x u -> encloses scale y v -> encloses scale (add x y) (u + v).
  Proof. unfold encloses. simpl. rewrite !plus_IZR. lra. Qed.

  Lemma subtract_sound x y u v :
    0 <= u - v -> encloses scale x u -> encloses scale y v -> encloses scale (subtract x y) (u - v).
  Proof.
    unfold encloses, subtract. cbn [fst snd]. intros.
    destruct (Z.max_spec 0 (fst x - snd y)) as [[Hlt%IZR_lt ->] | [_ ->]]; rewrite !minus_IZR in *; nra.
  Qed.

  Lemma multiply_sound x y u v :
    encloses scale x u -> encloses scale y v -> encloses scale (multiply scale x y) (u * v).
  Proof.
    intros [Hx Hu] [Hy Hv]. apply shifts_enclose; auto; rewrite !mult_IZR; [nra |].
    replace (power scale * _ * _) with (power scale * u * (power scale * v)) by ring.
    split; apply Rmult_le_compat; lra.
  Qed.

  Lemma divide_sound x y u v :
    u <= v -> 0 < v -> encloses scale x u -> encloses scale y v ->
    encloses scale (divide scale x y) (u / v).
  Proof.
    intros Huv Hpos [Hx Hu] [Hy Hv].
    assert (Hquotient : 0 <= u / v <= 1) by (split; [apply le_div_iff | apply div_le_iff]; nra).
    unfold divide. destruct (Z.eqb_spec (fst y) 0) as [_ | Hnonzero%not_0_IZR];
      [now apply probability_range_sound |].
    assert (Hscaled : 0 <= power scale * (u / v)) by nra.
    assert (E : power scale * (u / v) * (power scale * v) = power scale * u * power scale) by (field; lra).
    apply rounded_quotients_enclose; rewrite ?shiftl_IZR by auto; try lra; [nra | |].
    - apply Rle_trans with (power scale * u * power scale); [nra | rewrite <- E; apply Rmult_le_compat_l; lra].
    - apply Rle_trans with (power scale * u * power scale); [rewrite <- E; apply Rmult_le_compat_l; lra | nra].
  Qed.
End Soundness.
