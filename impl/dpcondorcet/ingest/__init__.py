"""From a file or a Python object to a Tally: source → schema → ballots → margins."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..election.names import Candidate
from ..election.tally import Tally
from ..support.rationals import Number
from .arguments import validate_options
from .core.options import ReadOptions
from .counting import count_sources


def tally(
    source: Any,
    *,
    candidates: Iterable[Candidate] | None = None,
    counts: Iterable[Number] | str | None = None,
    weights: Iterable[Number] | str | None = None,
    unranked: str | None = None,
    ignore_unlisted: bool = False,
    scores: bool = False,
    ranks: bool = False,
    format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    ignore_columns: str | Sequence[str | int] | None = None,
    count_column: str | int | None = None,
    weight_column: str | int | None = None,
    header: bool = False,
    no_header: bool = False,
    separator: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    max_weight: Number | None = None,
) -> Tally:
    """Return the exact margins of an election.

    `source` is a path, a list of rankings, an integer array whose rows run from best to worst, a
    pandas or polars frame, an Arrow table, a profile of pref_voting, VoteKit or preflibtools, or
    a problem as a dict. A Tally is returned unchanged.

    `candidates` declares who stood, which a draw with epsilon needs unless the source does.
    `counts` gives the number of voters who cast each ranking, and `weights` the weight of each of
    them. `unranked` is "last" or "ignored". The rest are the reading flags of the command.
    """
    arguments = {name: value for name, value in locals().items() if name != "source"}
    options = validate_options(**arguments)
    if isinstance(source, Tally):
        options.reject_options(ReadOptions._fields, "a Tally, which is already counted")
        return source
    return count_sources([source], options).tally
