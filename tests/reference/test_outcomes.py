"""Sets and sequences of seats, against enumeration."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from math import comb, inf, perm
from random import Random

import pytest
from flint import arb, ctx

from dpcondorcet_reference import (
    Table,
    compute_distribution,
    compute_outcome_distribution,
    select_outcome,
)
from support import assert_encloses, build_reference_problem, generate_margins

ORDERED = pytest.mark.parametrize("ordered", [False, True], ids=["set", "sequence"])


def build_seats_problem(margins, total, seats, ordered, beta=1):
    parameters = {"mechanism": "maximin", "precision": 1, "beta": beta}
    return build_reference_problem(margins, total, seats=seats, ordered=ordered, **parameters)


def enumerate_scores(margins, seats, ordered):
    """The score of every outcome, in lexicographic order."""
    m = len(margins)
    s = [[*sorted(row[:a] + row[a + 1 :]), inf] for a, row in enumerate(margins)]
    if ordered:
        return {
            outcome: min(s[a][i] for i, a in enumerate(outcome))
            for outcome in permutations(range(m), seats)
        }
    return {
        outcome: min(s[a][seats - 1] if a in outcome else -s[a][seats - 1] for a in range(m))
        for outcome in combinations(range(m), seats)
    }


def generate_cases(ordered, case_count):
    rng = Random(ordered)
    for _ in range(case_count):
        m, total = rng.randint(2, 5) if ordered else rng.randint(3, 8), rng.choice((1, 3, 50))
        yield generate_margins(rng, m, total), total, rng.randint(2, m if ordered else m - 1)


@ORDERED
def test_groups_and_their_order_match_enumeration(ordered):
    for margins, total, seats in generate_cases(ordered, 300):
        problem = build_seats_problem(margins, total, seats, ordered)
        space, scores = problem.outcome_space, enumerate_scores(margins, seats, ordered)
        assert list(problem.iter_outcomes()) == list(scores)
        assert problem.outcome_count == len(scores)
        assert {outcome: space.compute_score(outcome) for outcome in scores} == scores
        groups = sorted(Counter(scores.values()).items(), reverse=True)
        assert list(zip(space.scores, space.sizes, strict=True)) == groups
        outcomes = [
            space.get_outcome(group, offset)
            for group, size in enumerate(space.sizes)
            for offset in range(size)
        ]
        assert outcomes == sorted(scores, key=lambda outcome: (-scores[outcome], outcome))


@ORDERED
def test_distribution_matches_enumeration(ordered):
    rng = Random(0)
    for margins, total, seats in generate_cases(ordered, 60):
        beta, bits = rng.choice((1, 7, 300)), rng.randint(1, 200)
        problem = build_seats_problem(margins, total, seats, ordered, beta)
        with ctx.workprec(1200):
            scores = enumerate_scores(margins, seats, ordered).values()
            weights = [(arb(beta * score) / (2 * total)).exp() for score in scores]
            weight_sum = sum(weights)
            expected = [weight / weight_sum for weight in weights]
            assert_encloses(compute_outcome_distribution(problem, bits), expected, bits)


@ORDERED
def test_one_seat_is_maximin(ordered):
    margins = generate_margins(Random(1), 6, 9)
    problem = build_seats_problem(margins, 9, 1, ordered)
    single_winner = build_reference_problem(margins, 9, mechanism="maximin", precision=1, beta=1)
    assert not problem.has_groups
    assert compute_distribution(problem, 64) == compute_distribution(single_winner, 64)
    assert select_outcome(problem, Table(3, [1, 0, 4, 1, 1, 1]), 1) == (2,)


@pytest.mark.parametrize(("m", "seats", "ordered"), [(300, 150, False), (60, 60, True)])
def test_large_spaces_are_counted_without_enumeration(m, seats, ordered):
    rng = Random(2)
    problem = build_seats_problem(generate_margins(rng, m, 99), 99, seats, ordered, beta=10**4)
    space = problem.outcome_space
    assert sum(space.sizes) == (perm if ordered else comb)(m, seats)
    for group in (0, len(space.sizes) // 2, len(space.sizes) - 1):
        outcome = space.get_outcome(group, rng.randrange(space.sizes[group]))
        assert len(set(outcome)) == seats
        assert space.compute_score(outcome) == space.scores[group]
    groups = list(zip(space.sizes, compute_distribution(problem, 40), strict=True))
    low, high = (sum(size * bounds[end] for size, bounds in groups) for end in (0, 1))
    assert low <= 1 <= high <= low + Fraction(1, 2**40)


def test_word_selects_an_outcome_of_its_group():
    chain = [[0, 1, 1], [-1, 0, 1], [-1, -1, 0]]
    problem = build_seats_problem(chain, 1, 2, False)
    table = Table(3, [5, 3], problem.outcome_space.sizes)
    outcomes = [select_outcome(problem, table, word) for word in range(8)]
    assert outcomes == [(0, 1)] * 5 + [(0, 2), (1, 2), (1, 2)]


@pytest.mark.parametrize("offset", [-1, 1])
def test_offset_outside_the_group_is_an_error(offset):
    space = build_seats_problem([[0, 1], [-1, 0]], 1, 2, True).outcome_space
    with pytest.raises(IndexError, match="offset"):
        space.get_outcome(0, offset)
