"""Each check fails on a subject that violates only its property."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from dpcondorcet_harness.checks import AXIOMS
from dpcondorcet_harness.checks.independence import compute_residuals
from dpcondorcet_harness.checks.statistics import compute_binomial_tails, compute_chi_square
from dpcondorcet_harness.faults import FAULTS, HONEST
from dpcondorcet_harness.gate.cases import Case, run_case
from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.subjects import Subject
from dpcondorcet_harness.subjects.production import Production, ProductionSelection
from dpcondorcet_harness.targets import TARGETS
from support import build_problem

SCORES = {
    "scores": ["0", "3", "1"],
    "epsilon": "1",
    "sensitivity": "1",
    "mechanism": "permute-and-flip",
    "precision": 64,
}


def find_violation(check, sampler, document, **options):
    with Subject(sampler) as subject:
        violation = run_case(Case(check, (parse_problem(document),), **options), subject, 1e-8)
    assert violation is None or violation.kind == check
    return violation


@pytest.mark.parametrize("precision", [1, 10, 64, 1000, 3000])
@pytest.mark.parametrize("mechanism", TARGETS["condorcet"].mechanisms)
def test_distance_check_is_sharp_on_both_sides(mechanism, precision):
    document = build_problem({"ABC": "2/3", "CAB": "1/3"}, mechanism, precision, beta="7/2")
    assert not find_violation("distance", HONEST["at-the-edge"], document)
    violation = find_violation("distance", FAULTS["just-over-the-edge"], document)
    assert violation.expected["chances"] != violation.provided["chances"]


class FirstOutcomeWins:
    mechanisms = Production.mechanisms

    def law(self, problem):
        return 0, [1] + [0] * (parse_problem(problem).outcome_count - 1)


class LastChoiceWins:
    mechanisms = Production.mechanisms

    def law(self, problem):
        last = problem["ballots"][0]["ranking"][-1]
        return 0, [int(name == last) for name in problem["candidates"]]


@pytest.mark.parametrize("mechanism", ["rr", "permute-and-flip"])
@pytest.mark.parametrize("axiom", [check.id for check in AXIOMS])
def test_each_axiom_can_fail(axiom, mechanism):
    sampler, ballots = {
        "renaming": (FirstOutcomeWins, {"AB": "1"}),
        "splitting": (LastChoiceWins, {"AB": "1/2", "BA": "1/2"}),
    }.get(axiom, (LastChoiceWins, {"AB": "1"}))
    assert find_violation(axiom, sampler, build_problem(ballots, mechanism))
    assert not find_violation(axiom, Production, build_problem(ballots, mechanism))


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("axiom", ["renaming", "pareto", "condorcet"])
def test_axioms_apply_to_seats(axiom, ordered):
    document = {**build_problem({"DCBA": "1"}, "maximin"), "seats": 2, "ordered": ordered}
    assert find_violation(axiom, FirstOutcomeWins, document)
    assert not find_violation(axiom, Production, document)


class NegatedScores(ProductionSelection):
    def law(self, problem):
        return super().law({**problem, "scores": [str(-Fraction(s)) for s in problem["scores"]]})


@pytest.mark.parametrize(
    ("axiom", "sampler"),
    [("renaming", FirstOutcomeWins), ("monotonicity", NegatedScores), ("pareto", NegatedScores)],
)
def test_axioms_apply_to_selection(axiom, sampler):
    sampler = type("Selection", (sampler,), {"target": "selection"})
    assert find_violation(axiom, sampler, SCORES)
    assert not find_violation(axiom, ProductionSelection, SCORES)


def test_axiom_violation_shows_digits_that_differ():
    class SlightlyBiased:
        def law(self, problem):
            return 64, [2**63 + 2**10, 2**63 - 2**10]

    violation = find_violation("renaming", SlightlyBiased, build_problem({"AB": "1"}))
    assert Fraction(violation.expected.removeprefix("at least ")) > Fraction(violation.provided)


def test_bulk_check_can_fail():
    class OffByOne(Production):
        def bulk(self, problem, words):
            return super().bulk(problem, [max(word - 1, 0) for word in words])

    assert find_violation("bulk", OffByOne, build_problem({"AB": 1}))


def build_fixed_sampler(cells, first_counts):
    class FixedCounts:
        def law(self, problem):
            return sum(cells).bit_length() - 1, cells

        def sample(self, problem, n):
            scaled = [count * n // 200_000 for count in first_counts]
            return [*scaled, n - sum(scaled)]

    return FixedCounts


@pytest.mark.parametrize(
    ("cells", "first_counts", "fails"),
    [
        ([0, 0, 8], [0, 0], False),
        ([0, 0, 8], [1, 0], True),  # an empty cell is never drawn
        ([1, 1, 2**3000 - 2], [0, 0], False),
        ([1, 1, 2**3000 - 2], [0, 1], True),
        ([1, 1, 2**20 - 2], [3, 0], False),
        ([1, 1, 2**20 - 2], [30, 0], True),
        ([1, 1, 2], [50_200, 49_900], False),
        ([1, 1, 2], [51_300, 48_700], True),
    ],
    ids=range(8),
)
def test_counts_are_tested_against_the_subject_table(cells, first_counts, fails):
    sampler = build_fixed_sampler(cells, first_counts)
    assert bool(find_violation("counts", sampler, build_problem({"ABC": 1}))) == fails


def test_underdispersed_counts_fail():
    names = "".join(map(chr, range(65, 97)))
    sampler = build_fixed_sampler([1] * 32, [6250] * 31)
    assert "too well" in find_violation("counts", sampler, build_problem({names: 1})).reason


def test_counts_without_a_table_allow_the_stated_distance():
    class QuarterOff:
        def sample(self, problem, n):
            return [n - n // 4, n // 4]

    tie = {"AB": "1/2", "BA": "1/2"}
    assert not find_violation("counts", QuarterOff, build_problem(tie, precision=2))
    assert find_violation("counts", QuarterOff, build_problem(tie, precision=3))


def test_fair_counts_raise_alarms_at_the_stated_rate():
    rng, p = np.random.default_rng(1), np.array([0.6, 0.3, 0.0989, 0.001, 0.0001, 0])
    samples = rng.multinomial(20_000, p, size=1500).tolist()
    assert 0.03 < np.mean([compute_chi_square(counts, p)[0] < 0.05 for counts in samples]) < 0.07
    smallest_tails = [min(compute_binomial_tails(counts, p, 0)) for counts in samples]
    assert np.mean(np.array(smallest_tails) < 0.05 / 12) < 0.05


def test_binomial_tails_agree_with_scipy():
    counts, p = np.array([0, 3, 40, 957, 0]), np.array([0.02, 0.001, 0.01, 0.969, 0])
    expected = np.minimum(stats.binom.sf(counts - 1, 1000, p), stats.binom.cdf(counts, 1000, p))
    assert compute_binomial_tails(counts.tolist(), p, 0) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("n", [1, 2, 7, 100_000])
def test_residuals_of_independent_draws_are_standard_normal(n):
    rng, p = np.random.default_rng(n), np.array([0.5, 0, 0.3, 0.19, 0.01])
    residuals = compute_residuals(rng.multinomial(n, p, size=5000), p, rng)
    assert stats.kstest(residuals.ravel(), "norm").pvalue > 0.001
    assert np.abs(np.corrcoef(residuals.T) - np.eye(4)).max() < 0.05


@pytest.mark.parametrize(
    ("fault_id", "n"),
    [("stratified-sample", 2), ("antithetic-words", 50), ("word-reused-across-requests", 1)],
)
def test_independence_check_rejects_dependent_draws_with_correct_means(fault_id, n):
    document = build_problem({"AB": "1/2", "BA": "1/2"})
    assert "variance" in find_violation("independence", FAULTS[fault_id], document, draws=n).reason
    assert not find_violation("independence", Production, document, draws=n)
