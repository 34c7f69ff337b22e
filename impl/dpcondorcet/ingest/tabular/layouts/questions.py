"""The columns of one question of a form or a cast vote record."""

from dataclasses import replace

from ....support.escaping import quote_text
from .. import header_words
from ..schema import (
    CANDIDATE_COLUMNS,
    INDICATOR_COLUMNS,
    HeaderError,
    Layout,
)
from .names import match_names
from .rank_labels import match_rank_labels
from .view import HeaderView


def match_question(view: HeaderView, columns: list[int]) -> Layout | None:
    """Match the columns of one question of a form or a cast vote record."""
    if view.header.vendor == "BetterVoting":
        columns = view.roles.available
    groups: dict[str, dict[int, str]] = {}
    for column in columns:
        if (question := view.fields[column].question) is not None:
            groups.setdefault(question, {})[column] = view.fields[column].item
    groups = {question: items for question, items in groups.items() if len(items) > 1}
    if not groups:
        return None
    others = view.get_texts([c for c in columns if view.fields[c].question not in groups])
    labelled = [text for text in others.values() if header_words.parse_rank_label(text)]
    matching = [
        q for q, items in groups.items() if any(i in view.candidates for i in items.values())
    ]
    questions = matching or list(groups)
    if len(labelled) > 1 and not matching and not view.options.format_1:
        questions.append(labelled[0])
    if len(questions) > 1:
        first, second = map(quote_text, questions[:2])
        raise HeaderError(
            f"the columns hold several questions, such as {first} and {second}; choose one "
            "with --columns"
        )
    items = groups[questions[0]]
    declares_names = not view.header.is_column_names
    if all(view.fields[column].rank is not None for column in items):
        ordered = sorted(items, key=lambda column: view.fields[column].rank or 0)
        layout = Layout(
            INDICATOR_COLUMNS,
            tuple(ordered),
            tuple(items[column] for column in ordered),
            tuple(view.fields[column].rank or 0 for column in ordered),
            declares_names=declares_names,
        )
        return layout if INDICATOR_COLUMNS in view.kinds else None
    unlisted = {column: item for column, item in items.items() if item not in view.candidates}
    if len(unlisted) == len(items) and (layout_by_rank := match_rank_labels(view, items, True)):
        return layout_by_rank
    named_layout = match_names(view, items, is_question=True)
    if named_layout is None or named_layout.kind != CANDIDATE_COLUMNS:
        return named_layout
    return replace(named_layout, is_recognized=True, declares_names=declares_names)
