from fractions import Fraction
from random import Random

import pytest
from flint import arb, ctx, fmpq

from dpcondorcet_reference.model.exp import enclose_exp_minus


def assert_tight_enclosure(x, bits):
    low, high = enclose_exp_minus(x.numerator, x.denominator, bits)
    with ctx.workprec(2 * bits + x.denominator.bit_length() + 64):
        expected = (-arb(fmpq(x.numerator, x.denominator))).exp() * 2**bits
        assert low <= expected <= high
    assert 0 <= low < high <= min(low + 2, 2**bits)


@pytest.mark.parametrize(
    ("x", "bits"), [(1690, 53), (Fraction(1, 2**33), 53), (1779, 64), (7663, 128), (8788, 256)]
)
def test_encloses_arguments_that_mpmath_interval_exp_misses(x, bits):
    assert_tight_enclosure(Fraction(x), bits)
    assert_tight_enclosure(Fraction(x), bits + int(2 * x))


def test_agrees_with_arb_at_every_scale():
    rng = Random(1)
    for _ in range(3000):
        bits = rng.choice((1, 2, 3, 8, 53, 200, 1000))
        x = Fraction(rng.randint(1, 10**6), 10**6) * rng.choice((bits, 1, Fraction(1, 2**bits)))
        assert_tight_enclosure(x, bits)


@pytest.mark.parametrize(
    "x", [Fraction(137, 34), Fraction(3**20_000 + 1, 3**20_000)], ids=["short", "long"]
)
def test_agrees_with_arb_at_maximum_precision(x):
    assert_tight_enclosure(x, 100_000)


def test_encloses_values_adjacent_to_a_grid_point():
    """An internal rounding fault is visible only where the final rounding is nearly exact."""
    rng = Random(2)
    for _ in range(4000):
        bits = rng.choice((2, 3, 4, 6, 10, 24, 64))
        with ctx.workprec(400):
            point = rng.choice((rng.randrange(1, 2**bits), 2**bits - 1))
            nearest = int((-(arb(point) / 2**bits).log() * 2**300).floor().unique_fmpz())
        for numerator in (nearest, nearest + 1):
            assert_tight_enclosure(Fraction(numerator, 2**300), bits)


def test_zero_argument_is_exact():
    assert enclose_exp_minus(0, 7, 10) == (1024, 1024)


def test_huge_argument_is_bounded_without_evaluation():
    assert enclose_exp_minus(10**400, 3, 64) == (0, 1)
