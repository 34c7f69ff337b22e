"""Rational bounds on a problem's output distribution."""

from .bounds import Bounds
from .intervals import IntervalArithmetic, get_arithmetic
from .mechanisms import get_mechanism
from .mechanisms.base import ProgressCallback
from .problem import Problem
from .scores import enclose_relative_weights


def compute_distribution(
    problem: Problem, bits: int, on_progress: ProgressCallback = lambda done: None
) -> list[Bounds]:
    """Bounds on the probability of each candidate or, with groups, of one outcome of each group.

    Their widths, summed over all outcomes, are at most 2^-bits. `on_progress` receives the number
    of entries that are done.
    """
    arithmetic = get_arithmetic(bits)
    if problem.has_groups:
        return _compute_group_distribution(problem, arithmetic, on_progress)
    probabilities = get_mechanism(problem.mechanism).enclose_distribution(
        problem.election.scaled_margins, problem.exponent_unit, arithmetic, on_progress
    )
    return [arithmetic.to_bounds(probability) for probability in probabilities]


def _compute_group_distribution(
    problem: Problem, arithmetic: IntervalArithmetic, on_progress: ProgressCallback
) -> list[Bounds]:
    """The exponential mechanism: an outcome has the weight e^(unit · score)."""
    space = problem.outcome_space
    extra_bits = problem.outcome_count.bit_length()  # an error is repeated for up to N outcomes
    losses = [-score for score in space.scores]
    weights = enclose_relative_weights(losses, problem.exponent_unit, arithmetic, extra_bits)
    reciprocal = 1 / sum(weight * size for weight, size in zip(weights, space.sizes, strict=True))
    bounds = []
    for weight in weights:
        bounds.append(arithmetic.to_bounds(weight * reciprocal, extra_bits))
        on_progress(len(bounds))
    return bounds


def compute_outcome_distribution(problem: Problem, bits: int) -> list[Bounds]:
    """Bounds on the probability of each of `problem.iter_outcomes()`."""
    bounds = compute_distribution(problem, bits)
    if not problem.has_groups:
        return bounds
    space = problem.outcome_space
    bounds_by_score = dict(zip(space.scores, bounds, strict=True))
    return [bounds_by_score[space.compute_score(outcome)] for outcome in problem.iter_outcomes()]
