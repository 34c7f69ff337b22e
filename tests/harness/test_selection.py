"""The selection target, table recovery by bisection, and measurement."""

import random
from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate

import pytest

from dpcondorcet_harness.checks import CheckContext
from dpcondorcet_harness.faults import FAULTS, HONEST
from dpcondorcet_harness.faults.base import BaseSampler
from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.gate.measurement import compute_excess, measure_subject
from dpcondorcet_harness.records.outcomes import UndecidedError, Verdict, ViolationError
from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.subjects import Subject
from dpcondorcet_harness.subjects.production import ProductionSelection
from dpcondorcet_harness.targets import get_target
from support import build_problem


def recover_table(select_winner, word_bits, document):
    class DrawOnly:
        bits = word_bits

        def draw(self, problem, words):
            return list(map(select_winner, words))

    problem, subject = parse_problem(document), Subject(DrawOnly)
    subject.start()
    context = CheckContext(subject, get_target(problem), alpha=0, draws=1)
    return context.get_table(problem), context.findings


@pytest.mark.parametrize("bits", [1, 2, 7, 53, 300])
@pytest.mark.parametrize("seed", range(4))
def test_bisection_recovers_any_monotone_table(bits, seed):
    rng = random.Random(seed)
    cuts = [0, 1, 2**bits - 1, 2**bits, *(rng.getrandbits(bits) for _ in range(4))]
    boundaries = [*sorted(rng.choices(cuts, k=4)), 2**bits]
    document = build_problem({"ABCDE": 1})
    table, findings = recover_table(lambda word: bisect_right(boundaries, word), bits, document)
    assert list(accumulate(table.cells)) == boundaries
    assert 0.01 < findings.assumptions["monotone draw"].ratio < 0.02


def test_bisection_follows_the_word_order_of_seats():
    document = {**build_problem({"DBCA": 1}, "maximin"), "seats": 2}
    sampler = BaseSampler()
    bits, cells = sampler.law(document)
    table, _ = recover_table(lambda word: sampler.draw(document, [word])[0], bits, document)
    assert table.cells == cells


@pytest.mark.parametrize(
    "select_winner",
    [
        lambda word: word % 2,
        lambda word: int(word < 2**52),
        lambda word: int(word >> 48 in (3, 31)),
    ],
)
def test_draw_that_is_not_monotone_gets_no_exact_verdict(select_winner):
    with pytest.raises(UndecidedError, match="not a non-decreasing function"):
        recover_table(select_winner, 53, build_problem({"AB": 1}))


def test_winner_out_of_range_is_a_violation():
    with pytest.raises(ViolationError, match="index 2 for 2 outcomes"):
        recover_table(lambda word: 2, 53, build_problem({"AB": 1}))


def test_honest_float64_sampler_passes_the_full_plan():
    run = gate(HONEST["float64-softmax"], Settings(seed=1), jobs=1)
    assert run.verdict is Verdict.PASS
    assert run.assumptions
    assert not run.checks["privacy"]


def test_exact_selection_sampler_passes_with_privacy():
    run = gate(ProductionSelection, Settings(seed=1, cases=200), jobs=1)
    assert (run.verdict, run.checks["privacy"] > 0) == (Verdict.PASS, True)


def test_false_pure_dp_claim_fails():
    run = gate(FAULTS["softmax-claims-pure-dp"], Settings(seed=1, cases=40), jobs=1)
    assert {failure.kind for failure in run.failures} == {"privacy"}


def test_measure_finds_the_probability_that_falls_to_zero():
    measurement = measure_subject(Subject(HONEST["float64-softmax"]))
    assert 44 <= measurement.precision <= 52  # above the declared 40
    assert measurement.pure_dp is False
    witness = measurement.support_witness
    assert (Fraction(witness.probability), witness.neighbour_probability) == (2**-52, "0")
    assert (witness.problem["scores"], witness.neighbour["scores"]) == (["73", "0"], ["74", "0"])
    assert 2**-52 <= Fraction(measurement.delta) < 2**-40


def test_measure_reports_pure_dp_for_an_exact_sampler():
    class Limited(ProductionSelection):
        features, mechanisms = (), ("permute-and-flip",)
        limits = {"max_precision": 20, "max_candidates": 4}  # noqa: RUF012

    measurement = measure_subject(Subject(Limited))
    assert measurement.precision in (20, 21)
    assert measurement.pure_dp is True
    assert (measurement.delta, measurement.witness) == ("0", None)


def test_excess_is_the_mass_beyond_the_ratio():
    half, tenth = Fraction(1, 2), Fraction(1, 10)
    assert compute_excess(half, Fraction(0), Fraction(1)) == half
    assert compute_excess(half, 2 * tenth, Fraction(1)) == 0
    assert compute_excess(half, tenth, Fraction(1)) == pytest.approx(0.5 - 0.2718281828459045)
