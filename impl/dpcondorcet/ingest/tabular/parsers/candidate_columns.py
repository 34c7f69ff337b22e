"""One column per candidate: each cell holds a rank or a score."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....election.pairwise import RankMatrix
from ....support.errors import InputError
from ....support.escaping import quote_text
from ...core.batch import BallotBatch, RankBatch
from ...core.context import ReadContext
from ...core.token_cache import TokenCache
from ..rows import RowBatch
from ..schema import TableSchema
from .base import LayoutParser
from .numbers import (
    RANK_OR_SCORE_ADVICE,
    CellValueError,
    convert_to_ranks,
    is_direction_stated,
    parse_rank_cell,
)

# Up to this many candidates, comparing all pairs of scores is faster than sorting them.
_MAX_COMPARED_COLUMNS = 64


class CandidateColumnsParser(LayoutParser):
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        super().__init__(schema, context)
        layout, self._options = schema.layout, context.options
        for name in layout.unlisted_names:
            self.candidates.has_listed_mark = True
            self.candidates.drop_name(name)
        self._codes = self.declare_names(list(layout.names))
        self._max_rank = max(len(self.candidates.names), len(layout.names + layout.unlisted_names))
        self._numbers = TokenCache(self._parse_cell)
        if schema.header.vendor == "star.vote" and not is_direction_stated(self._options):
            raise InputError("this is a star.vote export, whose numbers are scores; give --scores")

    def parse_ballots(self, rows: RowBatch) -> BallotBatch:
        entries = [
            entry for entry in zip(self.columns, self._codes, strict=True) if entry[0] < rows.width
        ]
        columns, codes = zip(*entries or [(self.columns[0], self._codes[0])], strict=True)
        ranks = self._rank_numeric_columns(rows, columns) if entries else None
        if ranks is None:
            ranks = self._rank_text_columns(rows, columns)
        return RankBatch(codes, ranks)

    def _rank_text_columns(self, rows: RowBatch, columns: tuple[int, ...]) -> RankMatrix:
        values, indices = rows.encode_columns(columns)
        try:
            if set(map(type, values)) == {str}:
                numbers = self._numbers.parse_tokens(values)
            else:
                numbers = list(map(self._parse_cell, values))
        except CellValueError:
            if len(rows) == 1:
                self._locate_column([values[index] for index in indices[:, 0]], columns)
            raise
        return np.asarray(convert_to_ranks(numbers, self._options.scores).take(indices))

    def _locate_column(self, cells: list[Any], columns: tuple[int, ...]) -> None:
        for cell, column in zip(cells, columns, strict=True):
            try:
                self._parse_cell(cell)
            except CellValueError as error:
                # If the table has no header after all, this label is the first voter's cell.
                label = self.schema.header.fields[column].text
                is_shown = label and "@" not in label
                location = f"under {quote_text(label)}" if is_shown else f"in column {column + 1}"
                raise InputError(f"the cell {location} {error}") from None

    def _parse_cell(self, cell: Any) -> Decimal | str:
        number = parse_rank_cell(cell, self._options)
        if not isinstance(number, str) and not self._is_valid_rank(number):
            raise CellValueError(
                f"exceeds the number of candidates, {self._max_rank}; {RANK_OR_SCORE_ADVICE}"
            )
        return number

    def _is_valid_rank(self, number: Any) -> bool:
        return bool(is_direction_stated(self._options) or number <= self._max_rank)

    def _rank_numeric_columns(self, rows: RowBatch, columns: tuple[int, ...]) -> RankMatrix | None:
        """Return None for a non-numeric column or an invalid value, which text parsing handles."""
        arrays = []
        for column in columns:
            if (array := rows.get_numbers(column)) is None:
                return None
            arrays.append(array)
        dtypes = {array.dtype for array in arrays}
        if len(dtypes) > 1 and np.dtype(np.float32) in dtypes:
            return None  # Widening would separate a float32 from the float64 with its decimal.
        numbers = np.stack(arrays)
        low, high = np.fmin.reduce(numbers, axis=None), np.fmax.reduce(numbers, axis=None)
        if not -(2**53) < low <= high < 2**53:
            return None
        if not self._options.scores and (low < 1 or not self._is_valid_rank(high)):
            return None
        if numbers.dtype.kind in "iu" and int(high) - int(low) < 254:
            offsets = high - numbers if self._options.scores else numbers - low
            return np.asarray(offsets.astype(np.uint8) + np.uint8(1))
        return _rank_floats(numbers, self._options.scores)


def _rank_floats(numbers: NDArray[Any], is_descending: bool) -> RankMatrix:
    """Rank each ballot's numbers. Comparing floats is exact, and NaN is unranked."""
    if len(numbers) <= _MAX_COMPARED_COLUMNS:
        ranks = np.ones(numbers.shape, np.uint8)
        for row in numbers:
            ranks += (row > numbers if is_descending else row < numbers).view(np.uint8)
    else:
        distinct, inverse = np.unique(numbers, return_inverse=True)
        inverse = inverse.reshape(numbers.shape)
        ranks = (len(distinct) - inverse if is_descending else inverse + 1).astype(np.uint32)
    np.putmask(ranks, np.isnan(numbers), np.iinfo(ranks.dtype).max)
    return ranks
