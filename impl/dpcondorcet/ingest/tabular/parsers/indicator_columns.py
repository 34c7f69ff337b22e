"""One column per candidate and rank: a cell holds 1 if the ballot has that mark."""

from typing import Any

import numpy as np

from ....support.errors import InputError
from ...core.batch import BallotBatch, GridBatch
from ...core.candidate_registry import SKIPPED
from ...core.context import ReadContext
from ..cells import check_not_error, parse_number
from ..rows import RowBatch
from ..schema import TableSchema
from .base import LayoutParser


class IndicatorColumnsParser(LayoutParser):
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        super().__init__(schema, context)
        layout = schema.layout
        names = list(dict.fromkeys(layout.names))
        code_by_name = dict(zip(names, self.declare_names(names), strict=True))
        self._codes = np.array([code_by_name[name] for name in layout.names], np.int16)
        first_rank = min(layout.ranks)
        self._ranks = [rank - first_rank + 1 for rank in layout.ranks]

    def parse_ballots(self, rows: RowBatch) -> BallotBatch:
        kept = [index for index, column in enumerate(self.columns) if column < rows.width] or [0]
        values, indices = rows.encode_columns([self.columns[index] for index in kept])
        is_marked = np.array(list(map(_parse_indicator, values))).take(indices)
        codes = np.where(is_marked, self._codes[kept, None], np.int16(SKIPPED))
        return GridBatch(codes, [self._ranks[index] for index in kept])


def _parse_indicator(cell: Any) -> bool:
    # Dominion writes ="1" to keep a spreadsheet from converting a cell.
    text = str(cell).strip().removeprefix("=").strip('"').lower()
    check_not_error(str(cell))
    value = {"": 0, "false": 0, "true": 1}.get(text, parse_number(text))
    if value not in (0, 1):
        raise InputError("a cell of a candidate's rank must be 0, 1 or empty; correct it")
    return value == 1
