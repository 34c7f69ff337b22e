"""Headers that state a rank, such as "1st choice"."""

from itertools import pairwise

from .. import header_words
from ..schema import (
    RANK_COLUMNS,
    HeaderError,
    Layout,
)
from .view import HeaderView


def match_rank_labels(
    view: HeaderView, texts: dict[int, str], is_question: bool = False
) -> Layout | None:
    """Match headers such as "1st choice", which state their rank."""
    labels = {
        c: label for c, text in texts.items() if (label := header_words.parse_rank_label(text))
    }
    if RANK_COLUMNS not in view.kinds or not labels:
        return None
    others = [column for column in texts if column not in labels]
    if len(labels) == 1 and not view.is_selected:
        unknown = [c for c in others if not view.is_metadata(c)]
        is_only_rank = list(labels.values()) == [(1, "")] and not unknown + view.roles.listed
        if not is_only_rank and not any(header_words.has_rank_word(texts[c]) for c in unknown):
            return None
    columns = sorted(labels, key=lambda column: labels[column][0])
    for first, second in pairwise(columns):
        if labels[first][0] == labels[second][0]:
            raise HeaderError(
                f"{view.quote_header(first)} and {view.quote_header(second)} are the same rank, "
                "so the table may hold several questions; choose one with --columns"
            )
    unlabelled = [
        column
        for column in others
        if column in view.roles.named
        or is_question
        or (header_words.has_rank_word(texts[column]) and not view.is_metadata(column))
    ]
    if view.is_selected and unlabelled:
        ordered = [column for column in texts if column in labels or column in unlabelled]
        if [column for column in ordered if column in labels] == columns:
            return Layout(RANK_COLUMNS, tuple(ordered))
    ranks = [labels[column][0] for column in columns]
    is_complete = header_words.is_complete_sequence(ranks) or set(columns) <= view.roles.named
    if (unlabelled or not is_complete) and not view.options.format_1:
        cause = (
            f"the rank of the column {view.quote_header(unlabelled[0])} is not recognised"
            if unlabelled
            else f"the rank columns, from {view.quote_header(columns[0])}, do not run 1, 2, 3…"
        )
        raise HeaderError(f"{cause}; list all rank columns, best first, with --columns")
    return Layout(RANK_COLUMNS, tuple(columns))
