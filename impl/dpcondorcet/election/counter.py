"""Accumulation of batches of ballots, in memory that is independent of their number."""

from typing import NamedTuple

import numpy as np

from .margins import MarginMatrix, check_matrix_size, compute_common_denominator, select_dtype
from .pairwise import IntegerArray, RankMatrix, count_wins
from .weights import RationalArray, sum_integers


class _Batch(NamedTuple):
    ranks: RankMatrix
    weights: IntegerArray | None
    """In units of 1/denominator, as `total` is. None is a weight of 1 for every ballot."""
    total: int
    denominator: int
    is_permutation: bool = False


class MarginCounter:
    def __init__(self) -> None:
        # Only sums with denominators of similar length are merged. One running sum would take
        # time quadratic in the number of distinct denominators.
        self._partial_sums: list[MarginMatrix] = []
        self._denominator = 1
        # Counting a batch costs m² however few ballots it has, so small batches are buffered.
        self._pending_batches: dict[int, list[_Batch]] = {}
        self._pending_ballot_count = 0

    def add_ballots(
        self, ranks: RankMatrix, weights: RationalArray | None, is_permutation: bool = False
    ) -> None:
        """Add one ballot for each column of `ranks`. `is_permutation` is as in `count_wins`."""
        if weights is None:
            self._add_batch(_Batch(ranks, None, ranks.shape[1], 1, is_permutation))
            return
        denominators = weights.denominator
        distinct = {denominators} if isinstance(denominators, int) else set(denominators.tolist())
        # Computed before counting, so that input beyond a limit is rejected quickly.
        self._denominator = compute_common_denominator(
            {self._denominator, compute_common_denominator(distinct or {1})}
        )
        check_matrix_size(len(ranks) - 1, self._denominator)
        self._add_weighted(ranks, weights)

    def add_margins(self, margins: MarginMatrix) -> None:
        while self._partial_sums and (
            self._partial_sums[-1].denominator.bit_length()
            <= 1.5 * margins.denominator.bit_length()
        ):
            margins = self._partial_sums.pop().add_matrix(margins)
        self._partial_sums.append(margins)

    def compute_margins(self) -> MarginMatrix | None:
        """Return the margins of everything that was added, or None if there is no voter."""
        self._count_pending()
        if not self._partial_sums:
            return None
        margins = self._partial_sums[-1]
        for partial_sum in self._partial_sums[-2::-1]:
            margins = partial_sum.add_matrix(margins)
        return margins

    def _add_weighted(self, ranks: RankMatrix, weights: RationalArray) -> None:
        numerators, denominator = weights.share_denominator()
        if isinstance(denominator, int):
            self._add_batch(_Batch(ranks, numerators, sum_integers(numerators), denominator))
            return
        distinct = np.unique(denominator)
        is_small = denominator < distinct[len(distinct) // 2]
        for mask in is_small, ~is_small:
            self._add_weighted(ranks.compress(mask, axis=1), weights.select_entries(mask))

    def _add_batch(self, batch: _Batch) -> None:
        if batch.total == 0:
            return
        row_count, ballot_count = batch.ranks.shape
        check_matrix_size(row_count - 1, batch.total)
        self._pending_batches.setdefault(batch.denominator, []).append(batch)
        self._pending_ballot_count += ballot_count
        if self._pending_ballot_count >= 2 * row_count:
            self._count_pending()

    def _count_pending(self) -> None:
        for denominator, batches in self._pending_batches.items():
            total = sum(batch.total for batch in batches)
            ranks = concatenate_ranks([batch.ranks for batch in batches])
            check_matrix_size(len(ranks) - 1, total)
            weights = None
            if any(batch.weights is not None for batch in batches):
                parts = [
                    np.ones(batch.total, np.int64) if batch.weights is None else batch.weights
                    for batch in batches
                ]
                weights = np.concatenate(parts).astype(select_dtype(total), copy=False)
            wins = count_wins(ranks, weights, len(batches) == 1 and batches[0].is_permutation)
            self.add_margins(MarginMatrix(wins - wins.T, total, denominator))
        self._pending_batches, self._pending_ballot_count = {}, 0


def concatenate_ranks(matrices: list[RankMatrix]) -> RankMatrix:
    """Join the ballots of matrices that may differ in type and in their number of candidates."""
    if len(matrices) == 1:
        return matrices[0]
    dtype = np.result_type(*{matrix.dtype for matrix in matrices})
    shape = max(map(len, matrices)), sum(matrix.shape[1] for matrix in matrices)
    joined, start = np.empty(shape, dtype), 0
    for matrix in matrices:
        block = joined[:, start : start + matrix.shape[1]]
        block[: len(matrix)], block[len(matrix) :] = matrix, matrix[0]
        if matrix.dtype != dtype:
            block[block == np.iinfo(matrix.dtype).max] = np.iinfo(dtype).max
        start += matrix.shape[1]
    return joined
