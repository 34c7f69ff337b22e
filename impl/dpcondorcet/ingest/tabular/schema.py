"""The schema of a table: the role of every column, fixed before any ballot is parsed."""

from dataclasses import dataclass
from typing import NamedTuple

from ...support.errors import InputError

RANK_COLUMNS = "rank-columns"
CANDIDATE_COLUMNS = "candidate-columns"
INDICATOR_COLUMNS = "indicator-columns"
RANKING_COLUMN = "ranking-column"
LONG = "long"
LAYOUT_DESCRIPTIONS = {
    RANK_COLUMNS: "one column per rank",
    CANDIDATE_COLUMNS: "one column per candidate",
    INDICATOR_COLUMNS: "one 0/1 column per candidate and rank",
    RANKING_COLUMN: "the ranking in one column",
    LONG: "long, one row per voter and candidate",
}


class Field(NamedTuple):
    """One column's header, which some exports spread over several rows."""

    text: str
    question: str | None = None
    item: str = ""
    """The candidate or the rank that this column is for, within `question`."""
    rank: int | None = None
    """The rank of an indicator column."""
    aliases: tuple[str, ...] = ()
    """Other texts by which a flag can select the column."""
    is_metadata: bool = False
    """Whether the export format or the data frame says that the column is no candidate."""


class Header(NamedTuple):
    fields: list[Field]
    row_count: int = 1
    vendor: str | None = None
    is_column_names: bool = False
    """Whether the fields are the column names of a data frame or a Parquet file."""
    list_columns: tuple[int, ...] = ()
    """The columns that have a list type."""

    def get_labelled_width(self) -> int:
        """Return the number of columns without those that trailing separators add."""
        return max((index + 1 for index, field in enumerate(self.fields) if field.text), default=0)


@dataclass(frozen=True)
class Layout:
    kind: str
    columns: tuple[int, ...]
    """The ballot columns: best first, one per name, or the voter, candidate and rank columns."""
    names: tuple[str, ...] = ()
    ranks: tuple[int, ...] = ()
    """The rank of each indicator column."""
    is_recognized: bool = True
    """Whether wording or flags identify the header. Otherwise any row of words would match."""
    declares_names: bool = False
    unlisted_names: tuple[str, ...] = ()
    """The headers of candidate columns that are not on the caller's list."""
    inference: str | None = None
    """Set to a remedy if the header could have been a ballot."""

    @property
    def has_bare_names(self) -> bool:
        """Whether the headers are plain names, which a pivot could have taken from ballots."""
        return self.kind == CANDIDATE_COLUMNS and not self.declares_names


@dataclass(frozen=True)
class TableSchema:
    header: Header
    layout: Layout
    count_column: int | None
    weight_column: int | None
    implicit_columns: tuple[int, ...]
    """Those of the count and weight columns that no flag named."""
    ignored_columns: tuple[int, ...]
    separator: str = ""
    """Empty unless the table is delimited text."""

    @property
    def used_columns(self) -> list[int]:
        amount_columns = self.count_column, self.weight_column
        return [*self.layout.columns, *(column for column in amount_columns if column is not None)]

    def get_label(self, column: int) -> str:
        fields = self.header.fields
        return (
            fields[column].text
            if column < len(fields) and fields[column].text
            else f"column {column + 1}"
        )


class HeaderError(InputError):
    """A row cannot be used as the header. If `is_recognized`, it is the header nonetheless."""

    def __init__(self, message: str, is_recognized: bool = True) -> None:
        super().__init__(message)
        self.is_recognized = is_recognized
