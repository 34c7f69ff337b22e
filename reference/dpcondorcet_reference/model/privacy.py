"""The two exact privacy checks: the ratio of two probabilities, and a table's floor condition."""

from collections.abc import Sequence
from fractions import Fraction

from .bounds import Bounds
from .distance import compute_deviations, iter_precisions
from .exp import enclose_exp_minus
from .table import Table


def is_ratio_within(probability: Fraction, other: Fraction, epsilon: Fraction) -> bool | None:
    """Whether probability ≤ e^ε · other; None if undecided at the cap on precision."""
    if probability <= other:
        return True
    if other == 0:
        return False
    ratio = other / probability  # the claim is that e^-ε ≤ ratio
    for bits in iter_precisions(ratio.denominator.bit_length() + 16):
        low, high = enclose_exp_minus(epsilon.numerator, epsilon.denominator, bits)
        if high * ratio.denominator <= ratio.numerator << bits:
            return True
        if low * ratio.denominator > ratio.numerator << bits:
            return False
    return None


def compute_floor_terms(
    precision: int, outcome_count: int, epsilon: Fraction
) -> tuple[Fraction, Fraction]:
    """γ = 2^-(r+1), and η = (γ/N) · ε/(2+ε)."""
    gamma = Fraction(1, 2 << precision)
    return gamma, gamma / outcome_count * epsilon / (2 + epsilon)


def compute_floor_deviation(table: Table, p: Sequence[Bounds], gamma: Fraction) -> Bounds:
    """Bounds on the largest |q − p̂| of an outcome, where p̂ = (1 − γ)p + γ/N.

    The table is ε-DP with δ = 0 if this is at most η in every election.
    """
    deviations, denominator = compute_deviations(table, p, gamma)
    low = max(deviation.low for deviation in deviations)
    high = max(deviation.high for deviation in deviations)
    return Bounds(Fraction(low, denominator), Fraction(high, denominator))
