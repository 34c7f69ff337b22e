"""Ranks and scores in cells, converted to small integers in the same order."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....election.pairwise import NOT_COMPARED
from ....support.errors import InputError
from ...core.options import ReadOptions
from ..cells import check_not_error, is_no_opinion, is_unranked, parse_number

UNRANKED, NO_OPINION = "unranked", "no opinion"
RANK_OR_SCORE_ADVICE = (
    "give --ranks if lower numbers are better, or --scores if higher numbers are; a column that "
    "holds neither must be left out with --columns, and a row of totals deleted"
)


class CellValueError(InputError):
    """The message omits the cell, since its column may turn out to hold e-mail addresses."""


def parse_rank_cell(cell: Any, options: ReadOptions) -> Decimal | str:
    """Return a cell's number, UNRANKED or NO_OPINION."""
    if not isinstance(cell, str):
        raise CellValueError("is a list, not a number")
    number = parse_number(cell)
    if number is None:
        if not options.format_1:
            check_not_error(cell)
        if is_unranked(cell) or (cell.startswith("#") and options.format_1):
            return UNRANKED
        if is_no_opinion(cell):
            return NO_OPINION
        raise CellValueError(
            "is not a number; correct it, choose the ballot columns with --columns, or head "
            "columns of names with rank1, rank2"
        )
    if (
        "," in cell
        and re.fullmatch(r"\s*+[-+]?[1-9]\d{0,2},\d{3}\s*+", cell)
        and not options.format_1
    ):
        raise CellValueError("could be thousands or a decimal; write it without a comma")
    if number < 1 and not options.scores:
        raise CellValueError(
            "is below 1, the best rank; give --scores if higher numbers are better, add 1 to ranks "
            "that start at 0, or leave the cell empty if it means unranked"
        )
    return number


def is_direction_stated(options: ReadOptions) -> bool:
    return options.scores or options.ranks or options.format_1


def convert_to_ranks(values: Sequence[Decimal | str], is_descending: bool) -> NDArray[Any]:
    """Return dense ranks from 1 for parsed cells, with the conventions of a RankMatrix."""
    numbers = sorted(set(values) - {UNRANKED, NO_OPINION}, reverse=is_descending)
    dtype = np.min_scalar_type(len(numbers) + 1)
    ranks: dict[Any, int] = {UNRANKED: np.iinfo(dtype).max, NO_OPINION: NOT_COMPARED}
    ranks.update(zip(numbers, range(1, len(numbers) + 1), strict=True))
    return np.array(list(map(ranks.__getitem__, values)), dtype)
