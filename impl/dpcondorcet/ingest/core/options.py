"""The caller's statements about how ballots are to be read."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from ...election.names import NameIndex
from ...support.errors import InputError
from ...support.escaping import quote_text

UNRANKED_RULES = ("last", "ignored")
SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
TABLE_OPTIONS = (
    "scores",
    "ranks",
    "columns",
    "ignore_columns",
    "count_column",
    "weight_column",
    "header",
    "no_header",
    "separator",
)

ColumnList: TypeAlias = str | Sequence[str | int]


class ReadOptions(NamedTuple):
    """The validated arguments of `tally`."""

    candidates: NameIndex | None = None
    counts: Any = None
    weights: Any = None
    unranked: str | None = None
    ignore_unlisted: bool = False
    scores: bool = False
    ranks: bool = False
    format: str | None = None
    columns: ColumnList | None = None
    ignore_columns: ColumnList | None = None
    count_column: str | int | None = None
    weight_column: str | int | None = None
    header: bool = False
    no_header: bool = False
    separator: str | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    max_weight: Fraction | None = None
    format_1: bool = False
    """Resolve ambiguous input as it was resolved when a format-1 certificate was written."""

    def reject_options(self, names: Sequence[str], source: str) -> None:
        """Raise if any of the named options is set, since none of them applies to `source`."""
        for name in names:
            value = getattr(self, name)
            if value is not None and value is not False:
                flag = "" if name in ("counts", "weights") else f" (--{name.replace('_', '-')})"
                raise InputError(f"{name}={flag} does not apply to {source}; remove it")


def parse_choice(value: object, choices: Sequence[str], parameter: str) -> str:
    word = value.strip().lower() if isinstance(value, str) else None
    if word is None or word not in choices:
        listed = ", ".join(map(repr, choices[:-1]))
        raise InputError(
            f"{parameter} must be {listed} or {choices[-1]!r}; got {quote_text(value)}"
        )
    return word


def split_list(text: str, parameter: str) -> list[str]:
    """Split a flag's value at commas. An item that contains one is quoted, as in CSV."""
    import csv

    try:
        items = next(csv.reader([text], skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f'{parameter} has an unmatched quote or a line break; write A,B,"C, Jr"'
        ) from None
    return [item.strip() for item in items if item.strip()]
