"""What the axiom checks share: comparisons that allow for rounding."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from ..records.outcomes import ViolationError
from ..records.problems import Problem
from .base import CheckContext
from .formatting import count_distinguishing_digits, format_number


def get_probability(context: CheckContext, problem: Problem, outcomes: Iterable[int]) -> Fraction:
    table = context.get_table(problem)
    return Fraction(sum(table.cells[outcome] for outcome in outcomes), 1 << table.bits)


def require_at_least(
    check_id: str, problem: Problem, actual: Fraction, minimum: Fraction, description: str
) -> None:
    """Each of the two probabilities may have an error of 2^-r."""
    if actual < minimum and actual + Fraction(2, 1 << problem.precision) < minimum:
        digits = count_distinguishing_digits(actual, minimum)
        raise ViolationError(
            check_id,
            f"{description} by {format_number(minimum - actual)}, more than 2 × 2^-r.",
            f"at least {format_number(minimum, digits)}",
            format_number(actual, digits),
        )


def require_same_distribution(
    check_id: str,
    context: CheckContext,
    problem: Problem,
    transformed: Problem,
    new_indices: Sequence[int],
    description: str,
) -> None:
    for outcome, new_index in enumerate(new_indices):
        before = get_probability(context, problem, [outcome])
        low, high = sorted((before, get_probability(context, transformed, [new_index])))
        require_at_least(check_id, problem, low, high, f"{description} changes a probability")
