"""The choice of a layout, from the header and the flags.

Rows below the header are consulted only where the candidates come from the ballots, which rules
out a private draw, or where the alternative is an error.
"""

from dataclasses import replace

from ..schema import CANDIDATE_COLUMNS, LAYOUT_DESCRIPTIONS, RANK_COLUMNS, HeaderError, Layout
from .long import match_long
from .names import match_bare_header
from .questions import match_question
from .rank_labels import match_rank_labels
from .ranking import match_ranking_column
from .view import HeaderView


def match_layout(view: HeaderView) -> Layout | None:
    """Return the layout that the header identifies, or None if it identifies none."""
    listed = set(view.roles.listed)
    columns = [column for column in view.roles.available if column not in listed]
    layout = match_question(view, columns) or match_rank_labels(view, view.get_texts(columns))
    layout = layout or match_long(view, columns)
    conflicts = sorted(listed.difference(layout.columns)) if layout else []
    if layout and conflicts and CANDIDATE_COLUMNS in view.kinds and not view.options.format_1:
        raise HeaderError(
            f"the column {view.quote_header(conflicts[0])} is a declared candidate, but other "
            f"headers suggest {LAYOUT_DESCRIPTIONS[layout.kind]}; choose the ballot columns "
            "with --columns"
        )
    layout = layout or match_ranking_column(view) or match_bare_header(view)
    return layout and _check_layout(view, layout)


def _check_layout(view: HeaderView, layout: Layout) -> Layout:
    options = view.options
    if layout.kind == CANDIDATE_COLUMNS and view.candidates and not options.format_1:
        used = {*view.roles.available, *view.roles.count_columns, *view.roles.weight_columns}
        matched = {view.candidates.find_index(name) for name in layout.names}
        for column, field in enumerate(view.fields):
            is_bare = column not in used and field.question is None and field.text
            if is_bare and view.candidates.find_index(field.text) not in {None, *matched}:
                raise HeaderError(
                    f"{view.quote_header(column)} is a declared candidate, but its column is not "
                    "selected; add it to --columns, or remove it from --candidates"
                )
    is_identified = view.is_asserted or view.is_selected or view.header.is_column_names
    is_reordered = layout.kind == RANK_COLUMNS and list(layout.columns) != sorted(layout.columns)
    # Where unlisted names are dropped, a row of labels is also a valid ballot.
    if is_reordered and options.ignore_unlisted and not is_identified:
        return replace(layout, inference="give --header")
    return layout
