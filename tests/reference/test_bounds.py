from fractions import Fraction
from random import Random

from flint import arb, ctx, fmpq

from dpcondorcet_reference import Bounds, ceil_log2, make_dyadic, round_outward
from dpcondorcet_reference.model.intervals import IntervalArithmetic
from support import convert_to_fraction


def test_ceil_log2():
    values = (1, 2, 3, 4, 5, Fraction(1, 4), Fraction(1, 3), Fraction(7, 3), Fraction(5, 3))
    assert list(map(ceil_log2, values)) == [0, 1, 2, 2, 3, -2, -1, 2, 1]


def test_dyadic_fraction_is_in_lowest_terms():
    for numerator in range(-40, 41):
        for bits in range(5):
            expected = Fraction(numerator, 2**bits).as_integer_ratio()
            assert make_dyadic(numerator, bits).as_integer_ratio() == expected


def test_rounding_is_outward_and_keeps_exact_values():
    assert round_outward(Bounds(Fraction(1, 3), Fraction(1, 3)), 4) == (5, 6)
    assert round_outward(Bounds(Fraction(-1, 3), Fraction(1, 2)), 4) == (-6, 8)
    arithmetic = IntervalArithmetic(64)
    assert arithmetic.to_fixed(arithmetic.one / 3, 4) == (5, 6)
    assert arithmetic.to_fixed(arithmetic.from_fixed(-3, 5, 4), 4) == (-3, 5)


def test_decays_enclose_arb_for_small_and_large_gaps():
    rng, arithmetic = Random(1), IntervalArithmetic(96)
    for _ in range(200):
        largest = rng.choice((5, 2**32, 2**34, 2**200))
        multiples = [rng.randint(0, largest) for _ in range(6)]
        unit = Fraction(rng.randint(1, 400), 3 * largest)
        decays = arithmetic.enclose_decays(unit, multiples)
        with ctx.workprec(1000):
            for k in multiples:
                expected = (-arb(fmpq(*unit.as_integer_ratio()) * k)).exp() * 2**400
                low, high = map(int, arithmetic.to_fixed(decays[k], 400))
                assert low <= convert_to_fraction(expected.lower())
                assert convert_to_fraction(expected.upper()) <= high <= low + 2 ** (400 - 56)
