"""Reordering or splitting ballots changes nothing."""

from fractions import Fraction

from ..records.problems import Problem
from .axioms import require_same_distribution
from .base import Check, CheckContext


def check_splitting(context: CheckContext, problem: Problem) -> bool:
    # A third of a double is not a double.
    fraction = Fraction(1, 2 if context.subject.hello.limits.numbers else 3)
    split = context.target.get_oracle(problem).split_ballots(fraction)
    if split is None or not context.is_accepted(split):
        return False
    description = f"Reversing the list of ballots and splitting {fraction} off each"
    indices = range(problem.outcome_count)
    require_same_distribution(CHECK.id, context, problem, split, indices, description)
    return True


CHECK = Check(
    "splitting",
    "reordering or splitting ballots changes nothing",
    check_splitting,
    targets=("condorcet",),
)
