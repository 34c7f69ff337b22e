"""The intervals contain the true weights on every fast path, even where no cell would differ."""

from fractions import Fraction
from random import Random
from unittest.mock import Mock, patch

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from dpcondorcet.mechanisms import MECHANISMS, decay, pairwise
from dpcondorcet.mechanisms.decay import Decay, compute_cutoff_level
from dpcondorcet.sampling.weights import TIE_BITS, round_weight_intervals
from dpcondorcet_reference import compute_distribution
from support import build_reference_problem, convert_to_fraction, generate_margins


def compute_checked_weights(mechanism, margins, rate, resolution):
    """Checks the weights against the reference, at a precision too low to hide a rounding error."""
    definition, rate_ratio = MECHANISMS[mechanism], fmpq(*rate.as_integer_ratio())
    with ctx.workprec(53), patch.object(decay, "compute_working_precision", lambda *_: 64):
        balls = definition.compute_weight_intervals(np.array(margins), rate_ratio, resolution)[0]
    beta = rate * definition.beta_divisor
    expected = compute_distribution(
        build_reference_problem(margins, 1, mechanism=mechanism, beta=beta, precision=1), 400
    )
    with ctx.workprec(500):
        largest_ball = max(balls, key=arb.mid)
        largest_bounds = expected[[ball is largest_ball for ball in balls].index(True)]
        for ball, (low, high) in zip(balls, expected, strict=True):
            ratio = ball / largest_ball
            assert convert_to_fraction(ratio.lower()) <= high / largest_bounds.low
            assert low / largest_bounds.high <= convert_to_fraction(ratio.upper())
    return balls


def count_omitted(balls):
    return sum(ball.mid() == 0 for ball in balls)


@pytest.mark.parametrize("mechanism", ["exp", "lap", "rr", "maximin"])
@pytest.mark.parametrize("m", [2, 3, 6, 60])
def test_intervals_contain_the_weights(mechanism, m):
    rng, omitted_count = Random(m), 0
    for _ in range(4 if m == 60 else 120):
        largest = rng.choice((1, 3, 40)) if m == 60 else rng.choice((3, 40, 2**30, 2**70))
        rate = Fraction(rng.randint(1, 400), rng.choice((10, 100)) * (1 if m == 60 else largest))
        margins = generate_margins(rng, m, largest)
        omitted_count += count_omitted(
            compute_checked_weights(mechanism, margins, rate, rng.randint(-6, 3))
        )
    assert omitted_count or m == 60


@pytest.mark.parametrize("mechanism", ["exp", "lap", "rr"])
@pytest.mark.parametrize("rate", [Fraction(1, 10**9), Fraction(1, 50), Fraction(3)])
def test_sums_of_logarithms_contain_the_weights(mechanism, rate, monkeypatch):
    monkeypatch.setattr(pairwise, "_MULTIPLICATIONS_PER_LOG", 0)
    rng = Random(1)
    for m in (2, 3, 5, 30):
        balls = compute_checked_weights(mechanism, generate_margins(rng, m, 9), rate, 200)
        assert max(balls, key=arb.mid).rel_accuracy_bits() > 40


def test_logarithms_propagate_their_rounding_error():
    with ctx.workprec(30):
        (product,) = pairwise.multiply_by_logarithms(
            [arb(1) + 2**-29], np.zeros((1, 999), dtype=int), 30
        )
        assert product.rad() > 999 * 2**-30


def test_sum_rows_propagates_carries():
    numbers, index = [0, 2**96 - 1, 2**64, 12345], np.array([[1, 1, 1], [0, 2, 3], [0, 0, 0]])
    assert pairwise.sum_rows(numbers, index) == [3 * (2**96 - 1), 2**64 + 12345, 0]


def test_splitting_rows_preserves_the_weights(monkeypatch):
    monkeypatch.setattr(pairwise, "_MAX_FACTOR_BITS", 1)
    compute_checked_weights("exp", generate_margins(Random(1), 7, 99), Fraction(1, 50), 80)


def test_cutoff_level_is_where_the_decay_falls_below_the_bound():
    with ctx.workprec(64):
        rate = fmpq(1, 1000)
        (first_below,) = Decay(rate, 64).compute_values([compute_cutoff_level(rate, 100) + 1])
        assert arb(2) ** -102 < first_below < arb(2) ** -100


def test_cutoff_accounts_for_the_factors():
    """Many tied candidates have the least loss, but another has the largest weight."""
    m = 40
    margins = np.zeros((m, m), dtype=int)
    margins[0, 2:], margins[1, 0], margins[2:, 1] = 5, 29, 29
    balls = compute_checked_weights("lap", (margins - margins.T).tolist(), Fraction(1), -13)
    assert balls[0] > balls[2]


def test_logarithms_propagate_the_radius_of_their_divisor():
    for radius in (2**-30, 2**-27):
        with ctx.workprec(30):
            divisor = arb(1 + 2**-20, radius)
            (product,) = pairwise.multiply_by_logarithms(
                [divisor], np.zeros((1, 999), dtype=int), 30
            )
        with ctx.workprec(200):
            assert all(product.contains(end**999) for end in (divisor.lower(), divisor.upper()))


def test_logarithm_rounded_down_by_almost_a_unit_is_contained():
    divisor = arb(1 + 2**-29)
    with ctx.workprec(30):
        (product,) = pairwise.multiply_by_logarithms([divisor], np.zeros((1, 1), dtype=int), 30)
    with ctx.workprec(100):
        assert product.contains(divisor)


def test_sum_rows_handles_any_bit_length():
    for bits in (*range(70), 5000):
        assert pairwise.sum_rows([2**bits - 1], np.zeros((1, 3), dtype=int)) == [3 * (2**bits - 1)]


def test_both_multiplication_methods_give_the_same_scale(monkeypatch):
    """The halves of a split matrix may use different methods, so no common factor would cancel."""
    for cost in (0, 10**9):
        monkeypatch.setattr(pairwise, "_MULTIPLICATIONS_PER_LOG", cost)
        with ctx.workprec(64):
            ties, unit_decay = np.zeros((1, 3), dtype=int), Decay(fmpq(1), 64)
            (product,) = pairwise.compute_row_divisors(MECHANISMS["exp"].factors, ties, unit_decay)
            assert product.contains(8)


def test_omitted_weight_is_bounded_relative_to_the_other_weights():
    margins = [[0] * 40 + [1] for _ in range(40)] + [[-1] * 40 + [0]]
    balls = compute_checked_weights("lap", margins, Fraction(9), 5)
    assert count_omitted(balls) == 1
    assert balls[-1].rad() < balls[0] * 41 / 2**20


def compute_rounded_both_ways(mechanism, m, rate):
    """The fused integer weights, the canonical ones, and whether the former used the latter."""
    margins, resolution = np.array(generate_margins(Random(m), m, 30)), pairwise._MIN_FUSED_BITS
    with ctx.workprec(53):
        fused = MECHANISMS[mechanism].compute_weight_intervals(margins, rate, resolution)
        canonical = fused.compute_canonical()
        for weight, other in zip(fused.intervals, canonical.intervals, strict=True):
            assert weight.overlaps(other)
            assert other.rel_accuracy_bits() > resolution + TIE_BITS + 2
        compute_canonical = Mock(return_value=canonical)
        rounded, expected = (
            round_weight_intervals(weights, resolution - 20, resolution)
            for weights in (fused._replace(compute_canonical=compute_canonical), canonical)
        )
    return rounded, expected, compute_canonical.called


@pytest.mark.parametrize("mechanism", ["exp", "lap"])
@pytest.mark.parametrize("rate", [fmpq(1, 10**1000), fmpq(1, 997), fmpq(2)])
def test_fused_weights_round_to_the_canonical_integers(mechanism, rate):
    rounded, expected, used_canonical = compute_rounded_both_ways(mechanism, 61, rate)
    assert rounded == expected
    assert not used_canonical


@pytest.mark.parametrize("rate_bits", [4120, 9000])
def test_fused_weights_next_to_an_integer_use_the_canonical_evaluation(rate_bits):
    """Each of 64 scaled weights is close to a power of two, or indistinguishable from it."""
    rounded, expected, used_canonical = compute_rounded_both_ways("exp", 64, fmpq(1, 2**rate_bits))
    assert rounded == expected
    assert used_canonical


@pytest.mark.parametrize("mechanism", ["exp", "lap"])
def test_fused_intervals_contain_the_weights(mechanism, monkeypatch):
    monkeypatch.setattr(pairwise, "_MIN_FUSED_BITS", 0)
    monkeypatch.setattr(pairwise, "compute_working_precision", lambda *_: 64)
    monkeypatch.setattr(pairwise, "compute_exponential_weights", Mock(side_effect=AssertionError))
    compute_checked_weights(mechanism, generate_margins(Random(1), 60, 30), Fraction(1, 50), 40)
