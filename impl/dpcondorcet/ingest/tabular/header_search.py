"""The search for a table's header among its first rows, and the schema that follows from it.

A dialect sniffer would let any ballot change how the others are read. Here the header is the
first row that identifies itself, and it also determines the separator.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...election.names import fold_name
from ...support.errors import InputError
from ...support.limits import MAX_CANDIDATES, MAX_COLUMNS
from ..core.context import ReadContext
from ..core.options import ReadOptions
from .cells import is_rank_cell, parse_number
from .layouts import match_layout
from .layouts.headerless import build_headerless_layout
from .layouts.view import NO_HEADER_ADVICE, HeaderView, Sample
from .roles import assign_roles, check_amount_columns
from .schema import (
    CANDIDATE_COLUMNS,
    INDICATOR_COLUMNS,
    LONG,
    RANK_COLUMNS,
    RANKING_COLUMN,
    Field,
    Header,
    HeaderError,
    TableSchema,
)
from .vendors import parse_dominion_header, parse_single_row, parse_survey_header

MAX_TITLE_ROWS = 40
SAMPLE_ROWS = 100


class OpeningRow(NamedTuple):
    number: int
    cells: Sequence[str]


class TableStart(NamedTuple):
    """A possible header. `schema` is an error if the header is ambiguous."""

    schema: TableSchema | HeaderError
    number: int
    """The number of the header's first row or line."""
    last_header_number: int
    sample: list[OpeningRow]
    title_rows: list[OpeningRow]

    @property
    def is_recognized(self) -> bool:
        schema = self.schema
        return (
            schema.is_recognized if isinstance(schema, HeaderError) else schema.layout.is_recognized
        )

    @property
    def has_wide_title(self) -> bool:
        """Whether a row of several cells is above, which could have been the real header."""
        return any(sum(map(bool, row.cells)) > 1 for row in self.title_rows)

    @property
    def holds_numbers(self) -> bool:
        columns = () if isinstance(self.schema, HeaderError) else self.schema.layout.columns
        cells = {row.cells[c] for row in self.sample[:5] for c in columns if c < len(row.cells)}
        return any(parse_number(cell) is not None and not cell[0].isalpha() for cell in cells)

    @property
    def repeats_names(self) -> bool:
        """Whether the next row lists the same names, so that both rows are rankings."""
        schema = self.schema
        if isinstance(schema, HeaderError) or schema.layout.kind != CANDIDATE_COLUMNS:
            return False
        names = [fold_name(name) for name in schema.layout.names]
        cells = [fold_name(cell) for row in self.sample[:1] for cell in row.cells]
        is_header = cells == [fold_name(field.text) for field in schema.header.fields]
        has_name = any(cell in names and not is_rank_cell(cell) for cell in cells)
        return (
            has_name
            and not self.fits_sample
            and not (is_header and self._replace(sample=self.sample[1:]).fits_sample)
        )

    @property
    def fits_sample(self) -> bool:
        """Whether the next rows are numbers in the columns of a header of names."""
        if isinstance(self.schema, HeaderError) or not self.sample:
            return False
        width, columns = len(self.schema.header.fields), self.schema.layout.columns
        return all(
            not any(map(str.strip, row.cells[width:]))
            and all(is_rank_cell(row.cells[c]) for c in columns if c < len(row.cells))
            for row in self.sample[:2]
        )


def build_schema(
    header: Header, options: ReadOptions, sample: Sample, separator: str = ""
) -> TableSchema | None:
    """Return None if `header` identifies no layout. Raise HeaderError if it is ambiguous."""
    if len(header.fields) > MAX_COLUMNS:
        raise HeaderError(
            f"the table exceeds the limits of {MAX_COLUMNS:,} columns and {MAX_CANDIDATES:,} "
            "candidates; keep the columns of one question"
        )
    roles = assign_roles(header, options)
    if options.no_header:
        layout = build_headerless_layout(roles, options)
    elif (match := match_layout(HeaderView(header, roles, options, sample))) is None:
        return None
    else:
        layout = match
    check_amount_columns(header, layout, roles, options)
    # In the long format, all other columns are metadata unless a flag names them.
    unused = roles.implicit if layout.kind == LONG else []
    count_column, weight_column = (
        next((column for column in columns if column not in unused), None)
        for columns in (roles.count_columns, roles.weight_columns)
    )
    implicit = tuple(column for column in roles.implicit if column not in unused)
    return TableSchema(
        header, layout, count_column, weight_column, implicit, tuple(roles.ignored), separator
    )


def build_headerless_start(
    rows: list[OpeningRow], options: ReadOptions, separator: str
) -> TableStart:
    width = max((len(row.cells) for row in rows), default=0)
    if options.columns is None and options.candidates is not None:
        # The flags fix the width, so that no ballot can shift a column.
        extra_columns = options.count_column, options.weight_column, options.ignore_columns
        if all(column is None for column in extra_columns):
            widths = {CANDIDATE_COLUMNS: len(options.candidates), LONG: 3, RANKING_COLUMN: 1}
            width = widths.get(str(options.format), width)
        if options.format == RANK_COLUMNS:
            width = max(width, len(options.candidates))
    schema = build_schema(Header([Field("")] * width, row_count=0), options, [], separator)
    assert schema is not None
    return TableStart(schema, rows[0].number if rows else 1, 0, rows, [])


def find_table_start(
    rows_by_separator: dict[str, list[OpeningRow]], options: ReadOptions
) -> TableStart | None:
    """Find the header among the first non-empty rows, as each separator splits them."""
    starts = _iter_table_starts(rows_by_separator, options)
    first = next(starts, None)
    if first is None or first.is_recognized or first.fits_sample or options.header:
        return first
    # The first row may be a title in several cells.
    later = next((later for later in starts if _supersedes_header(later, first)), None)
    # Below a row of several cells, it is probably a ballot under an unrecognised header.
    is_ballot = first.has_wide_title and not first.holds_numbers
    is_flag_error = isinstance(first.schema, HeaderError) and options.columns is not None
    return later or (None if is_ballot and not is_flag_error else first)


def _supersedes_header(later: TableStart, first: TableStart) -> bool:
    """A ballot with a typo in it must never be taken for the header."""
    if later.is_recognized:
        # A ballot such as "1st,2nd" reads like a header of ranks, but no names follow it.
        is_by_rank = (
            isinstance(later.schema, TableSchema) and later.schema.layout.kind == RANK_COLUMNS
        )
        return not is_by_rank or (bool(later.sample) and not later.holds_numbers)
    if isinstance(later.schema, HeaderError) or not later.fits_sample:
        return False
    if any(parse_number(name) is not None for name in later.schema.layout.names):
        return False
    if isinstance(first.schema, HeaderError) or later.schema.separator != first.schema.separator:
        return True
    return later.schema.header.get_labelled_width() > first.schema.header.get_labelled_width()


def _iter_table_starts(
    rows_by_separator: dict[str, list[OpeningRow]], options: ReadOptions
) -> Iterator[TableStart]:
    row_limit = 1 if options.header else MAX_TITLE_ROWS
    positions = sorted(
        (row.number, order, separator, index)
        for order, (separator, rows) in enumerate(rows_by_separator.items())
        for index, row in enumerate(rows[:row_limit])
    )
    for _, same_line in groupby(positions, key=lambda position: position[0]):
        starts = []
        for _, _, separator, index in same_line:
            rows = rows_by_separator[separator]
            # A single cell shows no separator, and the ballots must not choose one.
            if len(rows[index].cells) > 1 or separator == "," or len(rows_by_separator) == 1:
                starts.append(_match_row(rows, index, separator, options))
        yield from sorted(filter(None, starts), key=_get_precedence)


def _get_precedence(start: TableStart) -> tuple[bool, bool, int]:
    if isinstance(start.schema, HeaderError):
        return not start.is_recognized, True, 0
    column_count = len(start.schema.layout.columns) if start.is_recognized else 0
    return not start.is_recognized, False, -column_count


def _match_row(
    rows: list[OpeningRow], index: int, separator: str, options: ReadOptions
) -> TableStart | None:
    def match_header(header: Header) -> TableStart | None:
        end = index + header.row_count
        schema: TableSchema | HeaderError | None
        try:
            schema = build_schema(header, options, [row.cells for row in rows[end:]], separator)
        except HeaderError as error:
            schema = error
        if schema is None:
            return None
        return TableStart(
            schema, rows[index].number, rows[end - 1].number, rows[end:], rows[:index]
        )

    cells = [row.cells for row in rows[index : index + 4]]
    if header := parse_survey_header(cells):
        return match_header(header)
    start = match_header(parse_single_row(cells[0], options.format == INDICATOR_COLUMNS))
    if not (start and start.is_recognized) and (header := parse_dominion_header(cells)):
        return match_header(header)
    return start


def resolve_table_start(
    start: TableStart | None, context: ReadContext, unit: str
) -> tuple[TableStart, TableSchema]:
    """Raise unless `start` is a usable header. Record an inference if it could be a ballot."""
    if start is None:
        raise context.make_error(None, describe_missing_header(context.options, unit))
    options = context.options
    with context.locate_errors(f"{unit} {start.number}"):
        if isinstance(start.schema, HeaderError):
            raise start.schema
        schema = start.schema
        if start.repeats_names and not options.no_header:
            raise InputError(describe_missing_header(options, unit))
        if not options.format_1:
            _check_title_rows(start, schema, options)
    is_named = any(map(str.isalpha, str(options.columns or "")))
    if not is_named and start.has_wide_title:
        context.record_inference(
            "a row of several cells is above the header, so the header could be a ballot",
            "give the ballot columns by their headers with --columns, or delete that row",
        )
    if schema.layout.inference:
        context.record_inference("the header could be a ballot", schema.layout.inference)
    return start, schema


def _check_title_rows(start: TableStart, schema: TableSchema, options: ReadOptions) -> None:
    """Raise if a row above the header could be a ballot, which would otherwise be dropped."""
    layout = schema.layout
    columns = layout.columns[1:2] if layout.kind == LONG else layout.columns
    names = {
        row.cells[column].strip()
        for row in (start.sample if start.title_rows else ())
        for column in columns
        if column < len(row.cells)
    }
    for row in start.title_rows:
        cells = [row.cells[column].strip() for column in columns if column < len(row.cells)]
        cells = [cell for cell in cells if cell]
        if layout.kind in (CANDIDATE_COLUMNS, INDICATOR_COLUMNS):
            numbers = [parse_number(cell) for cell in cells]
            limit = 1000 if options.scores or options.ranks else len(columns)
            is_ballot = bool(cells) and all(n is not None and n <= limit for n in numbers)
        else:
            is_ballot = any(cell in names or cell in (options.candidates or ()) for cell in cells)
        if is_ballot:
            raise InputError(
                f"this looks like the header, but row {row.number} above it could be a ballot; "
                "move the header to the top, or delete the rows above it"
            )


def describe_missing_header(options: ReadOptions, unit: str) -> str:
    names = "the names in --candidates" if options.candidates else "the candidates' names"
    sheet_advice = " (and a workbook's sheet with --sheet)" if unit == "row" else ""
    return (
        f"no header was recognised; head the columns with ranks (rank1, rank2) or with {names}, "
        f"or choose them with --columns{sheet_advice}; if the first row is a ballot, "
        f"{NO_HEADER_ADVICE}"
    )
