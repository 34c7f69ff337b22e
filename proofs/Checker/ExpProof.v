(** The model of exp.py encloses e^-x. *)

From DPCondorcet Require Import Sums Intervals Exp.

Definition taylor_term y n := / INR (fact n) * y ^ n.
Definition taylor_sum y n := sum (candidates n) (taylor_term y).

Lemma taylor_term_succ y n : taylor_term y (S n) * (INR n + 1) = taylor_term y n * y.
Proof.
  unfold taylor_term. rewrite fact_simpl, mult_INR, S_INR. simpl.
  pose proof (pos_INR n). pose proof (INR_fact_lt_0 n). field. lra.
Qed.

Lemma taylor_sum_succ y n : taylor_sum y (S n) = taylor_sum y n + taylor_term y n.
Proof. unfold taylor_sum. rewrite candidates_succ, sum_app. simpl. ring. Qed.

Lemma taylor_bounds y n :
  0 <= y <= / 2 -> taylor_sum y n <= exp y <= taylor_sum y n + 2 * taylor_term y n.
Proof.
  intros Hy. assert (Hterm : forall j, 0 <= taylor_term y j).
  { intros. apply Rmult_le_pos; [left; apply Rinv_0_lt_compat, INR_fact_lt_0 | now apply pow_le]. }
  assert (Hlater : forall j, (n <= j)%nat -> taylor_sum y n <= taylor_sum y j /\
            taylor_sum y j + 2 * taylor_term y j <= taylor_sum y n + 2 * taylor_term y n).
  { induction 1 as [| j _ IH]; [lra |]. rewrite taylor_sum_succ.
    pose proof (taylor_term_succ y j). pose proof (pos_INR j).
    pose proof (Hterm j). pose proof (Hterm (S j)). nra. }
  assert (E : forall j, E1 y j = taylor_sum y (S j)).
  { induction j; rewrite taylor_sum_succ; [| now rewrite <- IHj]. unfold taylor_term. cbn. ring. }
  split; apply le_epsilon; intros δ Hδ; destruct (E1_cvg y δ Hδ) as [N HN];
    pose proof (HN (N + n)%nat ltac:(lia)) as H%Rabs_def2; rewrite E in H;
    pose proof (Hterm (S (N + n))); destruct (Hlater (S (N + n))); lia || lra.
Qed.

Lemma sum_series_sound multiplier divisor shift y one :
  (0 <= shift)%Z -> 0 < IZR divisor -> 0 < one -> 0 <= y <= / 2 ->
  IZR multiplier = y * (IZR divisor * power shift) ->
  forall fuel total term n,
    0 <= IZR term < 2 ^ fuel ->
    IZR term <= one * taylor_term y n <= IZR term + 2 ->
    0 <= IZR total /\ IZR total <= one * taylor_sum y n <= IZR total + 2 * INR n ->
    let '(total, index) := sum_series fuel multiplier divisor shift total term (Z.of_nat n) in
    0 <= IZR total /\ IZR total <= one * exp y <= IZR total + 2 * IZR index + 4.
Proof.
  intros Hshift Hdivisor Hone Hy Hmultiplier. pose proof (power_pos _ Hshift) as Hpower.
  induction fuel as [| fuel IH]; intros total term n Hfuel Hterm Htotal;
    pose proof (taylor_bounds y n Hy) as Htaylor; cbn [sum_series].
  { assert (term = 0%Z) as -> by (apply one_IZR_lt1; simpl in Hfuel; lra). rewrite <- INR_IZR_INZ. nra. }
  destruct (Z.ltb_spec 0 term) as [_ | Hzero%IZR_le]; [| rewrite <- INR_IZR_INZ; nra].
  pose proof (pos_INR n) as Hn. set (next := (Z.shiftr _ _ / _)%Z).
  assert (Hnext : 0 <= IZR next /\ IZR next * (INR n + 1) <= IZR term * y <= (IZR next + 1) * (INR n + 1)).
  { assert (Hunit : 0 < IZR divisor * power shift) by nra.
    unfold next. rewrite Z.shiftr_div_pow2, Z.div_div;
      [| apply lt_IZR in Hpower; lia | apply lt_IZR in Hdivisor; nia | auto].
    set (d := (2 ^ shift * _)%Z).
    assert (Ed : IZR d = (INR n + 1) * (IZR divisor * power shift))
      by (unfold d, power; rewrite !mult_IZR, plus_IZR, <- INR_IZR_INZ; ring).
    assert (Hd : 0 < IZR d) by nra. pose proof (division_bounds (term * multiplier) d Hd) as H.
    rewrite mult_IZR, Hmultiplier, Ed in H. split.
    - apply division_nonneg; auto. rewrite mult_IZR, Hmultiplier. apply Rmult_le_pos; nra.
    - split; apply (Rmult_le_reg_r _ _ _ Hunit); lra. }
  clearbody next. replace (Z.of_nat n + 1)%Z with (Z.of_nat (S n)) by lia. clear Htaylor Hmultiplier.
  apply IH; clear IH.
  - simpl in Hfuel. nra.
  - pose proof (f_equal (Rmult one) (taylor_term_succ y n)).
    split; apply (Rmult_le_reg_r (INR n + 1)); nra.
  - rewrite taylor_sum_succ, plus_IZR, S_INR. lra.
Qed.

Lemma enclose_reduced_exp_sound numerator denominator halvings scale y :
  (0 <= halvings <= scale)%Z -> 0 < IZR denominator -> 0 <= y <= / 2 ->
  IZR numerator = y * (IZR denominator * power halvings) ->
  encloses scale (enclose_reduced_exp numerator denominator halvings scale) (exp y).
Proof.
  intros Hscale Hdenominator Hy Hnumerator. assert (Hone : 0 < power scale) by (apply power_pos; lia).
  assert (Hseries : forall multiplier divisor shift z,
    (0 <= shift)%Z -> 0 < IZR divisor -> IZR multiplier = z * (IZR divisor * power shift) ->
    0 <= z <= y -> power scale * (y - z) <= 1 ->
    encloses scale (let '(total, index) :=
        sum_series (Z.to_nat (scale + 1)) multiplier divisor shift 0 (Z.shiftl 1 scale) 0 in
      (total, total + (2 * index + 8)))%Z (exp y)).
  { intros multiplier divisor shift z Hshift Hdivisor Hmultiplier Hz Hgap.
    pose proof (sum_series_sound multiplier divisor shift z (power scale) Hshift Hdivisor Hone
      ltac:(lra) Hmultiplier (Z.to_nat (scale + 1)) 0%Z (Z.shiftl 1 scale) 0%nat) as H.
    change (Z.of_nat 0) with 0%Z in H. destruct sum_series as [total index].
    rewrite shiftl_IZR, <- power_of_nat, Z2Nat.id, power_add in H by lia.
    change (power 1) with 2 in H. unfold taylor_sum, taylor_term in H. simpl in H.
    destruct H as [Htotal H]; [lra.. |].
    assert (exp z <= exp y) by (apply exp_le; lra).
    assert (exp y <= 3) by (eapply Rle_trans; [apply exp_le | apply exp_le_3]; lra).
    assert (exp y - exp z <= 3 * (y - z)).
    { replace (exp z) with (exp y * exp (z - y)) by (rewrite <- exp_plus; f_equal; ring).
      pose proof (exp_ineq1_le (z - y)). pose proof (exp_pos y). nra. }
    unfold encloses. cbn [fst snd]. rewrite !plus_IZR, mult_IZR. nra. }
  unfold enclose_reduced_exp. destruct Z.ltb; [| apply (Hseries _ _ _ y); auto; lia || lra].
  set (long := Z.shiftl numerator (scale - halvings)).
  assert (Elong : IZR long = power scale * y * IZR denominator).
  { unfold long. rewrite shiftl_IZR, Hnumerator by lia.
    replace scale with (halvings + (scale - halvings))%Z at 2 by lia. rewrite power_add by lia. ring. }
  pose proof (division_bounds long denominator Hdenominator) as H. rewrite Elong in H.
  assert (0 <= IZR (long / denominator))
    by (apply division_nonneg; auto; rewrite Elong; apply Rmult_le_pos; nra).
  apply (Hseries _ _ _ (IZR (long / denominator) / power scale)); [lia | lra | field; lra | |].
  - split; [apply le_div_iff | apply div_le_iff]; nra.
  - replace (power scale * _) with (power scale * y - IZR (long / denominator)) by (field; lra). nra.
Qed.

Lemma bit_length_spec n : (0 <= n -> 0 <= bit_length n /\ n < 2 ^ bit_length n)%Z.
Proof.
  intros Hn. unfold bit_length. destruct (Z.eqb_spec n 0); [lia |].
  pose proof (Z.log2_nonneg n). split; [lia | apply Z.log2_spec; lia].
Qed.

Lemma squarings_sound scale x y n :
  (0 <= scale)%Z -> encloses scale x (exp y) ->
  encloses scale (Nat.iter n (fun x => multiply scale x x) x) (exp (2 ^ n * y)).
Proof.
  intros Hscale H. induction n; simpl; [now rewrite Rmult_1_l |].
  replace (2 * 2 ^ n * y) with (2 ^ n * y + 2 ^ n * y) by ring.
  rewrite exp_plus. now apply multiply_sound.
Qed.

Lemma enclose_with_guard_bits_sound numerator denominator bits :
  (0 <= numerator)%Z -> (0 < denominator)%Z -> (0 <= bits)%Z ->
  let '(x, scale) := enclose_with_guard_bits numerator denominator bits in
  (bits <= scale)%Z /\ encloses scale x (exp (- (IZR numerator / IZR denominator))).
Proof.
  intros Hn Hd Hbits. unfold enclose_with_guard_bits.
  destruct (bit_length_spec bits Hbits) as [Hlength _].
  destruct (bit_length_spec (numerator / denominator)) as [Hsize Hquotient]; [now apply Z.div_pos |].
  assert (Hroot : (0 <= Z.sqrt bits / 4)%Z) by (apply Z.div_pos; [apply Z.sqrt_nonneg | lia]).
  set (halvings := (_ + 1 + _)%Z). set (scale := (_ + 6)%Z). split; [lia |].
  assert (Hsmall : (2 * numerator <= denominator * 2 ^ halvings)%Z).
  { assert (2 ^ (bit_length (numerator / denominator) + 1) <= 2 ^ halvings)%Z as H
      by (apply Z.pow_le_mono_r; lia).
    rewrite Z.pow_add_r in H by lia. pose proof (Z.mul_succ_div_gt numerator denominator Hd). nia. }
  apply IZR_le in Hsmall, Hn. apply IZR_lt in Hd. rewrite !mult_IZR in Hsmall.
  fold (power halvings) in Hsmall. assert (Hpower : 0 < power halvings) by (apply power_pos; lia).
  set (y := IZR numerator / (IZR denominator * power halvings)).
  assert (Hy : 0 <= y <= / 2) by (split; [apply le_div_iff | apply div_le_iff]; nra).
  replace (- _) with (2 ^ Z.to_nat halvings * - y)
    by (rewrite <- power_of_nat, Z2Nat.id by lia; unfold y; field; lra).
  apply squarings_sound; [lia |]. rewrite exp_Ropp, <- (Rmult_1_l (/ _)).
  apply divide_sound; [lia | now apply exp_ge_1 | apply exp_pos | apply of_integer_sound; lia || lra |].
  apply enclose_reduced_exp_sound; auto; [lia | unfold y; field; lra].
Qed.

Lemma enclose_exp_minus_sound numerator denominator bits :
  (0 <= numerator)%Z -> (0 < denominator)%Z -> (0 <= bits)%Z ->
  encloses bits (enclose_exp_minus numerator denominator bits)
    (exp (- (IZR numerator / IZR denominator))).
Proof.
  intros Hn Hd Hbits. unfold enclose_exp_minus. destruct (Z.eqb_spec numerator 0) as [-> | _].
  { replace (- _) with 0 by lra. rewrite exp_0. apply of_integer_sound; auto. lra. }
  destruct (Z.leb_spec (bits * denominator) numerator) as [Hlarge%IZR_le | _].
  - rewrite mult_IZR in Hlarge. apply le_div_iff in Hlarge; [| now apply IZR_lt].
    set (x := IZR numerator / IZR denominator) in *.
    assert (H : power bits <= exp x).
    { rewrite <- (Z2Nat.id bits Hbits) in Hlarge |- *. rewrite <- INR_IZR_INZ in Hlarge.
      rewrite power_of_nat. apply Rle_trans with (exp 1 ^ Z.to_nat bits).
      - apply pow_incr. pose proof (exp_ineq1_le 1). lra.
      - rewrite exp_pow. apply exp_le. lra. }
    pose proof (power_pos _ Hbits). pose proof (exp_pos (- x)).
    assert (exp x * exp (- x) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
    unfold encloses. simpl. nra.
  - pose proof (enclose_with_guard_bits_sound _ _ _ Hn Hd Hbits) as H.
    destruct enclose_with_guard_bits as [x scale], H as (Hscale & Hlow & H).
    replace scale with (bits + (scale - bits))%Z in H by lia. rewrite power_add in H by lia.
    apply shifts_enclose; lia || lra.
Qed.
