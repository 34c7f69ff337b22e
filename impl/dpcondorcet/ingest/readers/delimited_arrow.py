"""Arrow's CSV parser, for the blocks of text that it reads exactly as the csv module does."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from ..core.options import ReadOptions
from ..core.text import TextBlock
from ..tabular.arrow_rows import ArrowRows, convert_array
from ..tabular.schema import LONG, TableSchema

# With more columns, each has few rows per block, and one shared dictionary is faster.
_MAX_DICTIONARY_COLUMNS = 64
_NEWLINE, _QUOTE = b'\n"'


def parse_regular_block(
    block: TextBlock, schema: TableSchema, options: ReadOptions
) -> ArrowRows | None:
    """Return None if the block has a comment, an irregular quote or a row of another width."""
    if not block.text.strip() or ("#" in block.text and "# " in block.text):
        return None
    data = block.text.encode()
    row_offsets = None
    # Arrow accepts an unclosed or misplaced quote silently.
    if '"' in block.text and (row_offsets := _find_row_offsets(data, schema.separator)) is None:
        return None
    names = list(map(str, range(len(schema.header.fields))))
    types = dict.fromkeys(names, pa.string())
    layout = schema.layout
    if len(layout.columns) <= _MAX_DICTIONARY_COLUMNS and not options.scores:
        for column in layout.columns[1:] if layout.kind == LONG else layout.columns:
            types[names[column]] = pa.dictionary(pa.int32(), pa.string())
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=schema.separator,
                newlines_in_values=row_offsets is not None,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(check_utf8=False, column_types=types, strings_can_be_null=False),
        )
    except pa.ArrowInvalid:
        return None
    offsets = np.arange(len(table)) if row_offsets is None else row_offsets[: len(table)]
    columns = list(map(convert_array, table.columns))
    return ArrowRows(columns, offsets + block.first_line, is_compact=True)


def _find_row_offsets(data: bytes, separator: str) -> NDArray[Any] | None:
    """Return each row's line within the block, or None unless all quotes enclose whole cells."""
    if b'="' in data:
        # Both parsers take a cell such as ="1" as plain text. NUL marks where one was.
        data = re.sub(
            rf'="(?<![^\n{separator}]=")[\w -]*+"(?![^\n{separator}])'.encode(), b"\0", data
        )
    characters = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(characters == _QUOTE)
    is_boundary = np.zeros(256, bool)
    is_boundary[[_NEWLINE, _QUOTE, ord(separator)]] = True
    neighbours = np.concatenate((characters[quotes[::2] - 1], characters[quotes[1::2] + 1]))
    if len(quotes) % 2 or not is_boundary[neighbours].all():
        return None
    if b"\0" in data and (quotes.searchsorted(np.flatnonzero(characters == 0)) % 2).any():
        return None
    return np.flatnonzero(quotes.searchsorted(np.flatnonzero(characters == _NEWLINE)) % 2 == 0)
