"""From sources to one Tally."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..election.candidates import CandidateMerger
from ..election.counter import MarginCounter
from ..election.defaults import merge_defaults
from ..election.margins import MarginMatrix
from ..election.pairwise import NOT_COMPARED, RankMatrix
from ..election.provenance import merge_provenance
from ..election.summary import BallotCounts, ReadSummary
from ..election.tally import Tally
from ..election.weights import RationalArray, sum_integers
from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.progress import track_progress
from .core.amounts import compute_total_weights
from .core.batch import BallotBatch, count_per_ballot
from .core.candidate_registry import FIRST_CANDIDATE, OVERVOTE, UNLISTED
from .core.context import ReadContext
from .core.options import ReadOptions
from .core.streams import InputFile
from .sources import open_source

# Counting costs m² per source, so sources below this many cells are counted together.
_MAX_BUFFERED_CELLS = 1 << 22


class WeightedRanks(NamedTuple):
    ranks: RankMatrix
    weights: RationalArray | None
    is_permutation: bool


class CountResult(NamedTuple):
    tally: Tally
    source_rows: list[NDArray[Any]]
    """For each source, the row in its rank matrices of each of the tally's candidates."""


def iter_weighted_ranks(
    context: ReadContext, batches: Iterable[BallotBatch]
) -> Iterator[WeightedRanks]:
    """Yield a source's ballots, with the rule for unranked candidates applied."""
    for batch in batches:
        weights = compute_total_weights(batch)
        for ballots, matrix in batch.iter_rank_matrices(context.candidates.code_count):
            unranked = (1 << 8 * matrix.itemsize) - 1
            is_permutation = batch.is_permutation(matrix)
            counts = context.summary.ballots
            if batch.counts is None:
                counts.total += matrix.shape[1]
            else:
                counts.total += sum_integers(batch.counts.numerators[ballots])
            if not is_permutation:
                _count_irregular_ballots(counts, batch, ballots, matrix, unranked)
            ranks = matrix[OVERVOTE:]
            ranks[0] = unranked
            if context.summary.unranked == "ignored":
                ranks[ranks == unranked] = NOT_COMPARED
            yield WeightedRanks(ranks, weights and weights.select_entries(ballots), is_permutation)


def _count_irregular_ballots(
    counts: BallotCounts, batch: BallotBatch, ballots: slice, matrix: RankMatrix, unranked: int
) -> None:
    def count_voters(mask: NDArray[Any]) -> int:
        if batch.counts is None or not mask.any():
            return int(np.count_nonzero(mask))
        return sum_integers(batch.counts.numerators[ballots][mask])

    is_marked = matrix != unranked
    marked_counts = count_per_ballot(is_marked[FIRST_CANDIDATE:])
    mark_counts = batch.count_marks(ballots)
    if mark_counts is None:
        marked_counts = count_per_ballot((is_marked & (matrix != NOT_COMPARED))[FIRST_CANDIDATE:])
    else:
        counts.with_repeat += count_voters(mark_counts > marked_counts)
    counts.blank += count_voters(marked_counts == 0)
    counts.with_overvote += count_voters(is_marked[OVERVOTE])
    counts.with_dropped_name += count_voters(is_marked[UNLISTED])


def count_sources(sources: Sequence[Any], options: ReadOptions) -> CountResult:
    """Count one source of any kind, or several files."""
    merger, counter = CandidateMerger(), MarginCounter()
    provenances, contexts, row_maps, file_ids = [], [], [], set()
    margins: MarginMatrix | None = None
    previous_mapping: object = None
    for source in track_progress(sources, "Reading ballots") if len(sources) > 1 else sources:
        context, batches = open_source(source, options)
        if len(sources) > 1 and (file_id := _get_file_id(source)) is not None:
            if file_id in file_ids:
                context.record_inference("the file is named twice", "name it once")
            file_ids.add(file_id)
        buffered, margins = _count_source(context, batches, can_buffer=len(sources) > 1)
        with context.locate_errors(None):
            names, rows = _finish_source(context)
            if len(sources) == 1:
                assert margins is not None
                margins, row_map = margins.select_rows(rows), np.array(rows, np.intp)
            else:
                indices = merger.add_list(names, context.candidates.is_declared and bool(names))
                if (indices, rows) != previous_mapping:  # With a declared list, they never change.
                    previous_mapping, row_map = (indices, rows), np.zeros(len(merger), np.intp)
                    row_map[indices] = rows
                for ranks, weights, _ in buffered:
                    counter.add_ballots(select_rank_rows(ranks, np.append(0, row_map)), weights)
                if margins is not None:
                    counter.add_margins(margins.select_rows(row_map.tolist()))
        provenances.append(context.get_provenance())
        contexts.append((context.defaults, context.summary))
        row_maps.append(row_map)
    if len(sources) > 1:
        names, order = merger.get_candidates()
        margins = counter.compute_margins()
        margins = margins and margins.select_rows([index + 1 for index in order])
        row_maps = [
            np.append(rows, np.zeros(len(order) - len(rows), int))[order] for rows in row_maps
        ]
    # Checked last, since all ballots of one precinct may name the same candidate.
    if margins is None or len(names) < 2:
        raise context.make_error(
            None, "there are fewer than two candidates; list all who stood with --candidates"
        )
    defaults, summaries = zip(*contexts, strict=True)
    provenance = provenances[0] if len(sources) == 1 else merge_provenance(provenances)
    tally = Tally.from_matrix(
        names, margins, provenance, merge_defaults(defaults), ReadSummary(summaries)
    )
    return CountResult(tally, row_maps)


def select_rank_rows(ranks: RankMatrix, rows: NDArray[Any]) -> RankMatrix:
    """A candidate who first appears after this batch has the ranks of row 0."""
    return ranks[np.where(rows < len(ranks), rows, 0)]


def _count_source(
    context: ReadContext, batches: Iterable[BallotBatch], can_buffer: bool
) -> tuple[list[WeightedRanks], MarginMatrix | None]:
    """Return the ballots of a small source, or the margins of a large one."""
    counter, buffered, cell_count = MarginCounter(), [], 0
    for ballots in iter_weighted_ranks(context, batches):
        buffered.append(ballots)
        cell_count += ballots.ranks.size
        if not can_buffer or cell_count > _MAX_BUFFERED_CELLS:
            try:
                while buffered:
                    counter.add_ballots(*buffered.pop())
            except InputError as error:
                raise context.make_error(None, error) from None
    with context.locate_errors(None):
        return buffered, counter.compute_margins()


def _finish_source(context: ReadContext) -> tuple[list[Any], Sequence[int]]:
    registry, summary = context.candidates, context.summary
    if not summary.ballots.total:
        raise InputError("there are no ballots; give at least one")
    names, rows = registry.get_candidates()
    is_empty = summary.ballots.blank == summary.ballots.total or not any(rows)
    if registry.dropped_names and is_empty:
        context.reject_ambiguity(
            "every name on the ballots would be dropped as unlisted, starting with "
            f"{quote_text(next(iter(registry.dropped_names)))}; check the list of candidates"
        )
    summary.candidate_count, summary.candidate_origin = len(names), registry.origin
    summary.dropped_names = list(registry.dropped_names)
    return names, rows


def _get_file_id(source: Any) -> object:
    content = InputFile.from_path(source).content
    if not isinstance(content, os.PathLike):
        return content and id(content)
    status = os.stat(content)
    return status.st_dev, status.st_ino
