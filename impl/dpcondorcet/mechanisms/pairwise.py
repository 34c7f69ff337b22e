"""The paper's mechanisms, whose weights are products of contest probabilities."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache, reduce
from operator import itemgetter, mul
from typing import Any, ClassVar

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mat
from numpy.typing import NDArray

from ..sampling.precision import floor_midpoint
from ..sampling.weights import WeightIntervals
from ..support.progress import track_progress
from .base import Factors, IntegerArray, Mechanism
from .decay import (
    Decay,
    compute_cutoff_level,
    compute_exponential_weights,
    compute_working_precision,
    make_error_interval,
)

# The approximate cost of one logarithm or exponential, in multiplications.
_MULTIPLICATIONS_PER_LOG = 24
# Rows are split until their distinct factors fit in this many bits.
_MAX_FACTOR_BITS = 2**31
# From this length on, numbers are summed by a product with the matrix of their counts.
_MIN_COUNT_MATRIX_BITS = 1024
# From this resolution on, the powers and divisions that `compute_fused_weights` avoids are slow.
_MIN_FUSED_BITS = 4096

IndexMatrix = NDArray[np.intp]


class PairwiseMechanism(Mechanism):
    factors: ClassVar[Factors]

    @abstractmethod
    def get_contest_sensitivities(self) -> tuple[int, int]:
        """How far one ballot can change ln g(w), and ln(g(w)/g(−w)), per unit of λ."""

    def get_sensitivity(self, candidate_count: int) -> int:
        log_bound, log_odds_bound = self.get_contest_sensitivities()
        if candidate_count == 2:
            return log_bound
        return log_odds_bound + 2 * (candidate_count - 2) * log_bound

    def compute_losses(self, margins: IntegerArray) -> IntegerArray:
        losses: IntegerArray = -np.minimum(margins, 0).sum(axis=1)
        return losses

    def compute_weight_intervals(
        self, margins: IntegerArray, rate: fmpq, resolution: int
    ) -> WeightIntervals:
        if self.uses_signs_only:
            margins = np.sign(margins).astype(np.int64)

        def compute_divisors(indices: list[int], decay: Decay) -> list[arb]:
            rows = margins if len(indices) == len(margins) else margins[indices]
            return compute_row_divisors(self.factors, rows, decay)

        losses = self.compute_losses(margins).tolist()

        def compute_canonical() -> WeightIntervals:
            weights = compute_exponential_weights(losses, rate, resolution, compute_divisors)
            return WeightIntervals(weights)

        if resolution >= _MIN_FUSED_BITS and (
            weights := compute_fused_weights(self.factors, margins, losses, rate, resolution)
        ):
            return WeightIntervals(weights, compute_canonical=compute_canonical)
        return compute_canonical()

    def compute_winner_bound(self, outcome_count: int, exponent: arb) -> arb:
        # The rivals' probabilities of winning all contests among themselves sum to at most 1.
        contest_probability = 1 / self.factors.compute_divisor((-exponent).exp())
        weight = contest_probability ** (outcome_count - 1)
        return weight / (weight + 1 - contest_probability)


def compute_fused_weights(
    factors: Factors, margins: IntegerArray, losses: Sequence[int], rate: fmpq, resolution: int
) -> list[arb] | None:
    """Each weight as one exponential, e^-(rate · loss + Σ ln(1/h)); None if that is not faster."""
    count, min_loss, levels = len(losses), min(losses), factors.compute_levels(margins)
    precision, max_level = compute_working_precision(resolution, count), int(levels.max())
    distinct_levels, indices = _find_distinct_levels(levels, max_level)
    if (
        not _are_logarithms_faster(len(distinct_levels), indices)
        or len(distinct_levels) * precision > _MAX_FACTOR_BITS
        # The canonical evaluation skips negligible terms, and equal rows share one exponential.
        or max(max_level, max(losses) - min_loss) > compute_cutoff_level(rate, resolution)
        or len(set((indices**2).sum(axis=1).tolist())) < 0.9 * count
    ):
        return None
    decays = Decay(rate, precision).compute_values(distinct_levels)
    divisors = list(map(factors.compute_divisor, track_progress(decays, "Factors")))
    log_sums, error = _sum_logarithms(divisors, indices, precision)
    exponent, unit = -arb(rate), arb((1, precision))
    return [
        (exponent * (loss - min_loss) - (error + log_sum) / unit).exp()
        for loss, log_sum in zip(losses, track_progress(log_sums, "Weights"), strict=True)
    ]


def compute_row_divisors(factors: Factors, rows: IntegerArray, decay: Decay) -> list[arb]:
    """1 / Π h for each row of margins, from one interval for each distinct factor."""
    precision, levels = decay.precision, factors.compute_levels(rows)
    # Past the cutoff the decay is below the working precision, and one interval serves all levels.
    max_level, cutoff = int(levels.max()), compute_cutoff_level(decay.rate, precision)
    if max_level > cutoff:
        levels = np.minimum(levels, np.array(cutoff + 1, dtype=levels.dtype))
    distinct_levels, indices = _find_distinct_levels(levels, min(max_level, cutoff + 1))
    if len(distinct_levels) * precision > _MAX_FACTOR_BITS and len(rows) > 1:
        halves = np.array_split(rows, 2)
        return [
            divisor for half in halves for divisor in compute_row_divisors(factors, half, decay)
        ]

    if max_level > cutoff:
        decays = [*decay.compute_values(distinct_levels[:-1]), make_error_interval(precision)]
    else:
        decays = decay.compute_values(distinct_levels)
    divisors = list(map(factors.compute_divisor, track_progress(decays, "Factors")))
    if _are_logarithms_faster(len(divisors), indices):
        return multiply_by_logarithms(divisors, indices, precision)
    index_rows = (indices[row].tolist() for row in track_progress(range(len(rows)), "Weights"))
    return [reduce(mul, itemgetter(*row)(divisors)) for row in index_rows]


def _are_logarithms_faster(divisor_count: int, indices: IndexMatrix) -> bool:
    return _MULTIPLICATIONS_PER_LOG * (divisor_count + len(indices)) <= indices.size


def _find_distinct_levels(levels: IntegerArray, max_level: int) -> tuple[list[int], IndexMatrix]:
    """np.unique with its inverse, without the sort where the levels are dense."""
    if max_level > 4 * levels.size + 1024:
        distinct, indices = np.unique(levels, return_inverse=True)
        return distinct.tolist(), indices.reshape(levels.shape)
    small_levels = levels.astype(np.intp, copy=False)
    index_by_level = np.bincount(small_levels.ravel())
    distinct = index_by_level.nonzero()[0]
    index_by_level[distinct] = np.arange(len(distinct))
    return distinct.tolist(), index_by_level.take(small_levels)


def multiply_by_logarithms(
    divisors: Sequence[arb], indices: IndexMatrix, precision: int
) -> list[arb]:
    """Π divisors[indices[row]] for each row, by summing fixed-point logarithms."""
    log_sums, error = _sum_logarithms(divisors, indices, precision)
    unit = arb((1, precision))

    @cache
    def compute_product(log_sum: int) -> arb:
        return ((error + log_sum) / unit).exp()

    return list(map(compute_product, track_progress(log_sums, "Weights")))


def _sum_logarithms(
    divisors: Sequence[arb], indices: IndexMatrix, precision: int
) -> tuple[list[int], arb]:
    """Σ ln divisors[indices[row]] for each row and the sums' error, in units of 2^-precision."""
    unit = arb((1, precision))
    logs: list[Any] = [divisor.log() * unit for divisor in track_progress(divisors, "Logarithms")]
    # A true logarithm is in [0, ln 2], and each integer is within its radius plus 1 of it.
    integers = [max(int(floor_midpoint(log)), 0) for log in logs]
    error = arb(0, indices.shape[1] * (max(log.rad() for log in logs) + 1))
    return sum_rows(integers, indices), error


def sum_rows(numbers: Sequence[int], indices: IndexMatrix) -> list[int]:
    """Σ numbers[indices[row]] for each row, for long non-negative numbers."""
    bit_length = max(numbers).bit_length()
    # The count matrix costs one step for each distinct number, and limbs one for each 32 bits.
    if bit_length >= _MIN_COUNT_MATRIX_BITS and len(numbers) * 256 <= indices.shape[1] * bit_length:
        return _sum_rows_by_counts(numbers, indices)
    return _sum_rows_by_limbs(numbers, indices, bit_length // 32 + 1)


def _sum_rows_by_counts(numbers: Sequence[int], indices: IndexMatrix) -> list[int]:
    column = fmpz_mat(len(numbers), 1, list(map(fmpz, numbers)))
    sums = []
    for row in track_progress(range(len(indices)), "Sums"):
        counts = np.bincount(indices[row], minlength=len(numbers)).tolist()
        sums.append(int((fmpz_mat([counts]) * column)[0, 0]))
    return sums


def _sum_rows_by_limbs(numbers: Sequence[int], indices: IndexMatrix, limb_count: int) -> list[int]:
    """Sum 32 bits at a time in numpy, and then add the carries."""
    packed = b"".join(number.to_bytes(4 * limb_count, "little") for number in numbers)
    limbs = np.frombuffer(packed, dtype="<u4").reshape(-1, limb_count).T.astype(np.int64)
    limb_indices = track_progress(range(limb_count), "Sums")
    sums = np.array([limbs[i].take(indices).sum(axis=1) for i in limb_indices]).T
    lows, carries = (np.ascontiguousarray(part, dtype="<u4") for part in (sums, sums >> 32))
    return [
        int.from_bytes(low.tobytes(), "little") + (int.from_bytes(carry.tobytes(), "little") << 32)
        for low, carry in zip(lows, carries, strict=True)
    ]
