import json
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from flint import arb, ctx, fmpz

import dpcondorcet as dpc
from dpcondorcet.mechanisms import MECHANISMS
from dpcondorcet.sampling.precision import PrecisionError
from dpcondorcet.sampling.table import quantize_cdf
from dpcondorcet.sampling.weights import WeightIntervals, round_weight_intervals
from dpcondorcet_reference import parse_problem
from impl.released_cases import RELEASED_MECHANISMS, compute_digests
from support import build_problem, build_reference_problem, generate_margins, is_within


def round_weights(intervals, bits, resolution):
    return round_weight_intervals(WeightIntervals(intervals), bits, resolution)


def assert_meets_the_theorem(margins, total, **parameters):
    law = dpc.law(dpc.Tally(range(len(margins)), margins, total), **parameters)
    assert law.bits == parameters["precision"] + (len(margins) - 1).bit_length() + 2
    assert sum(law.cells) == 2**law.bits
    assert min(law.cells) >= 0
    assert is_within(
        law, build_reference_problem(margins, total, **parameters), parameters["precision"] + 2
    )


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_random_margins_meet_the_theorem(mechanism):
    rng = Random(mechanism)
    for _ in range(120):
        m, total = rng.choice((2, 3, 4, 5, 8, 17)), rng.choice((1, 5, 10**4, 2**50, 2**63, 10**40))
        beta = Fraction(rng.randint(1, 99), 7) * Fraction(2) ** rng.randint(-8, 10)
        parameters = {
            "mechanism": mechanism,
            "beta": beta,
            "precision": rng.choice((1, 9, 64, 700)),
        }
        assert_meets_the_theorem(generate_margins(rng, m, total), total, **parameters)


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize(
    "beta", [10**400, Fraction(1, 3**10_000), 2**999_999], ids=["huge", "tiny", "at the limit"]
)
@pytest.mark.parametrize("margins", [[[0, 1], [-1, 0]], [[0, 1, -1], [-1, 0, 1], [1, -1, 0]]])
def test_extreme_beta_meets_the_theorem(mechanism, beta, margins):
    assert_meets_the_theorem(margins, 3, mechanism=mechanism, beta=beta, precision=128)


def test_max_precision_meets_the_theorem():
    assert_meets_the_theorem([[0, 1], [-1, 0]], 3, mechanism="exp", beta=7, precision=100_000)


def test_exact_ties_and_empty_cells():
    assert dpc.law(dpc.tally([["A", "B"], ["B", "A"]]), beta="1e400", precision=1).cells == [8, 8]
    assert dpc.law(dpc.tally([["A", "B"]]), beta="1e400", precision=1).cells == [16, 0]


def test_arguments_override_the_parameters_of_a_problem_file():
    document = build_problem({"ABC": "2/3", "CAB": "1/3"}, "lap", 20, beta="7/2")
    tally = dpc.tally(document)
    assert is_within(dpc.law(tally), parse_problem(document), 21)
    other = {**document, "mechanism": "rr", "beta": "2", "precision": 90}
    law = dpc.law(tally, mechanism="RR", beta=2, precision=90)
    assert is_within(law, parse_problem(other), 91)


def test_boundaries_are_rounded_down():
    assert quantize_cdf(list(map(fmpz, (1, 0, 1, 1))), 3) == [2, 0, 3, 3]


def test_rounding_rejects_too_large_a_radius():
    with ctx.workprec(100):
        assert round_weights([arb(3), arb(1, 2**-12)], 6, 12) in ([3071, 1023], [3072, 1024])
        for intervals, bits in (
            ([arb(3), arb(1, 2**-9)], 6),  # a radius of two units
            ([arb(3), arb(1)], 10),  # too few units for so many bits
            ([arb(3), arb(-1)], 6),
        ):
            with pytest.raises(PrecisionError):
                round_weights(intervals, bits, 12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one"),
        ({"beta": 1, "epsilon": 1}, "exactly one"),
        ({"beta": 0}, "beta is 0"),
        ({"epsilon": -1}, "epsilon is -1"),
        ({"beta": 1, "precision": 0}, "precision"),
        ({"beta": 1, "precision": 2.5}, "precision"),
        ({"beta": 1, "precision": 100_001}, "limit of 100,000"),
        ({"beta": 1, "mechanism": "borda"}, "one of exp, lap, .*; got .borda."),
    ],
)
def test_invalid_arguments_are_named(arguments, message):
    with pytest.raises(dpc.InputError, match=message):
        dpc.law(dpc.tally([["A", "B"]]), **arguments)


def test_rankings_must_be_tallied_first():
    with pytest.raises(dpc.InputError, match="not a Tally"):
        dpc.draw([["A", "B"]], beta=1)


def test_parameters_repr():
    tally = dpc.tally([["A", "B"]], candidates=["A", "B"])
    assert repr(dpc.law(tally, beta=3).parameters) == "exp, beta 3, precision 128"
    assert (
        repr(dpc.law(tally, epsilon=2, precision=9).parameters)
        == "permute-and-flip, epsilon 2, precision 9"
    )


def test_radius_check_is_tight():
    with ctx.workprec(100):
        # (m + 1) · 2^(bits+1) is exactly the sum of the integer weights.
        assert round_weights([arb(2), arb(1), arb(1)], 9, 12) == [2048, 1024, 1024]
        with pytest.raises(PrecisionError, match=r"^the weights' error radius is too large"):
            round_weights([arb(3), arb(1, 1.01 * 2**-10)], 6, 12)


@pytest.mark.parametrize(("m", "total"), [(2, 2**24 - 1), (70, 2**34)])
def test_guard_bits_cover_long_chains_of_high_powers(m, total):
    margins = generate_margins(Random(m), m, total)
    assert_meets_the_theorem(margins, total, mechanism="exp", beta=Fraction(1, 3), precision=8)


def test_guard_bits_grow_with_the_number_of_candidates():
    tally = dpc.Tally(range(200), generate_margins(Random(200), 200, 2**37), 2**37)
    assert sum(dpc.law(tally, beta="1/3", precision=8).cells) == 2**18


@pytest.mark.parametrize("mechanism", RELEASED_MECHANISMS)
def test_cells_and_seeded_draws_equal_those_of_the_first_release(mechanism):
    expected = json.loads(Path(__file__).with_name("released_cells.json").read_text())
    assert compute_digests(mechanism).split() == expected[mechanism].split()
