"""Each fixed-point loop rounds outward. Guard bits would hide a fault from end-to-end tests."""

from fractions import Fraction
from random import Random

import pytest
from flint import ctx

from dpcondorcet_reference import get_mechanism
from dpcondorcet_reference.model.intervals import IntervalArithmetic
from dpcondorcet_reference.model.mechanisms.lap import Lap
from dpcondorcet_reference.model.scores import _Rounding
from support import compute_arb_distribution


@pytest.mark.parametrize("bits", range(1, 12))
def test_convolution_and_reciprocal_enclose_the_exact_values(bits):
    rng, one = Random(bits), 1 << bits
    down, up = _Rounding(bits, rounds_up=False), _Rounding(bits, rounds_up=True)
    for n in range(1, 20):
        assert down.compute_reciprocal(n) * n <= one <= up.compute_reciprocal(n) * n
        left, right = (rng.choices([0, 1, one - 1, one - 1], k=k) for k in (n, rng.randint(1, 20)))
        exact = [0] * (len(left) + len(right) - 1)
        for i, x in enumerate(left):
            for j, y in enumerate(right):
                exact[i + j] += x * y
        assert down.convolve_coefficients(left, right) == [term // one for term in exact]
        assert up.convolve_coefficients(left, right) == [term // one + 1 for term in exact]


def build_margins(first_row):
    """Candidate 0 has these margins, and every other contest is tied."""
    return [[0, *first_row], *([-margin] + [0] * len(first_row) for margin in first_row)]


def enclose_first_probability(mechanism, margins, unit, precision):
    arithmetic = IntervalArithmetic(precision)
    interval = mechanism.enclose_distribution(margins, unit, arithmetic, lambda done: None)[0]
    return [Fraction(int(end), 2**1000) for end in arithmetic.to_fixed(interval, 1000)]


def test_product_of_exact_factors_is_rounded_outward():
    class ExactFactors(Lap):
        def get_loss(self, margin):
            return 0

        def compute_factor(self, u):
            return (u.ctx.mpf(512) if u == 1 else u.ctx.mpf(513)) / 1024

    margins = build_margins(range(1, 201))
    low, high = enclose_first_probability(ExactFactors(), margins, Fraction(1), 64)
    weight = Fraction(513, 512) ** 200
    assert low <= weight / (weight + 200) <= high


def test_negligible_decay_is_multiplied_by_the_largest_product():
    """Candidate 0 has the decay e^-170, below the cutoff of 2^-164, and a product near 2^98."""
    margins = build_margins([-170] + [10] * 98)
    low, high = enclose_first_probability(get_mechanism("lap"), margins, Fraction(1), 64)
    with ctx.workprec(1000):
        expected = float(compute_arb_distribution("lap", margins, 1, Fraction(1))[0])
    assert low == 0 < expected <= high
