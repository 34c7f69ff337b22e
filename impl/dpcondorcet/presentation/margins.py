"""A tally as text: its margins, and its Condorcet winner or the reason that there is none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..election.tally import Tally
from ..support.escaping import truncate_text
from ..support.rationals import format_brief

_MAX_MATRIX_SIZE = 12
_MAX_ROWS = 30
_MAX_LISTED_NAMES = 10


def tabulate_margins(tally: Tally) -> tuple[str, list[list[object]], int]:
    """Return a title, the rows of a table, and the number of candidates that it omits."""
    names, margins = [truncate_text(name, 40) for name in tally.candidates], tally.scaled_margins

    def format_margin(units: int) -> str:
        return ("+" if units > 0 else "") + format_brief(tally.convert_to_votes(units))

    if len(names) <= _MAX_MATRIX_SIZE:
        rows: list[list[object]] = [["", "", *range(1, len(names) + 1)]]
        for a, row in enumerate(margins):
            cells = ["." if a == b else format_margin(units) for b, units in enumerate(row)]
            rows.append([a + 1, names[a], *cells])
        return "Margin of each row over each column:", rows, 0
    win_counts, loss_counts = (margins > 0).sum(axis=1), (margins < 0).sum(axis=1)
    rows = [["candidate", "strongest rival", "margin", "won", "tied", "lost"]]
    for a in np.argsort(loss_counts - win_counts, kind="stable")[:_MAX_ROWS]:
        rivals = np.delete(np.arange(len(names)), a)
        rival = rivals[margins[a, rivals].argmin()]
        counts = win_counts[a], len(rivals) - win_counts[a] - loss_counts[a], loss_counts[a]
        rows.append([names[a], names[rival], format_margin(margins[a, rival]), *counts])
    return "Pairwise contests (--json gives every margin):", rows, max(0, len(names) - _MAX_ROWS)


def describe_result(tally: Tally) -> str:
    if (winner := tally.condorcet_winner) is not None:
        return f"Condorcet winner: {winner}"
    names = [truncate_text(name) for name in tally.candidates]
    beats = np.asarray(tally.scaled_margins > 0)
    unbeaten = np.flatnonzero(~beats.any(axis=0))
    if len(unbeaten):
        tied = [names[b] for b in np.flatnonzero(~beats[unbeaten[0]]) if b != unbeaten[0]]
        others = _join_names(tied, ", ")
        return f"No Condorcet winner: {names[unbeaten[0]]} is unbeaten but ties with {others}"
    cycle = [names[a] for a in _find_cycle(beats)]
    return f"No Condorcet winner: there is a cycle, {_join_names([*cycle, cycle[0]], ' beats ')}"


def _find_cycle(beats: NDArray[np.bool_]) -> list[int]:
    """Every candidate loses to another, so following the strongest such rival reaches a cycle."""
    win_counts = beats.sum(axis=1)
    step_by_index: dict[int, int] = {}
    index = int(win_counts.argmax())
    while index not in step_by_index:
        step_by_index[index] = len(step_by_index)
        index = int((win_counts * beats[:, index]).argmax())
    return [index, *reversed(list(step_by_index)[step_by_index[index] + 1 :])]


def _join_names(names: Sequence[str], separator: str) -> str:
    if len(names) > _MAX_LISTED_NAMES:
        omitted = f"({len(names) - _MAX_LISTED_NAMES + 1:,} more)"
        names = [*names[: _MAX_LISTED_NAMES - 2], omitted, names[-1]]
    return separator.join(names)
