"""What the layout parsers share: the count and weight columns, and names in cells."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ....election.names import fold_name
from ....election.weights import Rational, RationalArray
from ....support.errors import InputError
from ...core.amounts import parse_amounts, parse_count, parse_weight
from ...core.batch import BallotBatch
from ...core.candidate_registry import OVERVOTE, SKIPPED
from ...core.context import ReadContext
from ..cells import check_not_error, has_decimal_point, is_dash, is_missing_marker, normalize_amount
from ..rows import RowBatch
from ..schema import TableSchema

_MARKERS = {
    **dict.fromkeys(("undervote", "under", "skipped"), SKIPPED),
    **dict.fromkeys(("overvote", "over"), OVERVOTE),
}


class LayoutParser:
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        self.schema, self.context = schema, context
        self.columns, self.candidates = schema.layout.columns, context.candidates

    def parse_rows(self, rows: RowBatch) -> BallotBatch:
        """Parse non-empty rows. It is called again on parts of `rows` to locate an error."""
        batch = self.parse_ballots(rows)
        batch.counts = self._parse_amounts(rows, self.schema.count_column, parse_count)
        batch.weights = self._parse_amounts(rows, self.schema.weight_column, parse_weight)
        return batch

    def parse_ballots(self, rows: RowBatch) -> BallotBatch:
        raise NotImplementedError

    def emit_batch(self, batch: BallotBatch, rows: RowBatch) -> Iterator[BallotBatch]:
        yield batch

    def finish_table(self) -> Iterator[BallotBatch]:
        """Yield any buffered ballots, and apply the checks that need the whole table."""
        return iter(())

    def _parse_amounts(
        self, rows: RowBatch, column: int | None, parse_value: Callable[[Any], Rational]
    ) -> RationalArray | None:
        if column is None:
            return None
        separator = self.schema.separator
        if has_decimal_point(separator) and column < rows.width:
            numbers = rows.get_numbers(column)
            if numbers is not None and numbers.min() >= 0 and numbers.max() < 2**53:
                return parse_amounts(numbers, parse_value)
        values, indices = rows.encode_columns([column])
        amounts = [parse_value(normalize_amount(str(value), separator)) for value in values]
        return RationalArray.from_values(amounts).select_entries(indices[0])

    def get_name_code(self, cell: str) -> int:
        """Return the code of a cell that holds one name or a marker such as "undervote"."""
        if cell and cell in self.candidates.names:
            return self.candidates.get_code(cell)
        word = fold_name(cell).replace(" ", "")
        is_format_1 = self.context.options.format_1
        if word in _MARKERS and not (is_format_1 and word in ("under", "over")):
            return _MARKERS[word]
        if is_dash(word) or (self.candidates.is_closed and is_missing_marker(cell)):
            return SKIPPED
        if not is_format_1:
            check_not_error(cell)
        # A column of integers with an empty cell is often saved as 1.0, 2.0.
        integer = re.fullmatch(r"([0-9]+)\.0+", word)
        return self.candidates.get_code(integer[1] if integer else cell.strip())

    def declare_names(self, names: list[str]) -> list[int]:
        if "" in names:
            raise InputError("a ballot column has no header; head it with the candidate's name")
        for name in names:
            check_not_error(name)
        if self.schema.layout.declares_names or self.context.options.format_1:
            return self.candidates.declare_names(names)
        return self.candidates.adopt_names(names, "columns")
