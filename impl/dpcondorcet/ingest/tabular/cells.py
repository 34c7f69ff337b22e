"""What the text in a cell means."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from ...election.names import fold_name, normalize_unicode
from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.rankings import is_missing
from .header_words import extract_words, parse_rank_label

CONTAINER_TYPES = (list, tuple, set, frozenset, np.ndarray)

_DECIMAL = re.compile(r"[-+]?\d{0,30}[.,]?\d{1,30}(?:e[-+]?\d{1,3})?")
_DESCRIBED_NUMBER = re.compile(r"(?:# ?(?=\d+$))?(\d{1,9})(?:\.| ?[-–:(=] ?[^\d@]+)?")
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([,.'’ ])\d{3}(\1\d{3})*((?!\1)[,.]\d+)?")
_SPREADSHEET_ERROR = re.compile(
    r"#(?:[A-Z][A-Z_/0]{2,12}[!?]|N/A|GETTING_DATA)|Err:5\d\d|#{3,}", re.ASCII
)
_MISSING_WORDS = ("na", "n a", "nan", "null")
_UNRANKED_WORDS = (*_MISSING_WORDS, "none", "unranked", "not ranked", "undervote", "skipped")


def convert_to_text(value: Any) -> Any:
    """Return a cell's value as text. A list or set is returned unchanged."""
    if type(value) is str or isinstance(value, CONTAINER_TYPES):
        return value
    if type(value).__name__ == "CellError":
        return value.value or "#VALUE!"
    if isinstance(value, Mapping) or hasattr(value, "iloc"):
        return [[value]]  # No layout accepts this, and an unused column is never parsed.
    if is_missing(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 2**53:
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def convert_row(values: Sequence[Any]) -> list[str]:
    return [str(convert_to_text(value)) for value in values]


def check_not_error(cell: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(cell.strip()):
        raise InputError(f"a cell holds the spreadsheet error {quote_text(cell)}; correct it")


def parse_number(cell: str) -> Decimal | None:
    """Return the rank or score in a cell such as 2, 2.0, 2nd, "second choice" or "2 (good)"."""
    if _DECIMAL.fullmatch(cell):
        return Decimal(cell.replace(",", "."))
    text = fold_name(cell[:100]).replace("−", "-")
    if _DECIMAL.fullmatch(text):
        return Decimal(text.replace(",", "."))
    if match := _DESCRIBED_NUMBER.fullmatch(text):
        return Decimal(match[1])
    label = parse_rank_label(re.sub(r"\(\D*\)$", "", text))
    return Decimal(label[0]) if label and not label[1] else None


def normalize_amount(cell: str, separator: str) -> str:
    """Remove a spreadsheet's digit groups and decimal comma from a count or weight."""
    text = normalize_unicode("NFKC", cell).strip()
    if not text:
        raise InputError("the count or weight is missing; fill it in, or delete the row")
    check_not_error(text)
    if "@" in text:
        raise InputError("the count or weight is not a number; check that no cell is missing")
    match = _GROUPED_DIGITS.fullmatch(text)
    if match is None:
        return text.replace(",", ".") if re.fullmatch(r"\d++,\d++", text) else text
    mark = match[1]
    if match[2] or match[3] or mark not in ",." or mark == separator:
        return text.replace(mark, "").replace(",", ".")
    if mark == "." and has_decimal_point(separator):
        return text
    digits = text.replace(mark, "")
    raise InputError(f"{text} could be thousands or a decimal; write {digits} or {digits}/1000")


def has_decimal_point(separator: str) -> bool:
    """A point is a decimal point if commas separate the cells, or if the cells are typed."""
    return separator in (",", "")


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def is_dash(cell: str) -> bool:
    return not cell.strip().strip("-–—~")


def is_missing_marker(cell: str) -> bool:
    """Return whether a cell is how R, pandas or a database writes a missing value."""
    return len(cell) < 10 and extract_words(cell.lower()) in _MISSING_WORDS


def is_unranked(cell: str) -> bool:
    """Return whether a cell in a candidate's column leaves that candidate unranked."""
    return is_dash(cell) or extract_words(cell.lower()) in _UNRANKED_WORDS


def is_no_opinion(cell: str) -> bool:
    return fold_name(cell) == "no opinion"


def is_rank_cell(cell: str) -> bool:
    return is_unranked(cell) or is_no_opinion(cell) or parse_number(cell) is not None
