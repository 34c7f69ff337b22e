"""Ballots in Python: iterables of rankings, and integer arrays."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.amounts import parse_amounts, parse_positive_count, parse_weight
from ..core.batch import BallotBatch, GridBatch
from ..core.candidate_registry import FIRST_CANDIDATE
from ..core.context import ReadContext
from ..core.rankings import RankingParser

# Larger batches no longer fit in the processor's cache.
_LISTS_PER_BATCH, _ROWS_PER_BATCH = 1 << 12, 1 << 14


def read_rankings(rankings: Iterable[Any], context: ReadContext) -> Iterator[BallotBatch]:
    context.summary.format = context.summary.format or "rankings"
    iterator = iter(rankings)
    chunks = iter(lambda: list(islice(iterator, _LISTS_PER_BATCH)), [])
    parse_chunk = RankingParser(context.candidates).parse_rankings
    return _attach_amounts(chunks, parse_chunk, rankings, context)


def read_array(array: NDArray[Any], context: ReadContext) -> Iterator[BallotBatch]:
    """Each row lists candidates from best to worst."""
    context.summary.format = "integer array"
    (row_count, width), candidates = array.shape, context.candidates
    # As an unsigned integer a negative one is large, so one pass suffices for the usual array.
    low, high = 0, int(array.view(np.uint64).max()) if array.dtype == np.int64 else width
    if high >= width:
        low, high = int(array.min()), int(array.max())
    if not candidates.is_given and low >= 0 and high < width:
        # The array's shape determines the list, whatever any row holds.
        with context.locate_errors(None):
            candidates.declare_names(range(width))
    names = list(candidates.names.indices)
    is_identity = low >= 0 and high < len(names) and names == list(range(len(names)))
    parser = None if is_identity else RankingParser(candidates)

    def parse_chunk(rows: NDArray[Any]) -> BallotBatch:
        if parser is not None:
            return GridBatch(parser.encode_numbers(rows.ravel(), low, high).reshape(rows.shape).T)
        codes = np.ascontiguousarray(rows.astype(np.uint8 if high < 250 else np.int16).T)
        codes += FIRST_CANDIDATE
        return GridBatch(codes)

    starts = range(0, row_count, _ROWS_PER_BATCH)
    chunks = (array[start : start + _ROWS_PER_BATCH] for start in starts)
    return _attach_amounts(chunks, parse_chunk, array, context)


def _attach_amounts(
    chunks: Iterable[Any],
    parse_chunk: Callable[[Any], BallotBatch],
    source: Any,
    context: ReadContext,
) -> Iterator[BallotBatch]:
    """Pair the rankings with the caller's `counts` and `weights`."""
    counts = convert_amounts(context.options.counts, "counts", source)
    weights = convert_amounts(context.options.weights, "weights", source)

    def check_lengths(ballot_count: int, is_final: bool) -> None:
        for name, values in ("counts", counts), ("weights", weights):
            length = ballot_count if values is None else len(values)
            if length < ballot_count or (is_final and length > ballot_count):
                raise InputError(f"{name}= needs one number for each ranking; got {length:,}")

    def parse_batch(chunk: Any, offset: int) -> BallotBatch:
        def parse_range(ballots: range) -> BallotBatch:
            batch = parse_chunk(chunk[ballots.start - offset : ballots.stop - offset])
            if counts is not None:
                batch.counts = parse_amounts(
                    counts[ballots.start : ballots.stop], parse_positive_count
                )
            if weights is not None:
                batch.weights = parse_amounts(weights[ballots.start : ballots.stop], parse_weight)
            return batch

        ballots = range(offset, offset + len(chunk))
        return context.parse_records(
            parse_range, ballots, lambda index: f"ballot {offset + index + 1}"
        )

    ballot_count = 0
    for chunk in chunks:
        check_lengths(ballot_count + len(chunk), is_final=False)
        yield parse_batch(chunk, ballot_count)
        ballot_count += len(chunk)
    check_lengths(ballot_count, is_final=True)


def convert_amounts(values: Any, parameter: str, source: Any) -> list[Any] | NDArray[Any] | None:
    """Return `counts=` or `weights=` as a list or a numeric array, in the order of `source`."""
    if values is None:
        return None
    if (
        hasattr(values, "iloc")
        and hasattr(source, "iloc")
        and not values.index.equals(source.index)
    ):
        if not values.index.is_unique or not source.index.isin(values.index).all():
            raise InputError(
                f"the index of {parameter}= does not match the index of the ballots; align them, "
                "or pass .to_numpy() to match by position"
            )
        values = values.reindex(source.index)
    if hasattr(values, "to_numpy") and getattr(values, "ndim", 1) == 1:
        values = np.asarray(values)
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "iuf":
        return values
    if not isinstance(values, str | bytes | Mapping | set) and getattr(values, "ndim", 1) == 1:
        with suppress(TypeError):
            return list(values)
    description = quote_text(values) if isinstance(values, str) else f"a {type(values).__name__}"
    raise InputError(
        f"{parameter}= must be a list with one number for each ranking; got {description}"
    )
