"""One column per rank: each cell holds a name, or several tied names."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....election.names import fold_name
from ....support.errors import InputError
from ....support.escaping import quote_text
from ...core.batch import BallotBatch, GridBatch, MarkBatch, build_grouped_batch
from ...core.candidate_registry import FIRST_CANDIDATE, OVERVOTE, SKIPPED
from ...core.context import ReadContext
from ...core.notation import check_collected_names
from ...core.token_cache import TokenCache, pack_integers, select_items
from ..cells import CONTAINER_TYPES, convert_to_text, is_missing_marker
from ..rows import RowBatch
from ..schema import TableSchema
from .base import LayoutParser

_TIE_SEPARATOR = re.compile(r"[|\r\n]")


class RankColumnsParser(LayoutParser):
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        super().__init__(schema, context)
        self._groups = TokenCache(self._parse_text)
        fields = schema.header.fields
        self._header_keys = {fold_name(fields[column].text) for column in self.columns} - {""}
        # Whether "NA" is a name or R's missing value shows only in where it stands on ballots.
        self._missing_marker: tuple[int, str] | None = None
        self._marker_precedes_name = self._marker_repeats = False

    def parse_ballots(self, rows: RowBatch) -> BallotBatch:
        columns = [column for column in self.columns if column < rows.width] or self.columns[:1]
        values, indices = rows.encode_columns(columns)
        if set(map(type, values)) == {str}:
            if not self.candidates.is_closed and not self._groups.results.keys() >= set(values):
                # A name is reported in the spelling that comes first in reading order.
                order = np.unique(indices.T, return_index=True)[1].argsort()
                self._groups.parse_tokens(select_items(values, order.tolist()))
            groups = self._groups.parse_tokens(values)
        else:
            groups = list(map(self._parse_cell, values))
        first_codes = pack_integers([group[0] for group in groups])
        codes = first_codes.astype(np.uint8 if first_codes.max() < 256 else np.int32).take(indices)
        self._observe_missing_marker(codes)
        if max(map(len, groups)) == 1:
            return GridBatch(codes)
        cells = build_grouped_batch([group] for group in groups).select_ballots(indices.T.ravel())
        ranks = np.tile(np.arange(1, len(columns) + 1), len(rows)).repeat(cells.lengths)
        return MarkBatch(cells.codes, cells.lengths.reshape(len(rows), -1).sum(axis=1), ranks)

    def _parse_cell(self, cell: Any) -> tuple[int, ...]:
        if isinstance(cell, str):
            return tuple(self._groups[cell])
        names = list(map(convert_to_text, cell))
        if any(isinstance(name, CONTAINER_TYPES) for name in names):
            raise InputError(
                "a cell of a rank column must hold a name or a flat list of tied names"
            )
        return tuple(map(self.get_name_code, names)) or (SKIPPED,)

    def _parse_text(self, cell: str) -> tuple[int, ...]:
        if cell not in self.candidates.names:
            if _TIE_SEPARATOR.search(cell.strip()):
                return OVERVOTE, *map(self.get_name_code, _TIE_SEPARATOR.split(cell))
            if fold_name(cell) in self._header_keys and not cell.strip().isdecimal():
                self.context.reject_ambiguity(
                    f"the cell {quote_text(cell)} is also a column header, so either this row is a "
                    "different header, or the first row is a ballot and needs --no-header"
                )
        code = self.get_name_code(cell)
        if not self.candidates.is_closed and (is_missing_marker(cell) or cell == "None"):
            self._missing_marker = code, cell
        return (code,)

    def _observe_missing_marker(self, codes: NDArray[Any]) -> None:
        if self._missing_marker is not None:
            is_marker = codes == self._missing_marker[0]
            follows_marker = np.logical_or.accumulate(is_marker) & ~is_marker
            self._marker_precedes_name |= bool((follows_marker & (codes >= FIRST_CANDIDATE)).any())
            self._marker_repeats |= bool((is_marker.sum(axis=0) > 1).any())

    def finish_table(self) -> Iterator[BallotBatch]:
        if self._missing_marker and (self._marker_repeats or not self._marker_precedes_name):
            self.context.reject_ambiguity(
                f"{quote_text(self._missing_marker[1])} may be a candidate or an unused rank; list "
                "the candidates with --candidates"
            )
        names = self.candidates.names
        if not self.candidates.is_closed and not self.context.options.format_1:
            check_collected_names(names, signs="=>")
            if names.indices.keys() == {"0", "1"} and len(self.columns) > 2:
                raise InputError(
                    "the cells hold only 0 and 1, so the columns are probably not ranks; head them "
                    "Name(RANK) and give --format indicator-columns"
                )
        return iter(())
