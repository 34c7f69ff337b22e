"""Rows that are not ballots: empty rows and repeated headers are skipped, and totals rejected."""

import re
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...election.names import fold_name, normalize_name
from ...support.errors import InputError
from ..core.context import ReadContext
from .cells import parse_number
from .rows import RowBatch
from .schema import CANDIDATE_COLUMNS, LONG, TableSchema

# This pattern is also given to Arrow, so it keeps to the syntax that RE2 shares.
_TOTAL_LABEL = re.compile(
    r"\s*(?:(?:(?:grand |sub ?-?|column |overall )?totals?|sum of|averages?|avg\.?)(?: [a-z]+){0,3}"
    r"|(?:mean|median)(?: (?:rank|ranking|score)s?)?|sum|overall|summe|gesamt"
    r"|all (?:ballots|votes|voters|responses))[\s:.]*$"
)
_TOTAL_MESSAGE = "the row is a total or an average, not a ballot; delete it"
_MAX_SUMMED_CELLS = 20_000


class RowFilter:
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        self._schema, self._context = schema, context
        header, layout = schema.header, schema.layout
        self._header_cells = [field.text for field in header.fields]
        while self._header_cells and not self._header_cells[-1]:
            self._header_cells.pop()
        self._header_pattern = None
        # Concatenated files repeat their header. One that could be a ballot is read as a ballot.
        text = header.fields[layout.columns[-1]].text
        is_unambiguous = not context.options.header and layout.inference is None
        is_plain = header.row_count == 1 and not header.is_column_names
        if text and is_plain and is_unambiguous and not text.isdecimal():
            literal = re.sub(r"([\\.^$*+?{}\[\]|()])", r"\\\1", text.lower())
            self._header_pattern = re.compile(rf"\s*{literal}\s*$")

    def remove_non_ballots(self, rows: RowBatch) -> RowBatch:
        blank_rows = rows.find_blank_rows(self._schema.layout.columns[0])
        removed = [blank_rows, self._find_repeated_headers(rows)]
        if not any(map(len, removed)):
            return rows
        return rows[np.delete(np.arange(len(rows)), np.concatenate(removed))]

    def _find_repeated_headers(self, rows: RowBatch) -> NDArray[Any]:
        column, width = self._schema.layout.columns[-1], len(self._header_cells)
        if self._header_pattern is None or column >= rows.width:
            return np.empty(0, np.intp)
        indices = [
            index
            for index in rows.find_matches(column, self._header_pattern).tolist()
            if list(map(normalize_name, rows.get_row(index)[:width])) == self._header_cells
        ]
        return np.array(indices, np.intp)

    def check_rows(self, rows: RowBatch) -> None:
        """Raise for a row that is wider than the header, or that is labelled as a total."""
        width = len(self._schema.header.fields)
        if rows.has_cells_from(width):
            advice = "" if self._schema.header.row_count else ", or give --columns"
            raise InputError(
                f"the row has more cells than the expected {width}; put quotes around a cell that "
                f"contains the separator{advice}"
            )
        if self._schema.header.is_column_names and 0 in self._schema.layout.columns:
            indices = []
        else:
            indices = rows.find_matches(0, _TOTAL_LABEL).tolist()
        for index in {*indices, len(rows) - 1}:
            label = next(filter(str.strip, rows.get_row(index)), "")
            if _TOTAL_LABEL.match(fold_name(label)) and label not in self._context.candidates.names:
                self._context.reject_ambiguity(_TOTAL_MESSAGE)

    def check_last_row(self, rows: RowBatch) -> None:
        """Raise if the last row of a small table is the sum or the mean of the rows above it."""
        schema = self._schema
        if schema.layout.kind == LONG or not 2 < len(rows) <= _MAX_SUMMED_CELLS // rows.width:
            return
        last_row = rows.get_row(len(rows) - 1) + [""] * len(schema.header.fields)
        if schema.layout.kind == CANDIDATE_COLUMNS and any(
            last_row[c] for c in schema.layout.columns
        ):
            summed = list(schema.layout.columns)
        elif not any(last_row[column].strip() for column in schema.layout.columns):
            summed = schema.used_columns[len(schema.layout.columns) :]
        else:
            return
        if not summed or max(summed) >= rows.width:
            return
        values, indices = rows.encode_columns(summed)
        numbers = np.array([_parse_small_number(str(value)) for value in values], object)[indices]
        earlier, last = numbers[:, :-1], numbers[:, -1]
        term_counts = (earlier != 0).sum(axis=1)
        # A ballot can equal the sums by chance, unless several rows contribute to each.
        min_terms = 3 if summed[0] in schema.layout.columns else 2
        is_sum = (earlier.sum(axis=1) == last).all() and (term_counts >= min_terms).all()
        is_first_fraction = (last % 1 != 0).any() and not (earlier % 1 != 0).any()
        errors = np.abs(earlier.sum(axis=1) - last * term_counts)
        is_mean = is_first_fraction and (10 * errors <= term_counts).all()
        if is_sum or is_mean:
            self._context.reject_ambiguity(
                "the last row equals the total or the average of the rows above it; delete it if "
                "it is one, or move it up if it is a ballot"
            )


def _parse_small_number(cell: str) -> Decimal | int:
    """Return 0 for text, and for a number too large for Decimal's remainder."""
    number = parse_number(cell)
    return number if number is not None and abs(number) < 10**18 else 0
