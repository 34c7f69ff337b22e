"""The ballot batches that every reader yields, and the rules for ranks that all formats share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...election.pairwise import RankMatrix
from ...election.weights import RationalArray
from .candidate_registry import FIRST_CANDIDATE, SKIPPED
from .token_cache import TokenCache, pack_integers

# Set on the code of a mark that has the same rank as the preceding mark.
TIED = 1 << 16

_CELLS_PER_MATRIX = 1 << 23
# Up to this many codes, comparing each mark with all of them is faster than scattering marks.
_MAX_COMPARED_CODES = 24
_RANK_TYPES = ((np.uint8, 2**8 - 1), (np.uint16, 2**16 - 1), (np.uint32, 2**32 - 1))


@dataclass(repr=False, kw_only=True)
class BallotBatch:
    counts: RationalArray | None = None
    """The number of voters who cast each ballot; 1 if None."""
    weights: RationalArray | None = None
    """The weight of each of those voters. A numerator of 0 marks an unweighted ballot."""

    def __len__(self) -> int:
        raise NotImplementedError

    def iter_rank_matrices(self, code_count: int) -> Iterator[tuple[slice, RankMatrix]]:
        """Yield each code's rank on each ballot. A candidate marked twice keeps the better rank."""
        step = _CELLS_PER_MATRIX // code_count
        for start in range(0, len(self), step):
            ballots = slice(start, min(start + step, len(self)))
            yield ballots, self._build_rank_matrix(ballots, code_count)

    def _build_rank_matrix(self, ballots: slice, code_count: int) -> RankMatrix:
        raise NotImplementedError

    def is_permutation(self, matrix: RankMatrix) -> bool:
        """Return True only if every ballot of `matrix` marks each candidate once, with no ties."""
        return False

    def count_marks(self, ballots: slice) -> NDArray[Any] | None:
        """Return each ballot's number of marks for candidates, or None if none can repeat."""
        return None


def _allocate_matrix(code_count: int, ballot_count: int, max_rank: int) -> RankMatrix:
    dtype, unranked = next(entry for entry in _RANK_TYPES if max_rank < entry[1])
    return np.full((code_count, ballot_count), unranked, dtype)


def _marks_every_candidate(matrix: RankMatrix, mark_count: int) -> bool:
    ranks = matrix[FIRST_CANDIDATE:]
    return 0 < mark_count == len(ranks) and int(ranks.max()) <= mark_count


@dataclass(repr=False)
class MarkBatch(BallotBatch):
    """Ballots of any lengths, as one concatenated run of marks."""

    codes: NDArray[Any]
    lengths: NDArray[Any]
    ranks: NDArray[Any] | None = None
    """Each mark's rank, from 1, or NOT_COMPARED. If None, marks run from best to worst."""

    def __post_init__(self) -> None:
        self._offsets = np.concatenate(([0], self.lengths.cumsum()))

    def __len__(self) -> int:
        return len(self.lengths)

    @staticmethod
    def concatenate_batches(batches: Sequence["MarkBatch"]) -> "MarkBatch":
        if len(batches) == 1:
            return batches[0]
        parts = [(batch.codes, batch.lengths, batch._get_ranks()) for batch in batches]
        return MarkBatch(*map(np.concatenate, zip(*parts, strict=True)))

    def _get_ranks(self) -> NDArray[Any]:
        if self.ranks is None:
            self.ranks = np.arange(1, len(self.codes) + 1) - self._offsets[:-1].repeat(self.lengths)
        return self.ranks

    def select_ballots(self, indices: NDArray[Any]) -> "MarkBatch":
        lengths = self.lengths[indices]
        shifts = self._offsets[indices] - (lengths.cumsum() - lengths)
        marks = np.arange(lengths.sum()) + shifts.repeat(lengths)
        return MarkBatch(
            self.codes[marks], lengths, None if self.ranks is None else self.ranks[marks]
        )

    def _build_rank_matrix(self, ballots: slice, code_count: int) -> RankMatrix:
        lengths, offsets = self.lengths[ballots], self._offsets[ballots]
        marks = slice(offsets[0], self._offsets[ballots.stop])
        codes, ballot_count, max_length = self.codes[marks], len(lengths), int(lengths.max())
        is_rectangular = max_length * ballot_count == len(codes) and 2 * max_length <= ballot_count
        if self.ranks is None and is_rectangular and max_length:
            grid = GridBatch(codes.reshape(ballot_count, max_length).T)
            return grid._build_rank_matrix(slice(0, ballot_count), code_count)
        ranks = self._get_ranks()[marks]
        max_rank = int(ranks.max(initial=0))
        if is_rectangular and _is_small_grid(max_length, code_count, max_rank):
            shape = ballot_count, max_length
            grid_ranks = np.ascontiguousarray(ranks.astype(np.uint8).reshape(shape).T)
            return _compare_codes(codes.reshape(shape).T, grid_ranks, code_count)
        matrix = _allocate_matrix(code_count, ballot_count, max_rank)
        cells = np.multiply(codes, ballot_count, dtype=np.intp)
        cells += np.arange(ballot_count).repeat(lengths)
        np.minimum.at(matrix.ravel(), cells, ranks.astype(matrix.dtype))
        return matrix

    def is_permutation(self, matrix: RankMatrix) -> bool:
        return self.ranks is None and _marks_every_candidate(matrix, int(self.lengths.max()))

    def count_marks(self, ballots: slice) -> NDArray[Any]:
        offsets = self._offsets[ballots.start : ballots.stop + 1]
        others = np.flatnonzero(self.codes[offsets[0] : offsets[-1]] < FIRST_CANDIDATE)
        if not len(others):
            return self.lengths[ballots]
        return np.asarray(
            self.lengths[ballots] - np.diff(others.searchsorted(offsets - offsets[0]))
        )


@dataclass(repr=False)
class GridBatch(BallotBatch):
    """Ballots of one length: `codes[k, ballot]` is a mark, and all marks in row k have one rank."""

    codes: NDArray[Any]
    row_ranks: Sequence[int] | None = None
    """The rank of each row, in ascending order; 1, 2, 3… if None."""

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    def _build_rank_matrix(self, ballots: slice, code_count: int) -> RankMatrix:
        codes = self.codes[:, ballots]
        row_count, ballot_count = codes.shape
        ranks = self.row_ranks or range(1, row_count + 1)
        if _is_small_grid(row_count, code_count, max(ranks, default=0)):
            return _compare_codes(codes, np.array(ranks, np.uint8), code_count)
        matrix = _allocate_matrix(code_count, ballot_count, max(ranks, default=0))
        cells_of_ballots, cells = np.arange(ballot_count), matrix.ravel()
        for row in reversed(range(row_count)):  # A better mark overwrites a worse one.
            indices = np.multiply(codes[row], ballot_count, dtype=np.intp)
            indices += cells_of_ballots
            cells[indices] = ranks[row]
        return matrix

    def is_permutation(self, matrix: RankMatrix) -> bool:
        return self.row_ranks is None and _marks_every_candidate(matrix, len(self.codes))

    def count_marks(self, ballots: slice) -> NDArray[Any]:
        return count_per_ballot(self.codes[:, ballots] >= FIRST_CANDIDATE)


def _is_small_grid(row_count: int, code_count: int, max_rank: int) -> bool:
    return row_count > 0 and code_count <= _MAX_COMPARED_CODES and max_rank < 255


def _compare_codes(codes: NDArray[Any], ranks: NDArray[np.uint8], code_count: int) -> RankMatrix:
    """Build a rank matrix by comparing each row of marks with every code."""
    # The complement of a rank is largest for the best mark, and 0 where there is none.
    matrix = np.zeros((code_count, codes.shape[1]), np.uint8)
    first_code = max(int(codes.min()), SKIPPED + 1)
    complements, code_column = (
        matrix[first_code:],
        np.arange(first_code, code_count, dtype=np.uint8)[:, None],
    )
    matches = np.empty(complements.shape, bool)
    values = matches.view(np.uint8)
    for row, complement in zip(np.ascontiguousarray(codes, np.uint8), ~ranks, strict=True):
        np.equal(row, code_column, out=matches)
        values *= complement
        np.maximum(complements, values, out=complements)
    return np.invert(matrix, out=matrix)


@dataclass(repr=False)
class RankBatch(BallotBatch):
    """Ballots as ranks: `ranks[k, ballot]` is for the candidate `codes[k]`, as in a RankMatrix."""

    codes: Sequence[int]
    ranks: RankMatrix

    def __len__(self) -> int:
        return int(self.ranks.shape[1])

    def _build_rank_matrix(self, ballots: slice, code_count: int) -> RankMatrix:
        ranks = self.ranks[:, ballots]
        matrix = np.full((code_count, ranks.shape[1]), np.iinfo(ranks.dtype).max, ranks.dtype)
        matrix[list(self.codes)] = ranks
        return matrix


def count_per_ballot(mask: NDArray[np.bool_]) -> NDArray[Any]:
    dtype = np.uint8 if len(mask) < 256 else np.int32
    return np.asarray(np.add.reduce(mask.view(np.uint8), axis=0, dtype=dtype))


def build_ordered_batch(codes: NDArray[Any], lengths: NDArray[Any]) -> MarkBatch:
    """Return ballots whose marks run from best to worst, except where a code has TIED set."""
    if codes.max(initial=SKIPPED) < TIED:
        return MarkBatch(codes, lengths)
    steps = np.zeros(len(codes) + 1, np.int32)
    np.cumsum(codes < TIED, out=steps[1:])
    ranks = steps[1:] - (steps[lengths.cumsum() - lengths] - 1).repeat(lengths)
    return MarkBatch(codes & (TIED - 1), lengths, ranks)


def build_grouped_batch(ballots: Iterable[Iterable[Iterable[int]]]) -> MarkBatch:
    """Return ballots that are given as groups of tied codes, from best to worst."""
    codes: list[int] = []
    lengths = []
    for groups in ballots:
        start = len(codes)
        for group in groups:
            codes += (code | TIED if index else code for index, code in enumerate(group))
        lengths.append(len(codes) - start)
    return build_ordered_batch(pack_integers(codes), pack_integers(lengths))


def split_marks(
    rankings: Sequence[str], separator: str, codes: TokenCache
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the codes and lengths of rankings in text. One split serves the whole batch."""
    lengths = pack_integers(list(map(str.count, rankings, repeat(separator)))) + 1
    tokens = separator.join(rankings).split(separator) if rankings else []
    return codes.parse_to_array(tokens), lengths
