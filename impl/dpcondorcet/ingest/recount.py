"""Ballots one by one, for a recount that shares none of this package's arithmetic."""

import sys
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..election.pairwise import NOT_COMPARED
from ..election.tally import Tally
from ..election.weights import Rational, RationalArray
from ..support.progress import report_progress
from .core.options import ReadOptions
from .core.streams import InputFile
from .counting import count_sources, iter_weighted_ranks, select_rank_rows
from .sources import open_source

# Each candidate's rank, or None if the candidate is not compared, and the ballot's weight.
# Bytes hold several ballots of that weight, with one rank below 128 for each candidate.
Ballot: TypeAlias = tuple[list[int | None] | bytes, Rational]

_CELLS_PER_STEP = 1 << 17
_MAX_BLOCK_CANDIDATES, _BLOCK_UNRANKED = 64, 127


def list_ballots(files: Sequence[Any], options: ReadOptions) -> tuple[Tally, Iterator[Ballot]]:
    """Return the tally, and the ballots with ranks in the order of its candidates."""
    # The candidates are known only at the end, so each file is read twice.
    files = list(map(_make_rereadable, files))
    tally, source_rows = count_sources(files, options)
    ballot_total = sum(source.ballots.total for source in tally.summary.sources)

    def iter_ballots() -> Iterator[Ballot]:
        for file, rows in zip(files, source_rows, strict=True):
            for ranks, weights, _ in iter_weighted_ranks(*open_source(file, options)):
                step = _CELLS_PER_STEP // len(rows)
                for start in range(0, ranks.shape[1], step):
                    report_progress("Recounting", start, ballot_total)
                    ballots = slice(start, start + step)
                    table = select_rank_rows(ranks[:, ballots], rows).T
                    yield from _convert_ballots(table, weights and weights.select_entries(ballots))

    return tally, iter_ballots()


def _convert_ballots(table: NDArray[Any], weights: RationalArray | None) -> Iterator[Ballot]:
    candidate_count = table.shape[1]
    if weights is None:
        weights = RationalArray(np.ones(len(table), np.int64))
    if table.min() == NOT_COMPARED:
        table = np.where(table == NOT_COMPARED, np.array(None), table)
    elif candidate_count <= _MAX_BLOCK_CANDIDATES and isinstance(weights.denominator, int):
        is_unranked = table == np.iinfo(table.dtype).max
        if (is_unranked | (table < _BLOCK_UNRANKED)).all():
            table = np.where(is_unranked, _BLOCK_UNRANKED, table).astype(np.uint8)
            _, first_rows, groups, sizes = np.unique_all(weights.numerators)
            # A block costs about as much as one single ballot for each candidate.
            is_block = sizes > candidate_count
            values = weights.select_entries(first_rows[is_block]).to_values()
            for group, value in zip(np.flatnonzero(is_block), values, strict=True):
                yield table[groups == group].tobytes(), value
            is_single = ~is_block[groups]
            table, weights = table[is_single], weights.select_entries(is_single)
    values = weights.to_values()
    yield from compress(zip(table.tolist(), values, strict=True), values)


def _make_rereadable(source: Any) -> InputFile:
    file = InputFile.from_path(source)
    if file.content is None:
        return file._replace(content=sys.stdin.buffer.read())
    if isinstance(file.content, bytes) or file.get_regular_path() or not file.content.exists():
        return file
    return file._replace(content=file.content.read_bytes())
