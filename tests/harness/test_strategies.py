import json
import subprocess
import sys
from random import Random

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import dpcondorcet as dpc
from dpcondorcet_harness import strategies
from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.targets import get_target

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@QUICK
@given(
    strategies.problems() | strategies.hard_problems(max_candidates=2) | strategies.hard_problems()
)
def test_generated_problems_are_valid(problem):
    law = dpc.law(dpc.tally(problem))
    assert sum(law.cells) == 2**law.bits


@QUICK
@given(strategies.selection_problems())
def test_generated_selection_problems_are_valid(problem):
    assert 0 <= dpc.select(**problem) < len(problem["scores"])


@QUICK
@given(st.booleans().flatmap(lambda ties: strategies.neighbouring_pairs(ties=ties)))
def test_generated_pairs_are_neighbours(pair):
    neighbour, problem = map(parse_problem, pair)
    is_same_ballot = neighbour == problem  # a ballot with ties can equal its own reverse
    assert is_same_ballot or get_target(problem).get_oracle(problem).describe_move(neighbour)


@pytest.mark.parametrize(
    ("strategy", "max_length"),
    [
        (strategies.problems(), 250),
        (strategies.hard_problems(), 250),
        (strategies.neighbouring_pairs(), 500),
        (strategies.selection_problems(), 250),
    ],
    ids=["problems", "hard_problems", "neighbouring_pairs", "selection_problems"],
)
def test_strategies_shrink_to_small_examples(strategy, max_length):
    def has_high_precision(example):
        return (example[0] if isinstance(example, tuple) else example)["precision"] > 20

    smallest = find(strategy, has_high_precision, settings=QUICK, random=Random(1))
    assert len(json.dumps(smallest)) < max_length


def test_examples_do_not_depend_on_imported_modules(tmp_path):
    (tmp_path / "constants.py").write_text(f"VALUES = {list(range(100, 70_000, 170))}")
    script = (
        "from dpcondorcet_harness.gate.execution import generate_task_examples\n"
        "from dpcondorcet_harness.gate.plan import build_plan\n"
        "from dpcondorcet_harness.records.hello import Hello\n"
        "task = build_plan(Hello(ops=('law',))).tasks[0]\n"
        "print([example for example, _ in generate_task_examples(task, 1)])\n"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", prefix + script], cwd=tmp_path)
        for prefix in ("", "import constants\n")
    }
    assert len(outputs) == 1
