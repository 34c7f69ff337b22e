"""The one path from rows to ballots, for delimited text, workbooks, Parquet and data frames."""

from collections.abc import Iterable, Iterator

from ..core.batch import BallotBatch
from ..core.context import Location, ReadContext
from .column_monitor import ColumnMonitor
from .layouts.view import Sample
from .parsers import PARSERS
from .pivot_guard import PivotGuard
from .plausibility import check_sample
from .row_filter import RowFilter
from .rows import RowBatch
from .schema import CANDIDATE_COLUMNS, LAYOUT_DESCRIPTIONS, LONG, TableSchema


def read_table(
    schema: TableSchema,
    sample: Sample,
    row_batches: Iterable[RowBatch],
    context: ReadContext,
    header_location: Location,
    unit: str,
) -> Iterator[BallotBatch]:
    """Yield the ballots in the rows below the header. `unit` is "line" or "row"."""
    _summarize_schema(schema, context)
    with context.locate_errors(header_location):
        check_sample(schema, sample, context.options)
        parser = PARSERS[schema.layout.kind](schema, context)
    row_filter, monitor = RowFilter(schema, context), ColumnMonitor(schema, context)
    pivot_guard = PivotGuard(schema, context)

    def parse_rows(rows: RowBatch) -> BallotBatch:
        row_filter.check_rows(rows)
        return parser.parse_rows(rows)

    for index, rows in enumerate(filter(len, map(row_filter.remove_non_ballots, row_batches))):
        numbers = rows.row_numbers
        if index == 0:
            with context.locate_errors(f"{unit} {numbers[-1]}"):
                row_filter.check_last_row(rows)
        batch = context.parse_records(parse_rows, rows, lambda row: f"{unit} {numbers[row]}")  # noqa: B023
        with context.locate_errors(None):
            monitor.observe_rows(rows)
        pivot_guard.observe_rows(rows, batch)
        yield from parser.emit_batch(batch, rows)
    with context.locate_errors(None):
        remaining_batches = list(parser.finish_table())
    pivot_guard.finish_table()
    yield from remaining_batches


def _summarize_schema(schema: TableSchema, context: ReadContext) -> None:
    summary, layout = context.summary, schema.layout
    if schema.header.vendor:
        summary.format += f"; a {schema.header.vendor} export"
    summary.layout = LAYOUT_DESCRIPTIONS[layout.kind]
    if layout.kind in (CANDIDATE_COLUMNS, LONG):
        summary.direction = "scores" if context.options.scores else "ranks"
    summary.columns_used = list(map(schema.get_label, layout.columns))
    if schema.count_column is not None:
        summary.count_column = schema.get_label(schema.count_column)
    if schema.weight_column is not None:
        summary.weight_column = schema.get_label(schema.weight_column)
    used = set(schema.used_columns)
    width = schema.header.get_labelled_width() or len(schema.header.fields)
    summary.columns_left_out = [schema.get_label(c) for c in range(width) if c not in used]
