"""Exact margin matrices, as integers over one common denominator."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz

from ..support.errors import InputError
from ..support.limits import MAX_NUMBER_BITS, MAX_TALLY_BITS
from ..support.rationals import make_size_error
from .pairwise import IntegerArray

# A row of 2,000 margins below this bound sums within an int64.
INT64_TOTAL = 2**51
# Python's gcd and multiplication are fast up to about this size; FLINT's are used beyond it.
_SMALL_INTEGER_BITS = 2048


class MarginMatrix(NamedTuple):
    """Margins and the total weight, both in units of 1/denominator.

    Row and column 0 are for a candidate whom no ballot names. A candidate who first appears in
    a later batch or in another precinct receives a copy of them.
    """

    entries: IntegerArray
    total: int
    denominator: int

    def select_rows(self, rows: Sequence[int]) -> "MarginMatrix":
        """Return the margins of the same ballots for the candidates in `rows`."""
        size = len(self.entries)
        selected = [0, *(row if row < size else 0 for row in rows)]
        if selected == list(range(size)):
            return self
        check_matrix_size(len(rows), self.total)
        return self._replace(entries=self.entries[np.ix_(selected, selected)])

    def add_matrix(self, other: "MarginMatrix") -> "MarginMatrix":
        is_aligned = self.denominator == other.denominator and len(self.entries) == len(
            other.entries
        )
        if is_aligned and (total := self.total + other.total) < INT64_TOTAL:
            return MarginMatrix(self.entries + other.entries, total, self.denominator)
        rows = range(1, max(len(self.entries), len(other.entries)))
        left, right = self.select_rows(rows).entries, other.select_rows(rows).entries
        integer: Any = fmpz if self._is_large() or other._is_large() else int
        divisor = integer(fmpz(self.denominator).gcd(other.denominator))
        left_factor, right_factor = other.denominator // divisor, self.denominator // divisor
        denominator = check_denominator(int(self.denominator * left_factor))
        total = int(self.total * left_factor + other.total * right_factor)
        check_matrix_size(len(rows), total)
        if total < INT64_TOTAL:
            return MarginMatrix(left * left_factor + right * right_factor, total, denominator)
        # Multiplications dominate here, and antisymmetry saves half of them.
        upper = np.triu_indices(len(left), 1)
        entries = np.zeros(left.shape, object)
        entries[upper] = (
            left[upper].astype(object) * left_factor + right[upper].astype(object) * right_factor
        )
        entries.T[upper] = -entries[upper]
        return MarginMatrix(entries, total, denominator)

    def convert_to_python_integers(self) -> "MarginMatrix":
        if not self._is_large():
            return self
        upper = np.triu_indices(len(self.entries), 1)
        entries = np.zeros(self.entries.shape, object)
        entries[upper] = np.frompyfunc(int, 1, 1)(self.entries[upper])
        entries.T[upper] = -entries[upper]
        return self._replace(entries=entries)

    def _is_large(self) -> bool:
        return self.denominator.bit_length() > _SMALL_INTEGER_BITS and self.total >= INT64_TOTAL


def select_dtype(total: int) -> Any:
    return np.int64 if total < INT64_TOTAL else object


def check_matrix_size(candidate_count: int, total: int) -> None:
    if candidate_count**2 * total.bit_length() > MAX_TALLY_BITS:
        raise InputError(
            f"the margins of {candidate_count:,} candidates with these weights would exceed the "
            f"limit of {MAX_TALLY_BITS:,} bits in all; use weights with fewer digits"
        )


def check_denominator(denominator: int) -> int:
    if denominator.bit_length() > MAX_NUMBER_BITS:
        raise make_size_error("the common denominator of the weights")
    return denominator


def compute_common_denominator(denominators: Collection[int]) -> int:
    """Return the least common multiple. A product tree keeps the time close to linear."""
    if len(denominators) <= 32 and max(denominators).bit_length() <= _SMALL_INTEGER_BITS:
        return math.lcm(*denominators)
    values = list(denominators)
    if len(values) == 1:
        return values[0]
    middle = len(values) // 2
    left, right = map(compute_common_denominator, (values[:middle], values[middle:]))
    return check_denominator(int(fmpz(left).lcm(right)))
