"""The neighbour relation: one ballot is replaced, added or removed."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact

from ...checks.interfaces import Path
from ...records.problems import Ballot, CondorcetProblem, Ranking, parse_number

MOVES = {(1, 1): "a ballot replaced", (0, 1): "a ballot added", (1, 0): "a ballot removed"}


def describe_move(first: CondorcetProblem, second: CondorcetProblem) -> str | None:
    """How one voter turns `first` into `second`; None if one voter cannot."""
    if first.epsilon is None or replace(first, ballots=()) != replace(second, ballots=()):
        return None
    # The two lists usually start with the same ballots, which cancel.
    pairs = enumerate(zip(first.ballots, second.ballots, strict=False))
    shorter_length = min(len(first.ballots), len(second.ballots))
    start = next((index for index, (one, other) in pairs if one != other), shorter_length)
    before, after = _count_voters(first.ballots[start:]), _count_voters(second.ballots[start:])
    return MOVES.get(((before - after).total(), (after - before).total()))


def _count_voters(ballots: Sequence[Ballot]) -> Counter[tuple[Ranking, Fraction]]:
    voters: Counter[tuple[Ranking, Fraction]] = Counter()
    for ballot in ballots:
        voters[ballot.ranking, parse_number(ballot.weight)] += _get_voter_count(ballot)
    return voters


def _get_voter_count(ballot: Ballot) -> int:
    return math.ceil(parse_number(ballot.count))


def build_path(problem: CondorcetProblem) -> Path:
    """Starts with the first voter of `problem`, and adds one voter at each step."""
    voter_counts = list(map(_get_voter_count, problem.ballots))
    return Path(sum(voter_counts) - 1, partial(_keep_first_voters, problem, voter_counts))


def _keep_first_voters(
    problem: CondorcetProblem, voter_counts: Sequence[int], step: int
) -> CondorcetProblem:
    ballots, remaining = [], step + 1
    for ballot, voter_count in zip(problem.ballots, voter_counts, strict=True):
        if remaining >= voter_count:
            ballots.append(ballot)
        elif remaining > 0:
            ballots.append(replace(ballot, count=format_exact(remaining)))
        remaining -= voter_count
    return replace(problem, ballots=tuple(ballots))
