"""The roles that flags and reserved headers give to columns, before a layout is chosen."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...election.names import fold_name
from ...support.escaping import quote_text
from ..core.options import ColumnList, ReadOptions, split_list
from . import header_words
from .schema import CANDIDATE_COLUMNS, LONG, Field, Header, HeaderError, Layout

_COLUMN_RANGE = re.compile(r"([0-9]{1,6})(?:\s*-\s*([0-9]{1,6}))?")


class ColumnRoles(NamedTuple):
    available: list[int]
    """The columns that can hold ballots, in the order that --columns gives."""
    named: frozenset[int]
    """Those that --columns gives by their whole header or by number, not by shared text."""
    is_selected_by_header: bool
    listed: list[int]
    """The available columns whose header is on the caller's candidate list."""
    count_columns: list[int]
    weight_columns: list[int]
    implicit: list[int]
    ignored: list[int]


def assign_roles(header: Header, options: ReadOptions) -> ColumnRoles:
    """Give each column at most one role. Flags take precedence over reserved headers."""
    fields, candidates = header.fields, options.candidates or ()
    selected, named = list(range(len(fields))), frozenset[int]()
    if options.columns is not None:
        selected, named = _select_columns(fields, options.columns, "--columns")
    ignored = []
    if options.ignore_columns is not None:
        ignored = _select_columns(fields, options.ignore_columns, "--ignore-columns", False)[0]
    counts = _find_column(fields, options.count_column, "--count-column (counts=)")
    weights = _find_column(fields, options.weight_column, "--weight-column (weights=)")
    assigned = Counter([*counts, *weights, *ignored])
    for column in (column for column, role_count in assigned.items() if role_count > 1):
        raise HeaderError(f"the column {quote_text(fields[column].text)} is given two roles")

    is_listed = [bool(field.text) and field.text in candidates for field in fields]
    free = [
        column
        for column, field in enumerate(fields)
        if field.text and not is_listed[column] and column not in assigned
    ]
    reserved_counts, reserved_weights = _find_reserved_columns(fields, free, options.format_1)
    if len(reserved_counts) > 1:
        reserved_counts = [
            column for column in reserved_counts if column in named
        ] or reserved_counts
    implicit_counts = [] if counts else reserved_counts
    implicit_weights = [] if weights else reserved_weights
    # A reserved header that a flag supersedes is left out; it does not become a candidate.
    excluded = {*assigned, *reserved_counts, *reserved_weights}
    available = [column for column in selected if column not in excluded]
    return ColumnRoles(
        available,
        named,
        any(map(str.isalpha, str(options.columns or ""))),
        [column for column in available if is_listed[column]],
        counts or implicit_counts,
        weights or implicit_weights,
        implicit_counts + implicit_weights,
        ignored,
    )


def _find_reserved_columns(
    fields: Sequence[Field], columns: list[int], is_format_1: bool
) -> tuple[list[int], list[int]]:
    texts = {column: fields[column].text for column in columns}
    if is_format_1:
        counts = [column for column, text in texts.items() if header_words.is_count_synonym(text)]
        if not counts and any(map(header_words.parse_rank_label, texts.values())):
            counts = [column for column, text in texts.items() if fold_name(text) == "n"]
        return counts, [
            column for column in columns if header_words.is_weight_synonym(texts[column])
        ]
    last_column = max((column for column, field in enumerate(fields) if field.text), default=0)
    keys = {column: fold_name(text) for column, text in texts.items()}
    counts = [
        column
        for column, key in keys.items()
        if key in header_words.COUNT_HEADERS or (key == "#" and column == last_column)
    ]
    return counts, [column for column, key in keys.items() if key in header_words.WEIGHT_HEADERS]


def _find_column(fields: Sequence[Field], name: str | int | None, flag: str) -> list[int]:
    if name is None:
        return []
    columns = [column for column, field in enumerate(fields) if field.text == str(name)]
    columns = columns or _select_columns(fields, [name], flag, False)[0]
    if len(columns) > 1:
        raise HeaderError(f"{flag} {quote_text(name)} matches several columns; give its number")
    return columns


def _select_columns(
    fields: Sequence[Field], selection: ColumnList, flag: str, allows_shared_text: bool = True
) -> tuple[list[int], frozenset[int]]:
    """Match each item by header, else by number, else by question, else by part of a header."""
    keys = [fold_name(field.text) for field in fields]
    if isinstance(selection, str):
        is_one_text = "," in selection and any(fold_name(selection) in key for key in keys)
        selection = [selection] if is_one_text else split_list(selection, flag)
    columns_by_key: dict[str, list[int]] = {}
    for column, key in enumerate(keys):
        columns_by_key.setdefault(key, []).append(column)
    selected: list[int] = []
    named: set[int] = set()
    for item in map(str, selection):
        key = fold_name(item)
        columns = columns_by_key.get(key, [])
        if not columns and (match := _COLUMN_RANGE.fullmatch(item)):
            first, last = int(match[1]), int(match[2] or match[1])
            columns = list(range(first - 1, last)) if first >= 1 and last <= len(fields) else []
        elif not columns:
            columns = [column for column, field in enumerate(fields) if _has_alias(field, key)]
            if not columns and allows_shared_text:
                shared = _match_shared_text(fields, keys, item)
                selected += shared
                if shared:
                    continue
        if not columns:
            raise HeaderError(f"{flag} {quote_text(item)} matches no column of the header", False)
        selected += columns
        named.update(columns)
    return list(dict.fromkeys(selected)), frozenset(named)


def _has_alias(field: Field, key: str) -> bool:
    return key in map(fold_name, filter(None, (field.question, field.item, *field.aliases)))


def _match_shared_text(fields: Sequence[Field], keys: list[str], text: str) -> list[int]:
    columns = [column for column, key in enumerate(keys) if fold_name(text) in key]
    columns = [column for column in columns if not fields[column].is_metadata] or columns
    # "Mayor" selects "Mayor choice 1" in preference to "Deputy Mayor choice 1".
    labels = {column: header_words.parse_rank_label(fields[column].text) for column in columns}
    words = header_words.extract_words(text)
    exact = [column for column, label in labels.items() if label and label[1] == words]
    return exact if len(exact) > 1 and len(exact) < sum(map(bool, labels.values())) else columns


def check_amount_columns(
    header: Header, layout: Layout, roles: ColumnRoles, options: ReadOptions
) -> None:
    """Raise if the header leaves open which column holds counts or weights."""
    fields, candidates = header.fields, options.candidates or ()
    for role, columns in ("count", roles.count_columns), ("weight", roles.weight_columns):
        if len(columns) > 1 and layout.kind != LONG:
            first, second = (quote_text(fields[column].text) for column in columns[:2])
            raise HeaderError(
                f"both {first} and {second} could be the {role} column; choose one with "
                f"--{role}-column"
            )
        if columns and layout.kind == CANDIDATE_COLUMNS and fields[columns[0]].text in candidates:
            name = quote_text(fields[columns[0]].text)
            raise HeaderError(f"{name} is a declared candidate, so it cannot be the {role} column")
    if layout.kind == LONG or options.format_1:
        return
    settled = {*roles.count_columns, *roles.weight_columns, *roles.ignored, *roles.listed}
    is_bare = layout.has_bare_names
    settled.update(roles.named.intersection(layout.columns) if is_bare else layout.columns)
    has_amounts = bool(roles.count_columns or roles.weight_columns)
    for column, field in enumerate(fields):
        text = field.text
        if column in settled or field.question is not None or (text and text in candidates):
            continue
        if (
            (not roles.count_columns and header_words.suggests_count(text))
            or (not roles.weight_columns and header_words.suggests_weight(text))
            or (
                not has_amounts
                and options.columns is None
                and header_words.weakly_suggests_amount(text)
            )
            or (text == "#" and column in layout.columns)
            # pandas gives this name to the result of groupby().size().
            or (text == "0" and not has_amounts and column == len(fields) - 1 and column > 0)
        ):
            as_candidate = "--candidates if it is a candidate, " if is_bare else ""
            raise HeaderError(
                f"the column {quote_text(text)} may hold the number of voters or their weight; "
                "name it with --count-column or --weight-column (counts= or weights= in Python) "
                f"if it does, {as_candidate}or --ignore-columns if it holds something else, such "
                "as row numbers",
                layout.is_recognized,
            )
