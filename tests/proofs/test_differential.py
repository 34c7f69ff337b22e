"""The proved checker as a third party between the sampler and the reference."""

from fractions import Fraction

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import dpcondorcet as dpc
import dpcondorcet_reference as reference
from dpcondorcet_harness.certificates.proved_checker import (
    check_table,
    format_problem,
    run_checker,
)
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_harness.strategies import hard_problems, neighbouring_pairs, problems

pytestmark = pytest.mark.parametrize("mechanism", list(reference.MECHANISMS))
seeded = settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)


@st.composite
def generate_weighted_problem(draw, mechanism):
    """ε with rational weights, and a max_weight on either side of 1."""
    document = draw(problems([mechanism], max_candidates=12))
    max_weight = draw(st.sampled_from([Fraction(1, 2), Fraction(1), Fraction(7, 3), Fraction(50)]))
    fractions = st.fractions(Fraction(1, 20), 1, max_denominator=20)
    ballots = [
        {"ranking": ballot["ranking"], "weight": str(max_weight * draw(fractions))}
        for ballot in document["ballots"]
    ]
    epsilon = draw(fractions) * draw(st.sampled_from([Fraction(1, 10**9), 1, 30, 10**4]))
    del document["beta"]
    return document | {"ballots": ballots, "epsilon": str(epsilon), "max_weight": str(max_weight)}


def generate_problem(mechanism):
    return st.one_of(
        problems([mechanism], max_candidates=12),
        hard_problems([mechanism]),
        neighbouring_pairs([mechanism], ties=True).flatmap(st.sampled_from),
        generate_weighted_problem(mechanism),
    )


def draw_case(data, mechanism):
    """Return the reference's problem, its max_weight, and the sampler's table."""
    document = data.draw(generate_problem(mechanism))
    law = dpc.law(dpc.tally(document))
    max_weight = reference.parse_number(document.get("max_weight", 1), "max_weight")
    return reference.parse_problem(document), max_weight, reference.Table(law.bits, law.cells)


def move_words(table, word_count, offset):
    """Move words from the largest cell to the cell `offset` indices after it."""
    cells = list(table.cells)
    source = cells.index(max(cells))
    cells[source] -= word_count
    cells[(source + offset) % len(cells)] += word_count
    return reference.Table(table.bits, cells)


def compute_excess(problem, table, distribution):
    """Return the reference's bounds on the largest error minus its limit."""
    errors = [
        (reference.compute_total_variation(table, distribution), Fraction(1, 2**problem.precision))
    ]
    if problem.epsilon is not None:
        m = len(table.cells)
        gamma, eta = reference.compute_floor_terms(problem.precision, m, problem.epsilon)
        errors.append((reference.compute_floor_deviation(table, distribution, gamma), eta))
    return reference.Bounds(*(max(error[end] - limit for error, limit in errors) for end in (0, 1)))


@seeded
@given(data=st.data())
def test_accepts_the_samplers_table(checker, mechanism, data):
    assert check_table(checker, *draw_case(data, mechanism)) is Verdict.PASS


@seeded
@given(data=st.data())
def test_rejects_a_corrupted_table(checker, mechanism, data):
    problem, max_weight, table = draw_case(data, mechanism)
    offset = data.draw(st.integers(1, len(table.cells) - 1))
    corrupted_tables = [
        move_words(table, (2 << table.bits - problem.precision) + 1, offset),
        move_words(table, max(table.cells) + 1, offset),
        reference.Table(table.bits, [table.cells[0] + 1, *table.cells[1:]]),
        reference.Table(table.bits + 1, table.cells),
    ]
    for corrupted in corrupted_tables:
        assert check_table(checker, problem, max_weight, corrupted) is Verdict.FAIL


@seeded
@given(data=st.data())
def test_verdict_changes_at_the_references_threshold(checker, mechanism, data):
    problem, max_weight, table = draw_case(data, mechanism)
    table = reference.Table(table.bits + 16, [cell << 16 for cell in table.cells])
    offset = data.draw(st.integers(1, len(table.cells) - 1))
    distribution = reference.compute_distribution(problem, table.bits + 16)

    def compute_excess_after(word_count):
        return compute_excess(problem, move_words(table, word_count, offset), distribution)

    within, beyond = 0, min(max(table.cells), 4 << table.bits - problem.precision)
    assume(compute_excess_after(beyond).low > 0)
    while beyond - within > 1:
        middle = (within + beyond) // 2
        if compute_excess_after(middle).high <= 0:
            within = middle
        else:
            beyond = middle
    # One more word on each side excludes an error that equals its limit, which is undecidable.
    assume(beyond < max(table.cells))
    for word_count, expected in ((within - 1, Verdict.PASS), (beyond + 1, Verdict.FAIL)):
        moved = move_words(table, word_count, offset)
        assert check_table(checker, problem, max_weight, moved) is expected


@seeded
@given(data=st.data())
def test_intervals_are_narrow_and_overlap_the_references(checker, mechanism, data):
    problem, max_weight, table = draw_case(data, mechanism)
    bits = table.bits + 32
    scale = bits + len(table.cells) + 16
    reply = run_checker(checker, f"law {format_problem(problem, max_weight)} {scale}")
    ends = [Fraction(int(token, 16), 1 << scale) for token in reply.split()]
    distribution = reference.compute_distribution(problem, bits)
    for low, high, expected in zip(ends[::2], ends[1::2], distribution, strict=True):
        assert max(low, expected.low) <= min(high, expected.high)
        assert high - low <= Fraction(1, 1 << bits)
