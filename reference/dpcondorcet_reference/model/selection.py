"""Selection on plain scores, with the exponents ε · score / (2 · sensitivity)."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

from .bounds import Bounds
from .intervals import get_arithmetic
from .scores import enclose_exponential, enclose_permute_and_flip

SELECTION_MECHANISMS = {
    "exponential": enclose_exponential,
    "permute-and-flip": enclose_permute_and_flip,
}


@dataclass(frozen=True)
class SelectionProblem:
    scores: Sequence[Fraction]
    epsilon: Fraction
    sensitivity: Fraction
    mechanism: str
    precision: int


def compute_selection_distribution(problem: SelectionProblem, bits: int) -> list[Bounds]:
    """Bounds on the probability of each index. Their widths sum to at most 2^-bits."""
    denominator = lcm(*(score.denominator for score in problem.scores))
    losses = [int(-score * denominator) for score in problem.scores]
    unit = problem.epsilon / (2 * problem.sensitivity * denominator)
    arithmetic = get_arithmetic(bits)
    probabilities = SELECTION_MECHANISMS[problem.mechanism](losses, unit, arithmetic)
    return [arithmetic.to_bounds(probability) for probability in probabilities]
