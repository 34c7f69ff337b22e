from fractions import Fraction
from functools import partial
from itertools import pairwise
from random import Random

import pytest
from flint import arb, ctx

from dpcondorcet_reference import (
    Bounds,
    Table,
    check_precision,
    compute_distribution,
    compute_floor_deviation,
    compute_floor_terms,
    compute_total_variation,
    is_at_most,
    is_ratio_within,
    iter_precisions,
    parse_problem,
)
from support import build_problem, convert_to_fraction


def build_bounds(*sixteenths):
    return [Bounds(Fraction(low, 16), Fraction(high, 16)) for low, high in sixteenths]


def test_total_variation_bounds():
    distance = compute_total_variation(Table(4, [10, 2, 4]), build_bounds((5, 7), (4, 7), (3, 6)))
    assert distance == (Fraction(3 + 2 + 0, 32), Fraction(5 + 5 + 2, 32))


def test_comparison_has_three_results():
    value = Bounds(Fraction(1), Fraction(2))
    assert [is_at_most(value, limit) for limit in (Fraction(1, 2), 1, 2)] == [False, None, True]


def test_precision_doubles_up_to_the_cap():
    assert list(iter_precisions(3000)) == [3000, 6000, 12_000, 16_384]
    assert list(iter_precisions(5000)) == [5000, 10_000, 20_000]


@pytest.mark.parametrize(("offset", "expected"), [(-1, True), (0, None), (1, False)])
def test_precision_increases_until_a_near_tie_is_decided(offset, expected):
    cycle = parse_problem(build_problem({"ABCD": 1, "BCDA": 1, "CDAB": 1, "DABC": 1}))
    quarter, shift = 2**998, 2**990 + offset
    table = Table(1000, [quarter + shift, quarter - shift, quarter, quarter])
    assert check_precision(10, table, partial(compute_distribution, cycle))[0] is expected


@pytest.mark.parametrize("epsilon", [Fraction(1, 10**30), Fraction(1), Fraction(50)])
@pytest.mark.parametrize("bits", [120, 1000])
def test_ratio_is_compared_with_exp_epsilon_exactly(epsilon, bits):
    with ctx.workprec(3000):
        limit = (arb(epsilon.numerator) / epsilon.denominator).exp()
        below = convert_to_fraction((limit * 2**bits).floor())
    assert is_ratio_within(below, Fraction(2**bits), epsilon) is True
    assert is_ratio_within(below + 1, Fraction(2**bits), epsilon) is False


def test_only_zero_is_within_a_factor_of_zero():
    zero, huge = Fraction(0), Fraction(10**400)
    assert is_ratio_within(zero, zero, huge) is True
    assert is_ratio_within(Fraction(1), zero, huge) is False
    assert is_ratio_within(Fraction(2**9000), Fraction(1), huge) is True


def test_floor_terms_and_deviation():
    assert compute_floor_terms(3, 4, Fraction(1)) == (Fraction(1, 16), Fraction(1, 192))
    p, half = build_bounds((14, 16), (0, 2)), Fraction(1, 2)  # p̂ is 11–12 and 4–5 sixteenths
    for cells, expected in (([15, 4], (3, 4)), ([12, 1], (3, 4)), ([12, 4], (0, 1))):
        assert [compute_floor_deviation(Table(4, cells), p, half)] == build_bounds(expected)


def test_precision_cap_is_tried_once():
    assert list(iter_precisions(4096)) == [4096, 8192, 16_384]


def test_ratio_is_undecided_at_the_precision_cap():
    """e^-ε is within 2^-19,999 of 1/2, and the cap is 16,384 bits."""
    with ctx.workprec(20_100):
        below = convert_to_fraction((arb(2).log() * 2**20_000).floor()) / 2**20_000
    assert is_ratio_within(Fraction(2), Fraction(1), below) is None


def test_grouped_table_equals_its_expansion():
    rng = Random(1)
    for _ in range(200):
        sizes = [rng.randint(1, 9) for _ in range(rng.randint(1, 4))]
        boundaries = [0, *sorted(rng.choices(range(33), k=len(sizes) - 1)), 32]
        grouped = Table(5, [high - low for low, high in pairwise(boundaries)], sizes)
        ends = [
            sorted(Fraction(rng.randint(0, 9), rng.randint(50, 70)) for _ in "ab") for _ in sizes
        ]
        p = [Bounds(*pair) for pair in ends]
        locations = [(group, j) for group, size in enumerate(sizes) for j in range(size)]
        cells = [
            grouped.cells[group] * (j + 1) // sizes[group]
            - grouped.cells[group] * j // sizes[group]
            for group, j in locations
        ]
        expected_locations = [
            location for location, cell in zip(locations, cells, strict=True) for _ in range(cell)
        ]
        assert list(map(grouped.locate_word, range(32))) == expected_locations

        def compute_gaps(gamma, cells=cells, locations=locations, p=p):
            """The least and greatest |q − p̂| of each outcome, in Fractions."""
            gaps = []
            for cell, (group, _) in zip(cells, locations, strict=True):
                low, high = (
                    (1 - gamma) * end + gamma / len(cells) - Fraction(cell, 32) for end in p[group]
                )
                gaps.append((max(low, -high, 0), max(-low, high)))
            return zip(*gaps, strict=True)

        distance = tuple(Fraction(sum(gaps), 2) for gaps in compute_gaps(Fraction(0)))
        assert compute_total_variation(grouped, p) == distance
        gamma = Fraction(3, 7)
        assert compute_floor_deviation(grouped, p, gamma) == tuple(map(max, compute_gaps(gamma)))


@pytest.mark.parametrize("word", [-1, 8])
def test_word_outside_the_table_is_an_error(word):
    with pytest.raises(ValueError, match="word must be"):
        Table(3, [5, 3]).locate_word(word)
