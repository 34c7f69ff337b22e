"""Intervals for the weights e^-(rate · loss), which every mechanism starts from.

Arb keeps errors relative, so the working precision needs O(log m) bits more than the table, and
not the theorem's m. Every shortcut widens an interval; none discards an error.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import mul, sub, truediv

from flint import arb, fmpq

from ..sampling.precision import set_precision
from ..support.limits import MAX_CANDIDATES
from ..support.progress import track_progress

# Up to this many bits, an exponent is applied to one base, which loses as many bits of precision.
POWER_BITS = 24


class Decay:
    """e^-(rate · level) for many levels, from few exponentials. Sets the working precision."""

    def __init__(self, rate: fmpq, precision: int) -> None:
        set_precision(precision)
        self.rate, self.precision = rate, precision
        self._exponent = -arb(rate)
        self._base = self._exponent.exp()

    def compute_values(self, levels: Sequence[int], start: int = 0) -> list[arb]:
        """The decay at each ascending level minus `start`, as a running product over the gaps."""
        gaps = list(map(sub, levels, [start, *levels]))
        steps = {
            gap: (self._exponent * gap).exp() if gap >> POWER_BITS else self._base**gap
            for gap in track_progress(list(set(gaps)), "Exponentials")
        }
        return list(accumulate(map(steps.__getitem__, track_progress(gaps, "Powers")), mul))


def compute_cutoff_level(rate: fmpq, bits: int) -> int:
    """Above this level the decay is below 2^-bits, because 7/10 is above ln 2."""
    return int(7 * bits * rate.q // (10 * rate.p))


def make_error_interval(bits: int) -> arb:
    """The interval 0 ± 2^-bits."""
    return arb(0, (1, -bits))


def compute_working_precision(resolution: int, entry_count: int) -> int:
    """A weight is a product of up to n factors, each at the end of a chain of up to n² powers."""
    return resolution + POWER_BITS + 3 * entry_count.bit_length() + 16


def compute_exponential_weights(
    losses: Sequence[int],
    rate: fmpq,
    resolution: int,
    compute_divisors: Callable[[list[int], Decay], list[arb]] | None = None,
) -> list[arb]:
    """e^-(rate · loss) / divisor for each loss. A negligible weight is only bounded.

    `compute_divisors(indices, decay)` returns a divisor between 1 and 2^n for each index.
    """
    count, min_loss = len(losses), min(losses)
    decay = Decay(rate, compute_working_precision(resolution, count))
    negligible_bits = resolution + 2 * count.bit_length() + 3
    # Beyond this loss, a weight is negligible whatever the divisors are.
    max_loss = min_loss + compute_cutoff_level(rate, negligible_bits + min(count, MAX_CANDIDATES))
    indices = [index for index, loss in enumerate(losses) if loss <= max_loss]
    levels = sorted({losses[index] for index in indices})
    decay_by_loss = dict(zip(levels, decay.compute_values(levels, min_loss), strict=True))
    weights = [decay_by_loss[losses[index]] for index in indices]

    if compute_divisors is not None and len(indices) > 1:
        weights = list(map(truediv, weights, compute_divisors(indices, decay)))
    if len(indices) == count:
        return weights
    all_weights = [sum(weights, arb(0)) * make_error_interval(negligible_bits)] * count
    for index, weight in zip(indices, weights, strict=True):
        all_weights[index] = weight
    return all_weights
