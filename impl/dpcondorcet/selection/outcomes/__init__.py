"""The outcomes of an election with several seats, counted by score and never enumerated."""

import math

import numpy as np

from ...mechanisms.base import IntegerArray
from ...support.errors import InputError
from ...support.limits import MAX_ORDERED_SIZE
from .base import Outcome, OutcomeSpace
from .sequences import SequenceSpace
from .sets import SetSpace

__all__ = ["Outcome", "OutcomeSpace", "build_outcome_space", "count_outcomes"]


def count_outcomes(candidate_count: int, seats: int | None, ordered: bool) -> int:
    """N. Raises InputError if the seats cannot be filled or exceed a limit."""
    if seats is None:
        return candidate_count
    if seats > candidate_count or (seats == candidate_count and not ordered):
        raise InputError(
            f"seats is {seats}, but there are {candidate_count} candidates; give at most "
            f"{candidate_count - 1}, or {candidate_count} with --ordered for a full ranking"
        )
    if not ordered:
        return math.comb(candidate_count, seats)
    if candidate_count * seats > MAX_ORDERED_SIZE:
        raise InputError(
            f"with --ordered, candidates × seats is {candidate_count * seats:,}, past the limit of "
            f"{MAX_ORDERED_SIZE:,}; give at most {MAX_ORDERED_SIZE // candidate_count} seats"
        )
    return math.perm(candidate_count, seats)


def build_outcome_space(
    margins: IntegerArray, seats: int, ordered: bool, margin_bound: int | None = None
) -> OutcomeSpace:
    """`margin_bound` is at least every margin, and is found from `margins` if omitted."""
    if margin_bound is None:
        margin_bound = int(margins.max())
    # numpy selects fastest among 32-bit integers.
    rows = margins.astype(np.int32 if margin_bound < 2**31 else margins.dtype, order="C")
    # On the diagonal this acts as s_m = +∞: it is never below another order statistic.
    rows.ravel()[:: len(rows) + 1] = margin_bound
    rows.partition(seats - 1, axis=1)
    if ordered:
        return SequenceSpace(np.sort(rows[:, :seats], axis=1).T)
    return SetSpace(rows[:, seats - 1].tolist(), seats)
