"""The header of a column that holds whole rankings."""

from .. import header_words
from ..schema import (
    RANKING_COLUMN,
    HeaderError,
    Layout,
)
from .unlabelled import check_unlabelled_header
from .view import HeaderView


def match_ranking_column(view: HeaderView) -> Layout | None:
    if RANKING_COLUMN not in view.kinds or (view.roles.listed and len(view.kinds) > 1):
        return None
    available = view.roles.available
    if view.is_selected:
        if len(available) > 1:
            return None
        return check_unlabelled_header(view, Layout(RANKING_COLUMN, tuple(available)))
    if view.header.vendor == "Microsoft Forms":
        unknown = [column for column in available if not view.fields[column].is_metadata]
        unknown = [column for column in unknown if view.fields[column].text]
    else:
        unknown = [column for column in available if not view.is_metadata(column)]
    labelled = [c for c in available if header_words.is_ranking_header(view.fields[c].text)]
    questions = [column for column in available if view.fields[column].text.endswith("?")]
    # "Ballot" and "Vote" are also the headers of id columns.
    certain = [column for column in labelled if column in unknown]
    typed = [column for column in view.header.list_columns if column in unknown + questions]
    numeric = [] if view.candidates else list(filter(view.is_numeric, unknown))
    for columns in certain, typed:
        # Columns of numbers suggest another layout, of which this column is a part or metadata.
        if len(columns) == 1 and len(numeric) < 2 and columns != numeric:
            return Layout(RANKING_COLUMN, tuple(columns))
    if view.header.vendor == "Microsoft Forms":
        if len(unknown) > 1 and any(map(view.holds_rankings, unknown)):
            first, second = map(view.quote_header, unknown[:2])
            raise HeaderError(
                f"the columns hold several questions, such as {first} and {second}; choose "
                "the ranking question with --columns"
            )
        return Layout(RANKING_COLUMN, tuple(unknown)) if len(unknown) == 1 else None
    columns = unknown or labelled or questions
    # The header admits no other layout, so the sample only decides whether this is an error.
    if len(columns) == 1 and (len(view.kinds) == 1 or view.holds_rankings(columns[0])):
        layout = Layout(RANKING_COLUMN, tuple(columns))
        has_known_word = any(view.fields[c].text and view.is_metadata(c) for c in available)
        if has_known_word or view.header.is_column_names or view.is_asserted:
            return layout
    return None
