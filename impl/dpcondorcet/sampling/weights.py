"""From interval weights to integer weights, with the error checked, and the uniform floor."""

from collections.abc import Callable, Sequence
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpz

from ..support.progress import track_progress
from .precision import PrecisionError, run_interval_computation

# An int or an fmpz. Python's integers are faster when short, and quadratic when long.
Integer: TypeAlias = Any

TIE_BITS = 10
_MAX_PYTHON_INTEGER_BITS = 1024
_ZERO, _ONE = arb(0), arb(1)
_SCALE_TOLERANCE = arb((1, -8))


class WeightIntervals(NamedTuple):
    """Intervals that contain the weights of a table's entries, up to one common factor."""

    intervals: Sequence[arb]
    interval_indices: Sequence[int] | None = None
    """For each entry, the index of its interval. None if each entry has its own, in order."""
    multiplicities: Sequence[int] | None = None
    """With `interval_indices`: for each interval, the number of entries that share it."""
    compute_canonical: "Callable[[], WeightIntervals] | None" = None
    """The evaluation that defines the table, if `intervals` come from a faster one.

    Its midpoints must have a relative error below 2^-(resolution + TIE_BITS + 2).
    """


def compute_integer_weights(
    compute_intervals: Callable[[int], WeightIntervals], entry_count: int, bits: int
) -> list[Integer]:
    """Integers whose proportions are within total variation 2^-(bits+1) of the true weights'.

    `compute_intervals(resolution)` sets the working precision and returns intervals whose radii
    sum to less than 2^-resolution of the total weight.
    """
    resolution = bits + entry_count.bit_length() + 3
    return run_interval_computation(_compute_and_round, compute_intervals, bits, resolution)


def _compute_and_round(
    compute_intervals: Callable[[int], WeightIntervals], bits: int, resolution: int
) -> list[Integer]:
    return round_weight_intervals(compute_intervals(resolution), bits, resolution)


def round_weight_intervals(weights: WeightIntervals, bits: int, resolution: int) -> list[Integer]:
    """Scale the weights to sum to 2^resolution and round down, or raise PrecisionError."""
    intervals, indices, multiplicities, compute_canonical = weights
    target = arb((1, resolution))
    scale = target / _sum_intervals(intervals, multiplicities)
    # Widened by this error, a scaled interval contains the canonical evaluation's midpoint.
    scale = scale * arb(1, (1, -resolution - TIE_BITS)) if compute_canonical else scale.mid()
    scaled: list[Any] = [interval * scale for interval in track_progress(intervals, "Scaling")]
    if compute_canonical and any(interval.contains_integer() for interval in scaled):
        return round_weight_intervals(compute_canonical(), bits, resolution)
    # The radius of a sum is at least the sum of the radii. The test of the midpoint detects a
    # scale computed at a foreign precision, which would give a valid but different table.
    total = _sum_intervals(scaled, multiplicities)
    if total.rad() <= _ONE and abs(total.mid() - target) <= _SCALE_TOLERANCE:
        rounded = [interval.mid().floor().unique_fmpz() for interval in scaled]
        if set(map(type, rounded)) == {fmpz}:
            if resolution <= _MAX_PYTHON_INTEGER_BITS:
                rounded = list(map(int, rounded))
            if indices is not None:
                rounded = list(map(rounded.__getitem__, indices))
            # The n integers are off by Δ ≤ n + 1 in all, and TV ≤ Δ / their sum.
            if min(rounded) >= 0 and (len(rounded) + 1) << (bits + 1) <= sum(rounded):
                return rounded
    raise PrecisionError(f"the weights' error radius is too large for a table of {bits} bits")


def _sum_intervals(intervals: Sequence[arb], multiplicities: Sequence[int] | None) -> arb:
    return sum(intervals if multiplicities is None else map(mul, intervals, multiplicities), _ZERO)


def mix_with_uniform(
    weights: Sequence[Integer], precision: int, sizes: Sequence[int] | None = None
) -> list[Integer]:
    """Weights in the exact proportions (1−γ)p + γ/N over N outcomes, where γ = 2^-(precision+1).

    With `sizes`, weights[i] is the total weight of a group of sizes[i] outcomes.
    """
    total, shift = sum(weights), precision + 1
    if sizes is None:
        count = len(weights)
        if shift <= _MAX_PYTHON_INTEGER_BITS:  # one short product is faster than three operations
            factor = ((1 << shift) - 1) * count
            return [weight * factor + total for weight in weights]
        return [((weight << shift) - weight) * count + total for weight in weights]
    count = sum(sizes)
    return [
        ((weight << shift) - weight) * count + total * size
        for weight, size in zip(weights, sizes, strict=True)
    ]
