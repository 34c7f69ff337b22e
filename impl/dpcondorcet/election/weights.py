"""Arrays of exact non-negative rationals: the counts and weights of a batch of ballots."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..support.rationals import make_fraction
from .margins import compute_common_denominator
from .pairwise import IntegerArray

Rational: TypeAlias = int | Fraction

# Denominators are combined while their product has at most this many bits.
MAX_SHARED_DENOMINATOR_BITS = 2048


class RationalArray(NamedTuple):
    numerators: IntegerArray
    denominator: int | IntegerArray = 1
    """One for all entries, or one for each where a common denominator would be large."""

    @classmethod
    def from_values(cls, values: Sequence[Rational]) -> "RationalArray":
        if set(map(type, values)) <= {int}:
            return cls(make_integer_array(values))
        numerators = make_integer_array([value.numerator for value in values])
        denominators = make_integer_array([value.denominator for value in values])
        return cls(numerators, denominators).share_denominator()

    def share_denominator(self) -> "RationalArray":
        """Return the same values over one denominator, if that denominator is small."""
        if isinstance(self.denominator, int):
            return self
        distinct = set(self.denominator.tolist())
        if len(distinct) > 1 and sum(map(int.bit_length, distinct)) > MAX_SHARED_DENOMINATOR_BITS:
            return self
        common = compute_common_denominator(distinct or {1})
        factors = make_integer_array([common]) // self.denominator
        return RationalArray(multiply_integers(self.numerators, factors), common)

    def select_entries(self, indices: Any) -> "RationalArray":
        if isinstance(self.denominator, int):
            return RationalArray(self.numerators[indices], self.denominator)
        return RationalArray(self.numerators[indices], self.denominator[indices])

    def get_denominators(self) -> IntegerArray:
        if isinstance(self.denominator, int):
            return make_integer_array([self.denominator]).repeat(len(self.numerators))
        return self.denominator

    def to_values(self) -> list[Rational]:
        if isinstance(self.denominator, int) and self.denominator == 1:
            return list(self.numerators.tolist())
        return list(map(make_fraction, self.numerators.tolist(), self.get_denominators().tolist()))

    def find_maximum(self) -> Fraction:
        if isinstance(self.denominator, int):
            return make_fraction(int(self.numerators.max(initial=0)), self.denominator)
        largest = 0, 1
        for entry in zip(self.numerators.tolist(), self.denominator.tolist(), strict=True):
            if entry[0] * largest[1] > largest[0] * entry[1]:
                largest = entry
        return make_fraction(*largest)


def make_integer_array(values: Sequence[Any]) -> IntegerArray:
    try:
        return np.array(values, np.int64)
    except OverflowError:
        return np.array(values, object)


def multiply_integers(left: IntegerArray, right: IntegerArray) -> IntegerArray:
    """Multiply non-negative arrays without overflow."""
    if object not in (left.dtype, right.dtype):
        if int(left.max(initial=0)) * int(right.max(initial=0)) < 2**63:
            return np.asarray(left * right)
        left = left.astype(object)
    return np.asarray(left * right)


def sum_integers(values: IntegerArray) -> int:
    """Sum a non-negative array without overflow."""
    if values.dtype != object and int(values.max(initial=0)) * len(values) < 2**63:
        return int(values.sum())
    return int(sum(values.tolist()))
