"""A batch of table rows as Arrow arrays. Importing this module imports pyarrow."""

import operator
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...support.errors import InputError
from ..core.token_cache import factorize_values, flatten_rows, pack_integers, select_items
from .cells import convert_row, convert_to_text, is_blank
from .rows import EncodedCells, encode_values, match_text, select_rows

# A decimal of at most this many characters is the shortest representation of its float.
_MAX_EXACT_FLOAT_LENGTH = 15


class ArrowRows:
    """Each column is an Arrow array, or a Python list where its cells have mixed types."""

    def __init__(
        self, columns: Sequence[Any], row_numbers: NDArray[Any], is_compact: bool = False
    ) -> None:
        self._columns, self.row_numbers, self.width = columns, row_numbers, len(columns)
        # Whether dictionary-typed columns are known to have no unused values and no nulls.
        self._is_compact = is_compact

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "ArrowRows":
        if isinstance(rows, slice):
            columns = [column[rows] for column in self._columns]
        else:
            columns = [
                list(select_items(column, rows.tolist()))
                if isinstance(column, list)
                else column.take(rows)
                for column in self._columns
            ]
        return ArrowRows(columns, self.row_numbers[rows])

    def get_row(self, row: int) -> list[str]:
        return convert_row([convert_to_list(column[row : row + 1])[0] for column in self._columns])

    def get_rows(self, row_count: int) -> list[list[str]]:
        columns = [convert_row(convert_to_list(column[:row_count])) for column in self._columns]
        return list(map(list, zip(*columns, strict=True)))

    def encode_columns(self, columns: Sequence[int]) -> EncodedCells:
        arrays = [self._columns[column] for column in columns]
        types = {getattr(array, "type", None) for array in arrays}
        if len(types) == 1 and _is_text(types.pop()):
            arrays = [pa.concat_arrays(arrays)]
        values: list[Any] = []
        indices = np.empty((len(arrays), len(columns) * len(self) // len(arrays)), np.intp)
        for array, target in zip(arrays, indices, strict=True):
            array_values, array_indices = self._encode_array(array)
            np.add(array_indices, len(values), out=target)
            values += array_values
        return EncodedCells(values, indices.reshape(len(columns), len(self)))

    def _encode_array(self, array: Any) -> tuple[list[Any], NDArray[Any]]:
        if isinstance(array, list) or pa.types.is_nested(array.type):
            return encode_values(convert_to_list(array))
        if not pa.types.is_dictionary(array.type):
            array = array.dictionary_encode(null_encoding="encode")
        elif not self._is_compact:
            indices = array.indices.cast(pa.int32())
            indices = _view_integers(
                indices.fill_null(len(array.dictionary)) if array.null_count else indices
            )
            is_used = np.zeros(len(array.dictionary) + 1, bool)
            is_used[indices] = True
            used = np.flatnonzero(is_used[:-1])
            if len(used) < len(array.dictionary):
                indices = (is_used.cumsum() - 1).take(indices)
            values = convert_to_list(array.dictionary.take(used)) + [""] * int(is_used[-1])
            return list(map(convert_to_text, values)), indices
        values = convert_to_list(array.dictionary)
        return list(map(convert_to_text, values)), _view_integers(array.indices)

    def get_numbers(self, column: int) -> NDArray[Any] | None:
        array = self._columns[column]
        if isinstance(array, list):
            return None
        if _is_text(array.type):
            return _parse_floats(array)
        if pa.types.is_integer(array.type):
            if not array.null_count:
                return _view_integers(array)
            try:
                array = array.cast(pa.float64())
            except pa.ArrowInvalid:  # An integer has no exact float.
                return None
        return _convert_to_numpy(array) if pa.types.is_floating(array.type) else None

    def get_lists(self, column: int) -> tuple[EncodedCells, NDArray[Any]] | None:
        array = self._columns[column]
        if _has_only_lists(array):
            items = flatten_rows(array)
            if set(map(type, items)) != {str}:
                return None
            values, indices = factorize_values(items)
            return EncodedCells(values, indices[None]), pack_integers(list(map(len, array)))
        if not is_list_column(array) or pa.types.is_nested(array.type.value_type):
            return None
        items = array.flatten()
        is_encoded = pa.types.is_dictionary(items.type)
        encoded = (items.indices if is_encoded else items).dictionary_encode(null_encoding="encode")
        values = items.dictionary.take(encoded.dictionary) if is_encoded else encoded.dictionary
        cells = EncodedCells(convert_to_list(values), _view_integers(encoded.indices)[None])
        return cells, _view_integers(pc.list_value_length(array).fill_null(0))

    def find_blank_rows(self, column: int) -> NDArray[Any]:
        indices = self._find_blank_cells(column)
        for array in self._columns:
            if len(indices):
                indices = indices[
                    ArrowRows([array], self.row_numbers)[indices]._find_blank_cells(0)
                ]
        return indices

    def has_cells_from(self, column: int) -> bool:
        return False  # Arrow rows have exactly the columns of their header.

    def _find_blank_cells(self, column: int) -> NDArray[Any]:
        array = self._columns[column]
        if _has_only_lists(array):
            return np.empty(0, np.intp)
        if not isinstance(array, list) and not pa.types.is_dictionary(array.type):
            if not _is_text(array.type):
                is_empty = pc.is_null(array, nan_is_null=True)
            else:
                is_empty = pc.equal(pc.binary_length(pc.utf8_trim_whitespace(array)), 0)
            return _view_integers(pc.indices_nonzero(is_empty.fill_null(True))).astype(np.intp)
        return select_rows(self._encode_column(array), is_blank)

    def find_matches(self, column: int, pattern: re.Pattern[str]) -> NDArray[Any]:
        array = self._columns[column]
        if _has_only_lists(array):
            return np.empty(0, np.intp)
        if isinstance(array, list) or pa.types.is_dictionary(array.type):
            return select_rows(self._encode_column(array), match_text(pattern))
        if not _is_text(array.type) or pc.all(pc.ascii_is_decimal(array)).as_py():
            return np.empty(0, np.intp)
        matches = pc.match_substring_regex(array, f"^{pattern.pattern}", ignore_case=True)
        return _view_integers(pc.indices_nonzero(matches)).astype(np.intp)

    def _encode_column(self, array: Any) -> EncodedCells:
        values, indices = self._encode_array(array)
        return EncodedCells(values, indices[None])


def is_list_column(array: Any) -> bool:
    array_type = getattr(array, "type", None)
    return isinstance(array_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def convert_array(array: Any) -> Any:
    """Return a column of a table or a data frame as one array of a type that the kernels take."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if pa.types.is_string_view(array.type):
        return array.cast(pa.large_string())
    if pa.types.is_null(array.type) or pa.types.is_float16(array.type):
        return array.cast(pa.float32())
    return array.storage if isinstance(array, pa.ExtensionArray) else array


def _has_only_lists(array: Any) -> bool:
    return isinstance(array, list) and set(map(type, array)) <= {list, tuple}


def _is_text(array_type: Any) -> bool:
    return array_type in (pa.string(), pa.large_string())


def convert_to_list(array: Any) -> list[Any]:
    if isinstance(array, list):
        return array
    if pa.types.is_float32(array.type):
        return list(_convert_to_numpy(array))  # Widening would change the shortest decimal.
    if pa.types.is_temporal(array.type):
        array = array.cast(pa.string())
    try:
        return list(array.to_pylist())
    except UnicodeError:
        raise InputError("a cell is not valid UTF-8 text; the table is corrupt") from None


def _view_integers(array: Any) -> NDArray[Any]:
    """Like `to_numpy`, which imports pandas where that is installed."""
    dtype = np.dtype(str(array.type))
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _convert_to_numpy(array: Any) -> NDArray[Any]:
    dtype = np.dtype(f"float{array.type.bit_width}")
    if array.null_count:
        array = array.fill_null(np.nan)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _parse_floats(array: Any) -> NDArray[Any] | None:
    """Return the floats of decimal text, if distinct decimals are certain to stay distinct."""
    lengths = pc.binary_length(array)
    try:
        numbers = pc.if_else(pc.equal(lengths, 0), None, array).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    is_long = pc.greater(lengths, _MAX_EXACT_FLOAT_LENGTH)
    # Below the normal range, floats have fewer digits.
    is_tiny = pc.less(pc.abs(numbers), np.finfo(float).tiny).fill_null(False)
    if pc.any(pc.match_substring(array.filter(is_tiny), "-")).as_py():
        return None
    texts, shortest = array.filter(is_long), numbers.filter(is_long).cast(array.type)
    # Programs differ in when they write an exponent.
    differs = pc.not_equal(texts, shortest)
    decimals = (map(Decimal, each.filter(differs).to_pylist()) for each in (texts, shortest))
    return _convert_to_numpy(numbers) if all(map(operator.eq, *decimals)) else None
