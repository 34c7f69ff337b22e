(** Sums, products, extrema and normalisation over lists. *)

From Coq Require Export Lra Lia Psatz.
From DPCondorcet Require Export Definitions.

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof. intros [H | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma exp_ge_1 x : 0 <= x -> 1 <= exp x.
Proof. rewrite <- exp_0. apply exp_le. Qed.

Lemma exp_le_1 x : x <= 0 -> exp x <= 1.
Proof. rewrite <- exp_0. apply exp_le. Qed.

Lemma exp_shift_le x y c : x <= c + y -> exp x <= exp c * exp y.
Proof. rewrite <- exp_plus. apply exp_le. Qed.

Lemma exp_pow x n : exp x ^ n = exp (INR n * x).
Proof.
  induction n; [simpl; now rewrite Rmult_0_l, exp_0 |].
  rewrite S_INR. simpl. rewrite IHn, <- exp_plus. f_equal. ring.
Qed.

Lemma pow2_pos n : 0 < 2 ^ n.
Proof. apply pow_lt. lra. Qed.

Lemma abs_le_iff x y : Rabs x <= y <-> - y <= x <= y.
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.

Lemma div_le_iff x y z : 0 < z -> x / z <= y <-> x <= y * z.
Proof. intros H. replace x with (x / z * z) at 2 by (field; lra). split; nra. Qed.

Lemma le_div_iff x y z : 0 < z -> x <= y / z <-> x * z <= y.
Proof. intros H. replace y with (y / z * z) at 2 by (field; lra). split; nra. Qed.

Lemma div_le_div a b c d : 0 < b -> 0 < d -> a * d <= c * b -> a / b <= c / d.
Proof.
  intros Hb Hd H. apply le_div_iff; auto.
  replace (a / b * d) with (a * d / b) by (field; lra). now apply div_le_iff.
Qed.

Lemma min_IZR x y : IZR (Z.min x y) = Rmin (IZR x) (IZR y).
Proof.
  unfold Rmin. destruct (Z.min_spec x y) as [[H%IZR_lt ->] | [H%IZR_le ->]]; destruct Rle_dec; lra.
Qed.

Lemma max_IZR x y : IZR (Z.max x y) = Rmax (IZR x) (IZR y).
Proof.
  unfold Rmax. destruct (Z.max_spec x y) as [[H%IZR_lt ->] | [H%IZR_le ->]]; destruct Rle_dec; lra.
Qed.

Section Lists.
  Context {A : Type}.
  Implicit Types (l : list A) (f g : A -> R).

  Lemma size_cons a l : size (a :: l) = size l + 1.
  Proof. apply S_INR. Qed.

  Lemma size_ge_1 l a : In a l -> 1 <= size l.
  Proof. destruct l; [easy |]. rewrite size_cons. pose proof (pos_INR (length l)). unfold size. lra. Qed.

  Lemma sum_app l l' f : sum (l ++ l') f = sum l f + sum l' f.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_le l f g : (forall a, In a l -> f a <= g a) -> sum l f <= sum l g.
  Proof. induction l; simpl; intros H; [lra | apply Rplus_le_compat; auto]. Qed.

  Lemma sum_lt l f g a : In a l -> (forall a, In a l -> f a < g a) -> sum l f < sum l g.
  Proof.
    destruct l; [easy |]. simpl. intros _ H.
    apply Rplus_lt_le_compat; auto. apply sum_le. left. auto.
  Qed.

  Lemma sum_ext l f g : (forall a, In a l -> f a = g a) -> sum l f = sum l g.
  Proof. induction l; simpl; intros H; f_equal; auto. Qed.

  Lemma sum_plus l f g : sum l (fun a => f a + g a) = sum l f + sum l g.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_minus l f g : sum l (fun a => f a - g a) = sum l f - sum l g.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_scale l c f : sum l (fun a => c * f a) = c * sum l f.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_div l c f : sum l (fun a => f a / c) = sum l f / c.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_const l c : sum l (fun _ => c) = size l * c.
  Proof. induction l; [unfold size | rewrite size_cons]; simpl; lra. Qed.

  Lemma sum_nonneg l f : (forall a, In a l -> 0 <= f a) -> 0 <= sum l f.
  Proof. intros H. apply sum_le in H. rewrite sum_const in H. lra. Qed.

  Lemma term_le_sum l f a : (forall a, In a l -> 0 <= f a) -> In a l -> f a <= sum l f.
  Proof.
    induction l as [| b l IH]; [easy |]. simpl. intros H Ha.
    assert (0 <= f b) by auto. assert (0 <= sum l f) by (apply sum_nonneg; auto).
    destruct Ha as [-> | Ha]; [lra |]. assert (f a <= sum l f) by auto. lra.
  Qed.

  Lemma sum_pos l f a : In a l -> (forall a, In a l -> 0 < f a) -> 0 < sum l f.
  Proof. intros Ha H. apply (sum_lt _ _ _ _ Ha) in H. rewrite sum_const in H. lra. Qed.

  Lemma abs_sum_le l f : Rabs (sum l f) <= sum l (fun a => Rabs (f a)).
  Proof.
    induction l; simpl; [rewrite Rabs_R0; lra |]. pose proof (Rabs_triang (f a) (sum l f)). lra.
  Qed.

  Lemma product_ext l f g : (forall a, In a l -> f a = g a) -> product l f = product l g.
  Proof. induction l; simpl; intros H; f_equal; auto. Qed.

  Lemma product_pos l f : (forall a, In a l -> 0 < f a) -> 0 < product l f.
  Proof. induction l; simpl; intros H; [lra | apply Rmult_lt_0_compat; auto]. Qed.

  Lemma product_nonneg l f : (forall a, In a l -> 0 <= f a) -> 0 <= product l f.
  Proof. induction l; simpl; intros H; [lra | apply Rmult_le_pos; auto]. Qed.

  Lemma product_le l f g : (forall a, In a l -> 0 <= f a <= g a) -> product l f <= product l g.
  Proof.
    induction l; simpl; intros H; [lra |].
    apply Rmult_le_compat; auto; try apply product_nonneg; intros; apply H; auto.
  Qed.

  Lemma product_scale l c f : product l (fun a => c * f a) = c ^ length l * product l f.
  Proof. induction l; simpl; [| rewrite IHl]; ring. Qed.

  Lemma product_middle l a l' f : product (l ++ a :: l') f = f a * product (l ++ l') f.
  Proof. induction l; simpl; [| rewrite IHl]; ring. Qed.

  Lemma normalize_is_distribution l f :
    (forall a, In a l -> 0 <= f a) -> 0 < sum l f -> is_distribution l (normalize l f).
  Proof.
    intros H Hsum. unfold normalize. split; [| rewrite sum_div; field; lra].
    intros a Ha. apply le_div_iff; auto. rewrite Rmult_0_l. auto.
  Qed.

  Lemma normalize_positive_weights l f a :
    In a l -> (forall a, 0 < f a) -> is_distribution l (normalize l f).
  Proof. intros Ha H. apply normalize_is_distribution; [left | eapply sum_pos]; eauto. Qed.

  Lemma normalize_scale l c f g a :
    0 < c -> (forall a, f a = c * g a) -> normalize l f a = normalize l g a.
  Proof.
    intros Hc H. unfold normalize. rewrite (sum_ext l f (fun a => c * g a)), sum_scale, H by auto.
    unfold Rdiv. rewrite Rinv_mult. generalize (/ sum l g). intros. field. lra.
  Qed.

  Lemma distribution_is_inhabited l f : is_distribution l f -> exists a, In a l.
  Proof. destruct l as [| a l]; simpl; [intros [_ H]; simpl in H; lra | eauto]. Qed.
End Lists.

Lemma minimum_spec l : l <> [] -> In (minimum l) l /\ forall x, In x l -> minimum l <= x.
Proof.
  assert (H : forall d, In (fold_right Rmin d l) (d :: l) /\
                        forall x, In x l -> fold_right Rmin d l <= x).
  { intros d. induction l as [| y l [IH1 IH2]]; simpl in *; [tauto |]. split.
    - apply Rmin_case; tauto.
    - intros x [-> | Hx]; [apply Rmin_l | eapply Rle_trans; [apply Rmin_r | auto]]. }
  intros Hl. destruct (H (hd 0 l)) as [[E | Hin] Hle]; split; auto.
  unfold minimum. rewrite <- E. destruct l; simpl; tauto.
Qed.

Lemma maximum_spec l : l <> [] -> In (maximum l) l /\ forall x, In x l -> x <= maximum l.
Proof.
  assert (H : forall d, In (fold_right Rmax d l) (d :: l) /\
                        forall x, In x l -> x <= fold_right Rmax d l).
  { intros d. induction l as [| y l [IH1 IH2]]; simpl in *; [tauto |]. split.
    - apply Rmax_case; tauto.
    - intros x [-> | Hx]; [apply Rmax_l | eapply Rle_trans; [| apply Rmax_r]; auto]. }
  intros Hl. destruct (H (hd 0 l)) as [[E | Hin] Hle]; split; auto.
  unfold maximum. rewrite <- E. destruct l; simpl; tauto.
Qed.

Lemma minimum_sensitivity {A} (l : list A) f g d :
  0 <= d -> (forall a, In a l -> Rabs (f a - g a) <= d) ->
  Rabs (minimum (map f l) - minimum (map g l)) <= d.
Proof.
  intros Hd H. destruct l as [| b l]; [apply abs_le_iff; cbn; lra |].
  destruct (minimum_spec (map f (b :: l))) as [Hf Hf_le]; [easy |].
  destruct (minimum_spec (map g (b :: l))) as [Hg Hg_le]; [easy |].
  apply in_map_iff in Hf as (x & Ex & Hx), Hg as (y & Ey & Hy).
  pose proof (Hf_le _ (in_map f _ _ Hy)). pose proof (Hg_le _ (in_map g _ _ Hx)).
  apply H, abs_le_iff in Hx, Hy. apply abs_le_iff. lra.
Qed.

Lemma in_candidates m a : In a (candidates m) <-> (a < m)%nat.
Proof. unfold candidates. rewrite in_seq. lia. Qed.

Lemma in_rivals m a b : In b (rivals m a) <-> (b < m /\ b <> a)%nat.
Proof. unfold rivals. now rewrite filter_In, in_candidates, Bool.negb_true_iff, Nat.eqb_neq. Qed.

Lemma candidates_succ m : candidates (S m) = candidates m ++ [m].
Proof. apply seq_S. Qed.

Lemma size_candidates m : size (candidates m) = INR m.
Proof. unfold size, candidates. now rewrite seq_length. Qed.

Lemma rivals_succ m a : rivals (S m) a = rivals m a ++ if (m =? a)%nat then [] else [m].
Proof. unfold rivals. rewrite candidates_succ, filter_app. simpl. now destruct (m =? a)%nat. Qed.

Lemma rivals_of_outsider m a : (m <= a)%nat -> rivals m a = candidates m.
Proof.
  induction m; intros H; [easy |]. rewrite rivals_succ, candidates_succ, IHm by lia.
  destruct (Nat.eqb_spec m a); [lia | easy].
Qed.

Lemma length_rivals m a : (a < m)%nat -> S (length (rivals m a)) = m.
Proof.
  induction m; intros H; [lia |]. rewrite rivals_succ, app_length.
  destruct (Nat.eqb_spec m a); simpl; [| lia].
  rewrite rivals_of_outsider by lia. unfold candidates. rewrite seq_length. lia.
Qed.
