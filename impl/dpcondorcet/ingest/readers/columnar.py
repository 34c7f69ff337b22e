"""Tables that have column names and types: what data frames and Parquet files share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...support.errors import InputError
from ...support.progress import report_progress
from ..core.batch import BallotBatch
from ..core.context import ReadContext
from ..tabular.arrow_rows import ArrowRows, is_list_column
from ..tabular.header_search import SAMPLE_ROWS, build_schema, describe_missing_header
from ..tabular.rows import CELLS_PER_BATCH
from ..tabular.table import read_table
from ..tabular.vendors import parse_single_row

_MIN_ROWS_PER_BATCH = 1 << 11


def get_batch_size(column_count: int) -> int:
    return max(_MIN_ROWS_PER_BATCH, 3 * CELLS_PER_BATCH // max(column_count, 1))


def read_columns(
    names: Sequence[str],
    column_batches: Iterable[Sequence[Any]],
    row_count: int,
    context: ReadContext,
    index_columns: Sequence[int] = (),
) -> Iterator[BallotBatch]:
    """`index_columns` can have any role except that of a candidate who is not declared."""
    options = context.options
    with context.locate_errors(None):
        options.reject_options(["separator"], "a table that is not text")
        batches = _number_rows(column_batches, row_count)
        if (first := next(batches, None)) is None:
            raise InputError("there are no ballots; give at least one")
        rows, columns = first
        sample = rows.get_rows(max(2, min(SAMPLE_ROWS, 4096 // len(names))))
        header = parse_single_row(names, options.format == "indicator-columns")
        for column in index_columns:
            header.fields[column] = header.fields[column]._replace(is_metadata=True)
        list_columns = tuple(index for index, each in enumerate(columns) if is_list_column(each))
        header = header._replace(is_column_names=True, list_columns=list_columns)
        if (schema := build_schema(header, options, sample)) is None:
            raise InputError(describe_missing_header(options, "column"))
    row_batches = chain([rows], (rows for rows, _ in batches))
    return read_table(schema, sample, row_batches, context, None, "row")


def _number_rows(
    column_batches: Iterable[Sequence[Any]], row_count: int
) -> Iterator[tuple[ArrowRows, Sequence[Any]]]:
    start = 0
    for columns in column_batches:
        if columns and (length := len(columns[0])):
            report_progress("Counting ballots", start, row_count)
            yield ArrowRows(columns, np.arange(start + 1, start + length + 1)), columns
            start += length
