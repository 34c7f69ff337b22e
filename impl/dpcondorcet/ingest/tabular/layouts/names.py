"""Headers that are candidates' names, or numbers that could be names or ranks."""

from itertools import pairwise

from ....election.names import fold_name
from .. import header_words
from ..cells import is_rank_cell, parse_number
from ..schema import (
    CANDIDATE_COLUMNS,
    RANK_COLUMNS,
    HeaderError,
    Layout,
)
from .unlabelled import check_unlabelled_header
from .view import NO_HEADER_ADVICE, HeaderView


def match_bare_header(view: HeaderView) -> Layout | None:
    """Match a header of names, or of labels whose meaning only a flag or a number gives."""
    roles = view.roles
    texts = view.get_texts(roles.available)
    if not view.is_selected:
        # Beside "Yes", "No" is a candidate and not an abbreviation of "number".
        answers = {"yes", "no"} if "yes" in map(fold_name, texts.values()) else set()
        kept = set(roles.listed)
        texts = {
            column: text
            for column, text in texts.items()
            if column in kept or fold_name(text) in answers or not view.is_metadata(column)
        }
    if len(texts) < 2 and not (roles.listed and view.header.is_column_names):
        return None
    return match_names(view, texts, is_question=False)


def match_names(view: HeaderView, texts: dict[int, str], is_question: bool) -> Layout | None:
    columns, names = tuple(texts), list(texts.values())
    listed = {column: name for column, name in texts.items() if name in view.candidates}
    numbering = header_words.parse_numbering(names)
    numbers = [number for name in names if (number := parse_number(name)) is not None]
    is_numeric = 2 * len(numbers) > len(names) or (
        bool(listed) and all(map(is_rank_cell, listed.values()))
    )
    # A number above the last rank cannot be part of a ballot, unless a flag allows it.
    allows_any_number = view.options.scores or view.options.ranks
    if is_numeric and not allows_any_number and all(number > len(names) for number in numbers):
        is_numeric = not numbers

    kinds = view.kinds & {RANK_COLUMNS, CANDIDATE_COLUMNS}
    if len(kinds) == 2:
        holds_names = not listed if view.candidates else view.holds_names(columns)
        if holds_names and (numbering or view.is_selected):
            kinds = {RANK_COLUMNS}
        elif not is_numeric:
            kinds = {CANDIDATE_COLUMNS}
    if not kinds or (kinds == {RANK_COLUMNS} and not (numbering or view.is_selected)):
        return None
    if is_numeric and not is_question:
        is_by_rank = kinds == {RANK_COLUMNS} and not listed and not view.holds_numbers(columns)
        _check_numeric_header(view, names, is_by_rank, len(kinds) == 1)
    if len(kinds) == 2:
        raise HeaderError(
            "the headers are numbers, which could be ranks or candidates; give --format "
            "rank-columns or --format candidate-columns"
        )
    if kinds == {RANK_COLUMNS}:
        if numbering:
            ordered = sorted(zip(numbering, columns, strict=True))
            layout = Layout(RANK_COLUMNS, tuple(column for _, column in ordered))
            if is_numeric or is_question or not listed:
                return layout
        return check_unlabelled_header(view, Layout(RANK_COLUMNS, columns))
    if not view.candidates:
        return Layout(CANDIDATE_COLUMNS, columns, tuple(names), is_recognized=False)
    if not listed:
        if is_question:
            raise HeaderError("no column has a name in --candidates; check the list")
        return None
    return Layout(
        CANDIDATE_COLUMNS,
        tuple(listed),
        tuple(listed.values()),
        is_recognized=len(listed) > 1 or view.header.is_column_names,
        unlisted_names=tuple(name for column, name in texts.items() if column not in listed),
    )


def _check_numeric_header(
    view: HeaderView, names: list[str], is_by_rank: bool, has_layout: bool
) -> None:
    """Raise unless a header of numbers is certain not to be the first ballot."""
    numbers = [parse_number(name) or 0 for name in names]
    is_ascending = all(first < second for first, second in pairwise(numbers))
    # A ballot's own metadata can resemble a header, but then it usually recurs.
    has_id_header = bool(view.roles.implicit) or any(
        header_words.is_serial_header(field.text)
        and field.text not in view.get_sample_cells([column])
        for column, field in enumerate(view.fields[:20])
    )
    is_identified = is_by_rank or has_id_header or view.header.is_column_names
    if view.is_asserted or (is_ascending and is_identified):
        return
    layout_advice = "" if has_layout else " and --format rank-columns or candidate-columns"
    raise HeaderError(
        f"the first row is made of numbers, so it could be a ballot; if it is, "
        f"{NO_HEADER_ADVICE}, and if it is the header, give --header{layout_advice}",
        is_recognized=False,
    )
