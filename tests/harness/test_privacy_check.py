from fractions import Fraction

import pytest

import dpcondorcet as dpc
from dpcondorcet_harness.checks import paths
from dpcondorcet_harness.faults import FAULTS
from dpcondorcet_harness.gate.cases import Case, run_case
from dpcondorcet_harness.gate.execution import TaskExecutor
from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.strategies.condorcet import neighbours
from dpcondorcet_harness.subjects import Subject
from dpcondorcet_harness.targets import get_target
from dpcondorcet_harness.targets.condorcet.plan import build_targeted_task
from dpcondorcet_harness.targets.tasks import PRIVACY, Size, TaskFactory
from dpcondorcet_reference import MECHANISMS
from support import build_problem

# The largest ε/λ that a hill climb over elections found at λ = 1, for m = 2 to 5.
LARGEST_LOSS = {"exp": (1, 2, 4, 7), "lap": (2, 4.98, 8.98, 14.98), "rr": (1, 2, 3.1, 4.14)}


def run_task(sampler, task):
    with Subject(sampler) as subject:
        findings = TaskExecutor(subject, alpha=0, first_only=True).run_task(task, seed=1)
    assert {failure.kind for failure in findings.failures} <= {"privacy"}
    return findings


def describe_move(neighbour, problem):
    problem = parse_problem(problem)
    return get_target(problem).get_oracle(problem).describe_move(parse_problem(neighbour))


def test_privacy_check_rejects_table_without_floor():
    def get_loser_cell(margin):
        return dpc.law(dpc.tally(build_problem({"BA": margin}, precision=10, beta=margin))).cells[0]

    assert list(map(get_loser_cell, (16, 18, 20))) == [2, 1, 0]
    size = Size(m=(2, 4), r=(1, 200))
    for name, mechanism in MECHANISMS.items():
        factory = TaskFactory(name, PRIVACY, ("epsilon",))
        task = factory.build_sweep(
            neighbours.landslide_problems, size, 6, 0, find_pair=paths.find_last_step
        )
        if mechanism.signs_only:
            task = factory.build_sweep(neighbours.sign_flip_pairs, size, 12)
        assert run_task(FAULTS["missing-floor"], task).failures


def test_privacy_check_rejects_lap_sensitivity_2m_minus_2():
    elections = ({"ABC": 1, "CAB": 1}, {"ABC": 2})
    pair = tuple(parse_problem(build_problem(each, "lap", epsilon=2)) for each in elections)
    assert run_case(Case("privacy", pair), Subject(FAULTS["lap-calibration"]), alpha=0)
    assert not run_case(Case("privacy", pair), Subject(), alpha=0)
    assert run_task(FAULTS["lap-calibration"], build_targeted_task("lap", 3)).failures


@pytest.mark.parametrize("m", [2, 3, 4, 5])
@pytest.mark.parametrize("mechanism", LARGEST_LOSS)
def test_targeted_search_approaches_largest_loss(mechanism, m):
    findings = run_task(None, build_targeted_task(mechanism, m))
    ratio = max(record.ratio for record in findings.privacy.values())
    assert not findings.failures
    assert ratio * MECHANISMS[mechanism].get_sensitivity(m) >= 0.95 * LARGEST_LOSS[mechanism][m - 2]


@pytest.mark.parametrize(
    ("ballots", "move"),
    [
        ({"AB": 4, "BA": 1}, "a ballot added"),
        ({"AB": 3}, "a ballot removed"),
        ({"AB": 2, "BA": 2}, "a ballot replaced"),
        ({"AB": 3, "BA": 1}, None),
        ({"AB": 5, "BA": 1}, None),
    ],
)
def test_only_neighbouring_elections_are_compared(ballots, move):
    first = build_problem({"AB": 3, "BA": 1}, epsilon=1)
    assert describe_move(first, build_problem(ballots, epsilon=1)) == move
    assert describe_move(first, build_problem(ballots, epsilon=Fraction(1, 2))) is None


@pytest.mark.parametrize(
    ("changes", "is_neighbour"),
    [
        ({"scores": ["5/2", "-1/2"]}, True),
        ({"scores": ["3", "1"]}, False),
        ({"scores": ["3", "0", "0"]}, False),
        ({"epsilon": "2"}, False),
    ],
)
def test_only_neighbouring_score_vectors_are_compared(changes, is_neighbour):
    problem = {
        "scores": ["3", "0"],
        "epsilon": "1",
        "sensitivity": "1/2",
        "mechanism": "exponential",
        "precision": 8,
    }
    assert bool(describe_move(problem, problem | changes)) == is_neighbour
