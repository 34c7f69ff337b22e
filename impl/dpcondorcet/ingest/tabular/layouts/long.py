"""Headers of the long format: a voter, a candidate and a rank."""

from collections.abc import Sequence

from .. import header_words
from ..schema import (
    LONG,
    HeaderError,
    Layout,
)
from .unlabelled import check_unlabelled_header
from .view import HeaderView

_LONG_ROLE_NAMES = ("voter", "candidate", "rank")


def match_long(view: HeaderView, columns: list[int]) -> Layout | None:
    if LONG not in view.kinds:
        return None
    if view.kinds == {LONG} and view.is_selected and len(view.roles.available) == 3:
        layout = Layout(LONG, tuple(view.roles.available))
        return check_unlabelled_header(view, layout)
    by_role: tuple[list[int], ...] = [], [], []
    for column, text in view.get_texts(columns).items():
        role = header_words.get_long_role(text, view.options.scores)
        if role is not None and view.fields[column].question is None:
            by_role[role].append(column)
    if not all(by_role):
        _check_not_partly_long(view, by_role)
        return None
    for name, role_columns in zip(_LONG_ROLE_NAMES, by_role, strict=True):
        # "voter_id" takes precedence over "voter_email".
        texts = view.get_texts(role_columns)
        plain = [c for c, text in texts.items() if header_words.is_plain_long_header(text)]
        role_columns[:] = plain or role_columns
        if len(role_columns) > 1:
            first, second = map(view.quote_header, role_columns[:2])
            raise HeaderError(
                f"both {first} and {second} could be the {name} column of the long format; "
                "give --format long and the voter, candidate and rank columns with --columns"
            )
    return Layout(LONG, tuple(role_columns[0] for role_columns in by_role))


def _check_not_partly_long(view: HeaderView, by_role: Sequence[list[int]]) -> None:
    """Headers such as "item" and "rank" would otherwise become two candidates."""
    has_plain_header = [
        any(map(header_words.is_plain_long_header, view.get_texts(columns).values()))
        for columns in by_role
    ]
    if has_plain_header[1] and has_plain_header[2] and not view.roles.listed:
        raise HeaderError(
            "the table appears to be in the long format, but the voter column is not "
            "recognised; give --format long and the voter, candidate and rank columns with "
            "--columns"
        )
