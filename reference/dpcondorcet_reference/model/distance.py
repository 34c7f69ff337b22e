"""The distance of a table from a distribution, and comparisons at increasing precision."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from .bounds import Bounds
from .table import Table

MIN_PRECISION_CAP = 16_384


def iter_precisions(start: int) -> Iterator[int]:
    """The precisions to try: doubling from `start` to the cap, max(16,384, 4 · start) bits."""
    bits, cap = start, max(MIN_PRECISION_CAP, 4 * start)
    while bits < cap:
        yield bits
        bits *= 2
    yield cap


def is_at_most(value: Bounds, limit: Fraction) -> bool | None:
    """Whether the bounded value is at most `limit`; None if the bounds do not decide it."""
    if value.high <= limit:
        return True
    return False if value.low > limit else None


class Deviation(NamedTuple):
    """low ≤ |q − p̂| · denominator ≤ high, for each of `outcome_count` outcomes."""

    low: int
    high: int
    outcome_count: int


def compute_deviations(
    table: Table, p: Sequence[Bounds], gamma: Fraction = Fraction(0)
) -> tuple[list[Deviation], int]:
    """The table's deviations from p̂ = (1 − γ)p + γ/N, and their common denominator.

    They are exact, and are computed in integers because a Fraction takes a gcd at every step.
    """
    p_denominator = lcm(1 << table.bits, *{end.denominator for bounds in p for end in bounds})
    n = sum(table.get_sizes())
    denominator = p_denominator * gamma.denominator * n
    p_factor, uniform = (gamma.denominator - gamma.numerator) * n, gamma.numerator * p_denominator
    word_mass = denominator >> table.bits
    deviations = []
    for word_counts, bounds in zip(table.iter_word_counts(), p, strict=True):
        target_low, target_high = (
            end.numerator * (p_denominator // end.denominator) * p_factor + uniform
            for end in bounds
        )
        for word_count, outcome_count in word_counts:
            q = word_count * word_mass
            low = max(q - target_high, target_low - q, 0)
            deviations.append(Deviation(low, max(q - target_low, target_high - q), outcome_count))
    return deviations, denominator


def compute_total_variation(table: Table, p: Sequence[Bounds]) -> Bounds:
    """Bounds on ½ Σ |q − p| over all outcomes."""
    deviations, denominator = compute_deviations(table, p)
    low = sum(deviation.low * deviation.outcome_count for deviation in deviations)
    high = sum(deviation.high * deviation.outcome_count for deviation in deviations)
    return Bounds(Fraction(low, 2 * denominator), Fraction(high, 2 * denominator))


def check_precision(
    precision: int, table: Table, compute_bounds: Callable[[int], Sequence[Bounds]]
) -> tuple[bool | None, Bounds]:
    """Whether TV(q, p) ≤ 2^-precision (None if undecided at the cap), and the last bounds on TV.

    `compute_bounds(bits)` returns the bounds on p at that precision.
    """
    limit = Fraction(1, 1 << precision)
    for bits in iter_precisions(precision + 24):
        distance = compute_total_variation(table, compute_bounds(bits))
        if (is_within := is_at_most(distance, limit)) is not None:
            break
    return is_within, distance
