"""A batch of table rows, and its implementation for rows that are already Python lists."""

import re
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..core.token_cache import factorize_values, flatten_rows, select_items
from .cells import convert_row, convert_to_text, is_blank

# Dictionary encoding pays off with many rows, and a batch should stay in the processor's cache.
CELLS_PER_BATCH = 1 << 18


class EncodedCells(NamedTuple):
    """Dictionary-encoded cells, so that Python code runs once for each distinct value."""

    values: list[Any]
    """Text, or a collection for a cell that holds one. Every value occurs in `indices`."""
    indices: NDArray[Any]
    """One row for each requested column, and one column for each row of the table."""


class RowBatch(Protocol):
    width: int
    """All cells from this column on are empty."""
    row_numbers: NDArray[Any]

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | NDArray[Any], /) -> Self: ...

    def get_row(self, row: int) -> list[str]: ...

    def encode_columns(self, columns: Sequence[int]) -> EncodedCells: ...

    def get_numbers(self, column: int) -> NDArray[Any] | None:
        """Return a column as integers, or as floats with NaN for empty cells, if that is exact."""

    def get_lists(self, column: int) -> tuple[EncodedCells, NDArray[Any]] | None:
        """Return the items and the lengths of a column that is stored as flat lists."""

    def find_blank_rows(self, column: int) -> NDArray[Any]:
        """Return the rows that have no value. `column` is a hint: one that is rarely empty."""

    def has_cells_from(self, column: int) -> bool: ...

    def find_matches(self, column: int, pattern: re.Pattern[str]) -> NDArray[Any]:
        """Return the rows whose text matches a pattern that matches no number, ignoring case."""


def encode_values(cells: Sequence[Any]) -> tuple[list[Any], NDArray[Any]]:
    """Dictionary-encode Python values of any types."""
    try:
        values, indices = factorize_values(cells)
        # True equals 1 and False equals 0, so a dictionary would merge them.
        is_exact = not (0 in values or 1 in values) or bool not in set(map(type, cells))
    except TypeError:
        is_exact = False
    if is_exact:
        return list(map(convert_to_text, values)), indices
    keys = [
        cell if isinstance(cell, str) else _CellKey(cell) for cell in map(convert_to_text, cells)
    ]
    values, indices = factorize_values(keys)
    return [value if isinstance(value, str) else value.cell for value in values], indices


class _CellKey:
    """Makes a list hashable, by identity."""

    __slots__ = ("cell",)

    def __init__(self, cell: Any) -> None:
        self.cell = cell


def select_rows(cells: EncodedCells, predicate: Callable[[Any], object]) -> NDArray[Any]:
    """Return the rows of a single encoded column whose value satisfies `predicate`."""
    is_selected = np.array(list(map(predicate, cells.values)), object).astype(bool)
    if not is_selected.any():
        return np.empty(0, np.intp)
    return np.flatnonzero(is_selected.take(cells.indices[0]))


def match_text(pattern: re.Pattern[str]) -> Callable[[Any], object]:
    return lambda value: isinstance(value, str) and pattern.match(value.lower())


class ListRows:
    """Rows from the csv module or from a workbook. They may differ in length."""

    def __init__(self, rows: Sequence[Sequence[Any]], row_numbers: NDArray[Any]) -> None:
        self._rows, self.row_numbers = rows, row_numbers
        lengths = set(map(len, rows))
        self._min_width, self.width = min(lengths, default=0), max(lengths, default=0)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "ListRows":
        if isinstance(rows, slice):
            return ListRows(self._rows[rows], self.row_numbers[rows])
        return ListRows(select_items(self._rows, rows.tolist()), self.row_numbers[rows])

    def get_row(self, row: int) -> list[str]:
        return convert_row(self._rows[row])

    def _get_cells(self, column: int) -> list[Any]:
        if column < self._min_width:
            return list(map(itemgetter(column), self._rows))
        return [row[column] if column < len(row) else "" for row in self._rows]

    def encode_columns(self, columns: Sequence[int]) -> EncodedCells:
        if len(columns) > 1 and max(columns) < self._min_width:
            values, indices = encode_values(flatten_rows(map(itemgetter(*columns), self._rows)))
            return EncodedCells(values, indices.reshape(len(self), len(columns)).T)
        values, indices = encode_values(flatten_rows(map(self._get_cells, columns)))
        return EncodedCells(values, indices.reshape(len(columns), len(self)))

    def get_numbers(self, column: int) -> None:
        return None

    def get_lists(self, column: int) -> None:
        return None

    def find_blank_rows(self, column: int) -> NDArray[Any]:
        cells = self._get_cells(column)
        if str not in set(map(type, cells)):
            return np.empty(0, np.intp)
        indices = select_rows(self.encode_columns([column]), is_blank).tolist()
        return np.array([row for row in indices if all(map(is_blank, self._rows[row]))], np.intp)

    def has_cells_from(self, column: int) -> bool:
        return self.width > column and not all(
            is_blank(cell) for row in self._rows for cell in row[column:]
        )

    def find_matches(self, column: int, pattern: re.Pattern[str]) -> NDArray[Any]:
        cells = self._get_cells(column)
        types = set(map(type, cells))
        if str not in types or (types == {str} and "".join(cells).isdecimal()):
            return np.empty(0, np.intp)
        return select_rows(self.encode_columns([column]), match_text(pattern))
