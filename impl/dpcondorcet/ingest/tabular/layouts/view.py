"""A header with the flags and the first rows, as the layout matchers see it."""

from collections.abc import Sequence

from ....support.escaping import quote_text
from ...core.options import ReadOptions
from .. import header_words
from ..cells import is_rank_cell, parse_number
from ..roles import ColumnRoles
from ..schema import (
    CANDIDATE_COLUMNS,
    LAYOUT_DESCRIPTIONS,
    LONG,
    RANK_COLUMNS,
    Header,
)

Sample = Sequence[Sequence[str]]

NO_HEADER_ADVICE = "give --no-header with --candidates and --format"


class HeaderView:
    def __init__(
        self, header: Header, roles: ColumnRoles, options: ReadOptions, sample: Sample
    ) -> None:
        self.header, self.fields, self.roles = header, header.fields, roles
        self.options, self.sample = options, sample
        self.candidates = options.candidates or ()
        self.is_selected = options.columns is not None
        self.is_asserted = options.header or options.format_1
        self.kinds = {options.format} & LAYOUT_DESCRIPTIONS.keys() or set(LAYOUT_DESCRIPTIONS)
        if options.format_1:
            self.kinds &= {RANK_COLUMNS, CANDIDATE_COLUMNS}
        if options.scores:
            self.kinds &= {CANDIDATE_COLUMNS, LONG}

    def get_texts(self, columns: Sequence[int]) -> dict[int, str]:
        return {column: self.fields[column].text for column in columns}

    def quote_header(self, column: int) -> str:
        return quote_text(self.fields[column].text)

    def is_metadata(self, column: int) -> bool:
        field = self.fields[column]
        return field.is_metadata or header_words.is_metadata_header(field.text)

    def is_numeric(self, column: int) -> bool:
        cells = self.get_sample_cells([column]) - {""}
        return bool(cells) and all(map(is_rank_cell, cells))

    def holds_rankings(self, column: int) -> bool:
        cells = (row[column] for row in self.sample if column < len(row))
        return any(cell.startswith(("[", "(")) or ">" in cell or ";" in cell for cell in cells)

    def get_sample_cells(self, columns: Sequence[int]) -> set[str]:
        return {row[column] for row in self.sample for column in columns if column < len(row)}

    def holds_numbers(self, columns: Sequence[int]) -> bool:
        if self.candidates:
            return any(parse_number(str(name)) is not None for name in self.candidates.indices)
        return any(parse_number(cell) is not None for cell in self.get_sample_cells(columns))

    def holds_names(self, columns: Sequence[int]) -> bool:
        is_all_ranks = all(map(is_rank_cell, self.get_sample_cells(columns)))
        return not is_all_ranks and not self.holds_numbers(columns)
