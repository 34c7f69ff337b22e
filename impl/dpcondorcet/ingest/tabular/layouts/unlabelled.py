"""Layouts that only --columns gives, whose header must not be a ballot."""

from dataclasses import replace

from .. import header_words
from ..cells import is_rank_cell
from ..schema import (
    LONG,
    RANKING_COLUMN,
    HeaderError,
    Layout,
)
from .view import NO_HEADER_ADVICE, HeaderView


def check_unlabelled_header(view: HeaderView, layout: Layout) -> Layout:
    """Return a layout that only --columns gives, unless its header could be a ballot."""
    if view.is_asserted:
        return layout
    texts = [view.fields[column].text for column in layout.columns]
    is_ballot = any(
        text in view.candidates or (layout.kind == RANKING_COLUMN and _is_ranking(view, text))
        for text in texts
    )
    if is_ballot or (layout.kind == LONG and is_rank_cell(texts[2])):
        raise HeaderError(
            f"the first row could be a ballot; if it is, {NO_HEADER_ADVICE}, and if it is the "
            "header, give --header"
        )
    is_identified = view.roles.is_selected_by_header or view.header.is_column_names
    if is_identified or layout.kind == LONG:
        return layout
    if not view.options.ignore_unlisted and any(map(header_words.extract_words, texts)):
        return layout
    return replace(layout, inference="give --header or --no-header")


def _is_ranking(view: HeaderView, text: str) -> bool:
    return ">" in text or text.endswith(";") or text.partition(";")[0] in view.candidates
