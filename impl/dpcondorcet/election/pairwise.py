"""The inner loop of a tally: for each pair of candidates, the weight that prefers the first."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# One row per candidate and one column per ballot, in the narrowest unsigned type. Smaller is
# better, the type's maximum means unranked and last, and NOT_COMPARED neither wins nor loses.
# Row 0 is for a candidate whom no ballot names, so it holds each ballot's rank for the unranked.
RankMatrix: TypeAlias = NDArray[Any]
# int64 where every sum fits, and Python integers otherwise.
IntegerArray: TypeAlias = NDArray[Any]

NOT_COMPARED = 0

_COMPARISONS_PER_STEP = 1 << 21
# Visiting one pair of marks costs about as much as this many vectorised comparisons.
_MARK_PAIR_COST = 150
_SMALL_CANDIDATE_COUNT = 40
_SMALL_BALLOT_COUNT = 16
# A limb times the largest number of ballots in one call fits an int64.
_LIMB_BITS, _MAX_LIMB_BALLOTS, _MAX_LIMB_COUNT = 40, 1 << 22, 6

# Until it has freed one large block, glibc returns each batch's temporaries to the system and
# faults them in again, which can add half to a tally's time. This block is never accessed.
np.empty(1 << 23, np.uint8)


def count_wins(
    ranks: RankMatrix, weights: IntegerArray | None, is_permutation: bool = False
) -> IntegerArray:
    """Return wins[a, b], the weight of the ballots that rank a above b.

    Without `weights`, each ballot weighs 1. `is_permutation` saves the check that every ballot
    ranks every candidate with no ties.
    """
    row_count, ballot_count = ranks.shape
    if weights is not None and weights.dtype == object and 64 < ballot_count <= _MAX_LIMB_BALLOTS:
        bit_length = int(weights.max()).bit_length()
        if bit_length <= _LIMB_BITS * _MAX_LIMB_COUNT:
            return _count_by_limb(ranks, weights, bit_length)
    has_uncompared = not is_permutation and ranks.min() == NOT_COMPARED
    winners = losers = ranks
    if has_uncompared:
        # After subtracting 1, NOT_COMPARED wraps to the maximum, which is below nothing.
        winners, losers = ranks - 1, ranks - (ranks != NOT_COMPARED).view(np.uint8)
    if is_permutation and weights is None and row_count <= _SMALL_CANDIDATE_COUNT:
        return _count_permutations(ranks)
    if row_count > _SMALL_CANDIDATE_COUNT and not is_permutation:
        is_marked = ranks != ranks[0]
        mark_counts = np.count_nonzero(is_marked, axis=0)
        if int(mark_counts @ mark_counts) * _MARK_PAIR_COST < row_count**2 * ballot_count:
            return _count_sparse(winners, losers, is_marked, _fill_weights(weights, ballot_count))
    summer = _MaskSummer(weights, ballot_count)
    step = max(1, _COMPARISONS_PER_STEP // (row_count * ballot_count))
    wins = np.zeros((row_count, row_count), summer.dtype)
    if (
        row_count > _SMALL_CANDIDATE_COUNT
        and not has_uncompared
        and (is_permutation or _is_permutation(ranks))
    ):
        # There are no ties, so the upper triangle determines the lower one.
        for row in range(0, row_count, 2 * step):
            rows = slice(row, row + 2 * step)
            wins[rows, row:] = summer.sum_weights(winners[rows, None] < losers[row:])
        total = _fill_weights(weights, ballot_count).sum(keepdims=True)
        return np.where(np.tri(row_count, k=-1, dtype=bool), total - wins.T, wins)
    for row in range(1, row_count, step):  # Row 0 wins no comparison.
        wins[row : row + step] = summer.sum_weights(winners[row : row + step, None] < losers)
    return wins


def _count_permutations(ranks: RankMatrix) -> IntegerArray:
    """Compare each pair of a few candidates once; the reverse count is the remainder."""
    row_count, ballot_count = ranks.shape
    rows, columns = _list_pairs(row_count)
    mask, start = np.zeros((len(rows), -(-ballot_count // 64) * 64), bool), 0
    for row in range(1, row_count - 1):
        stop = start + row_count - 1 - row
        np.less(ranks[row], ranks[row + 1 :], out=mask[start:stop, :ballot_count])
        start = stop
    wins = np.zeros((row_count, row_count), np.int64)
    wins[1:, 0] = ballot_count
    wins[rows, columns] = counts = _count_bits(_pack_bits(mask))
    wins[columns, rows] = ballot_count - counts
    return wins


@cache
def _list_pairs(row_count: int) -> tuple[IntegerArray, IntegerArray]:
    rows, columns = np.triu_indices(row_count - 1, 1)
    return rows + 1, columns + 1


def _fill_weights(weights: IntegerArray | None, ballot_count: int) -> IntegerArray:
    return np.ones(ballot_count, np.int64) if weights is None else weights


def _count_by_limb(ranks: RankMatrix, weights: IntegerArray, bit_length: int) -> IntegerArray:
    wins = np.zeros((len(ranks), len(ranks)), object)
    for shift in range(0, bit_length, _LIMB_BITS):
        limb = (weights & (1 << _LIMB_BITS) - 1).astype(np.int64)
        wins += count_wins(ranks, limb).astype(object) << shift
        weights = weights >> _LIMB_BITS
    return wins


def _is_permutation(ranks: RankMatrix) -> bool:
    """Return whether every ballot ranks every candidate, with no ties."""
    row_count, ballot_count = ranks.shape
    if ranks[1:].max() >= row_count or ranks[0, 0] < row_count:
        return False
    is_used = np.zeros((row_count - 1) * ballot_count, bool)
    indices = np.multiply(ranks[1:], ballot_count, dtype=np.intp)
    indices += np.arange(-ballot_count, 0)
    is_used[indices] = True
    return bool(is_used.all())


class _MaskSummer:
    """Sums the weights under a mask, 64 ballots at a time: one popcount per weight bit."""

    def __init__(self, weights: IntegerArray | None, ballot_count: int) -> None:
        self.dtype = np.dtype(np.int64) if weights is None else weights.dtype
        self._weights = weights
        self._bit_planes: list[tuple[int, NDArray[np.uint64]]] | None = None
        if ballot_count <= _SMALL_BALLOT_COUNT:
            self._weights = _fill_weights(weights, ballot_count)
        elif weights is not None and weights.dtype != object:
            used_bits = int(np.bitwise_or.reduce(weights))
            bits = [bit for bit in range(used_bits.bit_length()) if used_bits >> bit & 1]
            self._bit_planes = [(bit, _pack_bits(weights & (1 << bit) != 0)) for bit in bits]

    def sum_weights(self, mask: NDArray[np.bool_]) -> IntegerArray:
        total: IntegerArray
        if self._weights is None:
            total = _count_bits(_pack_bits(mask))
        elif self._bit_planes is not None:
            words, total = _pack_bits(mask), np.zeros(mask.shape[:-1], np.int64)
            for bit, plane in self._bit_planes:
                total += _count_bits(words & plane) << bit
        elif self.dtype != object:
            total = mask @ self._weights
        else:
            weights = np.broadcast_to(self._weights, mask.shape)
            total = np.add.reduce(weights, axis=-1, where=mask, initial=0)
        return total


def _pack_bits(mask: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(mask, axis=-1, bitorder="little")
    if packed.shape[-1] % 8 == 0 and packed.flags.c_contiguous:
        return packed.view(np.uint64)
    words = np.zeros((*mask.shape[:-1], -(-packed.shape[-1] // 8)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def _count_bits(words: NDArray[np.uint64]) -> IntegerArray:
    return np.asarray(np.bitwise_count(words).sum(axis=-1, dtype=np.int64))


def _count_sparse(
    winners: RankMatrix, losers: RankMatrix, is_marked: NDArray[np.bool_], weights: IntegerArray
) -> IntegerArray:
    """Count short ballots over many candidates, in time that depends on the marks, not on m²."""
    row_count, ballot_count = is_marked.shape
    rows, ballots = np.divmod(np.flatnonzero(is_marked), ballot_count)
    order = np.argsort(ballots, kind="stable")
    rows, ballots = rows[order], ballots[order]
    winner, loser, weight = winners[rows, ballots], losers[rows, ballots], weights[ballots]

    # Credit each mark as if all other candidates were unranked, then correct for the marked ones.
    credit = (winner < losers[0, ballots]) * weight
    row_credits = np.zeros(row_count, weights.dtype)
    np.add.at(row_credits, rows, credit)
    wins = np.repeat(row_credits, row_count)
    marks = np.arange(len(ballots))
    for offset in range(1, row_count):
        marks = marks[marks + offset < len(ballots)]
        marks = marks[ballots[marks + offset] == ballots[marks]]
        if not len(marks):
            break
        for a, b in (marks, marks + offset), (marks + offset, marks):
            correction = (winner[a] < loser[b]) * weight[a] - credit[a]
            np.add.at(wins, rows[a] * row_count + rows[b], correction)
    wins[:: row_count + 1] = 0
    return wins.reshape(row_count, row_count)
