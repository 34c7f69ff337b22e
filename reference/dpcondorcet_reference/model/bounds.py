"""Exact rational bounds, and conversions to and from multiples of 2^-bits."""

from fractions import Fraction
from numbers import Rational
from typing import NamedTuple, cast


class Bounds(NamedTuple):
    """low ≤ the true value ≤ high"""

    low: Fraction
    high: Fraction


def ceil_log2(value: Fraction | int) -> int:
    """The least k with value ≤ 2^k, for a positive value."""
    k = value.numerator.bit_length() - value.denominator.bit_length()
    return k if value <= Fraction(2) ** k else k + 1


def round_outward(bounds: Bounds, bits: int) -> tuple[int, int]:
    """⌊2^bits · low⌋ and ⌈2^bits · high⌉."""
    low = (bounds.low.numerator << bits) // bounds.low.denominator
    high = -((-bounds.high.numerator << bits) // bounds.high.denominator)
    return low, high


def make_dyadic(numerator: int, bits: int) -> Fraction:
    """Fraction(numerator, 2^bits), without its gcd, which takes quadratic time."""
    shift = min((numerator & -numerator).bit_length() - 1, bits) if numerator else bits
    return Fraction(cast(Rational, _LowestTerms(numerator >> shift, 1 << (bits - shift))))


class _LowestTerms(NamedTuple):
    """Fraction copies the terms of a Rational without reducing them."""

    numerator: int
    denominator: int


Rational.register(_LowestTerms)
