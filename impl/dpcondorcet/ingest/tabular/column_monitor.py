"""Checks on the values of unused columns, beyond the rows that the schema was checked against."""

from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.context import ReadContext
from .cells import is_rank_cell
from .header_words import is_contest_header, is_metadata_header
from .plausibility import make_omitted_rank_error
from .rows import RowBatch
from .schema import RANK_COLUMNS, TableSchema


class ColumnMonitor:
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        self._schema, self._names = schema, context.candidates.names
        options, layout = context.options, schema.layout
        excluded = {*schema.used_columns, *schema.ignored_columns}
        texts = {
            column: field.text
            for column, field in enumerate(schema.header.fields)
            if field.text and column not in excluded and not options.format_1
        }
        self._contests = {
            column: set[str]() for column in texts if is_contest_header(texts[column])
        }
        # A column after the ranks may be a rarely used last rank. Its first values show that.
        self._empty_columns = [
            column
            for column, text in texts.items()
            if layout.kind == RANK_COLUMNS and options.columns is None
            if column - 1 in layout.columns and not is_metadata_header(text)
        ]

    def observe_rows(self, rows: RowBatch) -> None:
        for column in [column for column in self._empty_columns if column < rows.width]:
            cells = [str(cell) for cell in rows.encode_columns([column]).values[:100]]
            if cells := [cell for cell in cells if not is_rank_cell(cell)]:
                self._empty_columns.remove(column)
            if 2 * sum(cell in self._names for cell in cells) > len(cells):
                raise make_omitted_rank_error(self._schema.get_label(column))
        for column, contests in self._contests.items():
            if column < rows.width:
                contests.update(str(cell).strip() for cell in rows.encode_columns([column]).values)
            if len(contests - {""}) > 1:
                raise InputError(
                    f"the column {quote_text(self._schema.get_label(column))} has several values, "
                    "so the rows may belong to several contests; keep the rows of one, or name "
                    "the column with --ignore-columns"
                )
