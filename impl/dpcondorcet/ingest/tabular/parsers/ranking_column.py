"""The whole ranking in one cell: "A;B;C;", "A > B = C", or a list."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....support.errors import InputError
from ...core.batch import BallotBatch, MarkBatch, split_marks
from ...core.context import ReadContext
from ...core.notation import check_collected_names
from ...core.rankings import RankingParser
from ...core.token_cache import TokenCache
from ...core.typed_ranking import TypedRankingParser
from ..cells import check_not_error, is_dash, is_missing_marker
from ..rows import RowBatch
from ..schema import TableSchema
from .base import LayoutParser


class RankingColumnParser(LayoutParser):
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        super().__init__(schema, context)
        self._list_parser = RankingParser(self.candidates)
        self._typed_parser = TypedRankingParser(self.candidates, check_not_error)
        self._name_codes = TokenCache(self.get_name_code)
        self._has_text = False

    def parse_ballots(self, rows: RowBatch) -> BallotBatch:
        if self.columns[0] < rows.width and (lists := rows.get_lists(self.columns[0])):
            (items, indices), lengths = lists
            return MarkBatch(self._list_parser.parse_rankings([items]).codes[indices[0]], lengths)
        values, indices = rows.encode_columns(self.columns)
        # The cells are grouped by syntax, parsed together, and then restored to their order.
        syntaxes = np.array(list(map(self._get_syntax, values)))
        parts, order = [], []
        for syntax in np.unique(syntaxes):
            positions = np.flatnonzero(syntaxes == syntax).tolist()
            parts.append(self._parse_cells(syntax, [values[position] for position in positions]))
            order += positions
        return MarkBatch.concatenate_batches(parts).select_ballots(np.argsort(order)[indices[0]])

    def _get_syntax(self, cell: Any) -> str:
        if not isinstance(cell, str):
            return "list"
        # Microsoft Forms ends every ranking with a semicolon, and its names may contain > or =.
        if cell.endswith(";") or not any(sign in cell for sign in ">=→≻"):
            return "semicolons"
        return "semicolons" if cell in self.candidates.names else "typed"

    def _parse_cells(self, syntax: str, cells: list[Any]) -> MarkBatch:
        if syntax == "list":
            return self._list_parser.parse_rankings(cells)
        self._has_text = True
        if syntax == "typed":
            if any(";" in cell or "\n" in cell for cell in cells):
                raise InputError("the ranking mixes > or = with semicolons or line breaks")
            return self._typed_parser.parse_rankings(cells)
        if not self.candidates.is_closed:
            cells = list(map(_check_single_name, cells))
        return MarkBatch(*split_marks(cells, ";", self._name_codes))

    def finish_table(self) -> Iterator[BallotBatch]:
        if self._has_text and not self.candidates.is_closed:
            check_collected_names(self.candidates.names)
        return iter(())


def _check_single_name(cell: str) -> str:
    if ";" in cell or is_dash(cell) or cell.startswith(("[", "(", "{")):
        return cell
    if "," in cell or "|" in cell or "\n" in cell or is_missing_marker(cell):
        raise InputError(
            "the cell may be one name or something else; write rankings as A > B = C or A;B;C, "
            "and list the names with --candidates"
        )
    return cell
