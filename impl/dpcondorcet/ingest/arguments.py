"""Validation of the reading options at the API boundary."""

from collections.abc import Iterable
from typing import Any

from ..election.candidates import validate_candidates
from ..election.names import Candidate, NameIndex
from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.rationals import Number, parse_positive
from .core.options import SEPARATOR_NAMES, UNRANKED_RULES, ReadOptions, parse_choice
from .registry import FORMAT_BY_NAME

_HEADERLESS_FORMATS = ("rank-columns", "candidate-columns", "ranking-column", "long")
_EXCLUSIVE_OPTIONS = (
    ("scores", "ranks"),
    ("header", "no_header"),
    ("counts", "count_column"),
    ("weights", "weight_column"),
)


def validate_options(
    candidates: Iterable[Candidate] | None = None,
    unranked: str | None = None,
    format: str | None = None,
    max_weight: Number | None = None,
    separator: str | None = None,
    **other_options: Any,
) -> ReadOptions:
    options = ReadOptions(
        candidates=None if candidates is None else NameIndex(validate_candidates(candidates)),
        unranked=None if unranked is None else parse_choice(unranked, UNRANKED_RULES, "unranked"),
        format=None if format is None else parse_choice(format, list(FORMAT_BY_NAME), "format"),
        max_weight=None if max_weight is None else parse_positive(max_weight, "max_weight"),
        separator=None if separator is None else _parse_separator(separator),
        **other_options,
    )
    for first, second in _EXCLUSIVE_OPTIONS:
        if (value := getattr(options, first)) is not None and value is not False:
            options.reject_options([second], f"input that is read with {first}=")
    for name in "columns", "ignore_columns":
        if not isinstance(value := getattr(options, name), str | None):
            if not isinstance(value, Iterable) or not (value := list(value)):
                raise InputError(
                    f"{name} must be text or a non-empty list; got {quote_text(value)}"
                )
            options = options._replace(**{name: value})  # type: ignore[arg-type]
    if options.no_header and (candidates is None or options.format not in _HEADERLESS_FORMATS):
        formats = ", ".join(_HEADERLESS_FORMATS)
        raise InputError(f"--no-header needs --candidates, and --format with one of {formats}")
    return options


def _parse_separator(value: str) -> str:
    separator_by_name = {name: separator for separator, name in SEPARATOR_NAMES.items()}
    if isinstance(value, str) and value in SEPARATOR_NAMES:
        return value
    return separator_by_name[parse_choice(value, list(separator_by_name), "separator")]
