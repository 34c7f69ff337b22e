"""Checks of a schema against the first rows. They can reject a table, never change its schema."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from ...election.names import fold_name
from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.options import ReadOptions
from . import header_words
from .cells import is_unranked, parse_number
from .layouts.view import Sample
from .schema import RANK_COLUMNS, TableSchema

_MIN_SERIAL_ROWS = 5


def check_sample(schema: TableSchema, sample: Sample, options: ReadOptions) -> None:
    if not sample or options.format_1 or options.no_header:
        return
    checker = _SampleChecker(schema, sample, options)
    checker.check_row_width()
    checker.check_count_column()
    if options.columns is None and schema.layout.kind == RANK_COLUMNS:
        checker.check_omitted_ranks()
    if schema.layout.has_bare_names and options.candidates is None and options.columns is None:
        checker.check_candidate_columns()


def make_omitted_rank_error(label: str) -> InputError:
    return InputError(
        f"the column {quote_text(label)} holds candidates' names, but its rank is not recognised; "
        "list all rank columns, best first, with --columns"
    )


class _SampleChecker:
    def __init__(self, schema: TableSchema, sample: Sample, options: ReadOptions) -> None:
        self._schema, self._sample, self._options = schema, sample, options
        self._fields, self._columns = schema.header.fields, schema.layout.columns
        self._width = max(map(len, sample))
        self._parse_number = cache(parse_number)
        excluded = {*schema.used_columns, *schema.ignored_columns}
        self._unused_columns = [
            column
            for column in range(min(self._width, len(self._fields)))
            if column not in excluded and not self._fields[column].is_metadata
        ]

    def _get_cells(self, column: int) -> list[str]:
        return [row[column].strip() if column < len(row) else "" for row in self._sample]

    def _get_numbers(self, column: int) -> list[Decimal | None]:
        return list(map(self._parse_number, self._get_cells(column)))

    def _quote_header(self, column: int) -> str:
        return quote_text(self._schema.get_label(column))

    def check_row_width(self) -> None:
        """An unquoted separator in the header shifts the columns after it."""
        header_width = self._schema.header.get_labelled_width()
        missing_count = header_width - self._width
        if not self._schema.separator or missing_count <= 0:
            return
        # Omitted trailing ranks are usual, and shift nothing unless other columns precede.
        is_ragged = len(set(map(len, self._sample))) > 1
        if self._schema.layout.kind == RANK_COLUMNS and (min(self._columns) == 0 or is_ragged):
            return
        if missing_count == 1 or missing_count < self._width:
            raise InputError(
                f"the header has {header_width} cells but no row has more than {self._width}; put "
                "quotes around a header that contains the separator, or add the missing cells"
            )

    def check_count_column(self) -> None:
        column = self._schema.count_column
        is_hash = column in self._schema.implicit_columns and self._fields[column or 0].text == "#"
        if column is not None and is_hash and self._is_serial(column):
            raise InputError(
                "the column '#' may hold row numbers or numbers of voters; name it with "
                "--ignore-columns or with --count-column"
            )

    def _is_serial(self, column: int) -> bool:
        numbers = self._get_numbers(column)
        first = numbers[0]
        if first is None or len(numbers) < _MIN_SERIAL_ROWS:
            return False
        return numbers == [first + index for index in range(len(numbers))]

    def check_omitted_ranks(self) -> None:
        """A column of candidates' names whose header is not recognised is probably a rank."""
        names = {
            fold_name(cell) for column in self._columns for cell in set(self._get_cells(column))
        }
        if self._options.candidates is not None:
            names = {fold_name(str(name)) for name in self._options.candidates.indices}
        for column in self._unused_columns:
            text = self._fields[column].text
            is_metadata = text and header_words.is_metadata_header(text) and not text.endswith("?")
            # Where unlisted names are dropped, the header could itself be a ballot.
            if is_metadata and not self._options.ignore_unlisted:
                continue
            cells = [fold_name(cell) for cell in self._get_cells(column) if not is_unranked(cell)]
            matches = [cell for cell in cells if cell in names and parse_number(cell) is None]
            if 2 * len(matches) > len(cells):
                raise make_omitted_rank_error(self._schema.get_label(column))

    def check_candidate_columns(self) -> None:
        """Without a declared list, only the cells can show that a header was misjudged."""
        numbers = {column: self._get_numbers(column) for column in self._columns}
        ambiguous = [c for c in self._unused_columns if self._resembles_candidate(c, numbers)]
        largest = max((n for column in numbers.values() for n in column if n), default=0)
        if largest > len(self._columns) and not self._options.scores:
            others = *self._unused_columns, *self._schema.implicit_columns
            ambiguous += [column for column in others if self._fills_gaps(column, numbers)]
            excess_counts = {
                column: len({n for n in values if n is not None and n > len(self._columns)})
                for column, values in numbers.items()
            }
            if Counter(excess_counts.values())[0] >= 2:
                ambiguous += [column for column, count in excess_counts.items() if count >= 3]
        if self._options.scores or largest > len(self._columns):
            serial = [column for column in self._columns if self._is_serial(column)]
            ambiguous += serial if len(serial) < len(self._columns) else []
        if ambiguous:
            raise InputError(
                f"the column {self._quote_header(ambiguous[0])} may or may not be a candidate; "
                "list the candidates with --candidates, or their columns with --columns"
            )

    def _resembles_candidate(self, column: int, numbers: dict[int, list[Decimal | None]]) -> bool:
        text = self._fields[column].text
        if header_words.is_serial_header(text) or (not text and column < min(self._columns)):
            return False
        if header_words.has_serial_word(text) and not self._options.scores:
            return self._fills_gaps(column, numbers)
        cells = [cell for cell in self._get_cells(column) if not is_unranked(cell)]
        low, high = Decimal(1), Decimal(len(self._fields))
        if self._options.scores:
            scores = [n for values in numbers.values() for n in values if n is not None]
            low, high = min([low, *scores]), max([high, *scores])
        values = list(map(self._parse_number, cells))
        is_in_range = bool(cells) and all(n is not None and low <= n <= high for n in values)
        return is_in_range and not (header_words.has_serial_word(text) and self._is_serial(column))

    def _fills_gaps(self, column: int, numbers: dict[int, list[Decimal | None]]) -> bool:
        """Return whether each row's value is a rank that the candidates' columns do not use."""
        rows: Sequence[Sequence[Decimal | None]] = list(zip(*numbers.values(), strict=True))
        entries = [
            (number, row)
            for cell, number, row in zip(
                self._get_cells(column), self._get_numbers(column), rows, strict=True
            )
            if not is_unranked(cell)
        ]
        return bool(entries) and all(
            number is not None and 1 <= number <= len(self._fields) and number not in row
            for number, row in entries
        )
