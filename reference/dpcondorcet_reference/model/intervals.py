"""Interval arithmetic at one precision. Every result contains the true value.

Of mpmath's intervals, only + − × ÷ and integer powers are used: its `exp` can miss the true
value. Loops with m² steps work on integer multiples of 2^-precision, rounded outward.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import MPZ, from_man_exp, mpf_neg, to_fixed

from .bounds import Bounds, make_dyadic
from .exp import enclose_exp_minus

Interval = Any  # mpmath declares no type for it

# These two affect only the width of a result. A power multiplies the width of its base by up to
# 2^32, a chain of m² powers by 2^22, and the products and the sum over m candidates by 2^22.
_MAX_POWER = 2**32
_GUARD_BITS = 80


class IntervalArithmetic:
    def __init__(self, precision: int) -> None:
        self.precision = precision
        # `mpmath.iv` is global, so another thread could change its precision.
        self._context = MPIntervalContext()
        self._context.prec = precision
        self.one: Interval = self._context.mpf(1)

    def from_fixed(self, low: int, high: int, bits: int) -> Interval:
        """The interval [low, high] / 2^bits."""
        return self._context.make_mpf((from_man_exp(low, -bits), from_man_exp(high, -bits)))

    def to_fixed(self, interval: Interval, bits: int) -> tuple[int, int]:
        """⌊2^bits · low⌋ and ⌈2^bits · high⌉, in mpmath's fastest integer type."""
        low, high = interval._mpi_
        return MPZ(to_fixed(low, bits)), -MPZ(to_fixed(mpf_neg(high), bits))

    def to_bounds(self, probability: Interval, extra_bits: int = 0) -> Bounds:
        bits = self.precision + extra_bits
        low, high = map(int, self.to_fixed(probability, bits))
        return Bounds(make_dyadic(max(low, 0), bits), make_dyadic(min(high, 1 << bits), bits))

    def enclose_decays(
        self, unit: Fraction, multiples: Iterable[int], extra_bits: int = 0
    ) -> dict[int, Interval]:
        """e^-(unit · k) for each k ≥ 0. A value below 2^-(precision + extra_bits) may be given as
        the interval from 0 to that number."""
        bits = self.precision + extra_bits
        negligible = self.from_fixed(0, 1, bits)  # e^-x < 2^-bits for x ≥ bits
        first_negligible = -(-bits * unit.denominator // unit.numerator)

        @cache
        def enclose_step(gap: int) -> Interval:
            if 1 < gap < _MAX_POWER:
                return enclose_step(1) ** gap
            low, high = enclose_exp_minus(unit.numerator * gap, unit.denominator, bits)
            return self.from_fixed(low, high, bits)

        # Each value is the previous one times e^-(unit · gap).
        decays, previous = {0: self.one}, 0
        for k in sorted(set(multiples) - {0}):
            if k >= first_negligible:
                decays[k] = negligible
            else:
                decays[k], previous = decays[previous] * enclose_step(k - previous), k
        return decays


def get_arithmetic(bits: int) -> IntervalArithmetic:
    """An arithmetic in which the widths of a distribution's bounds sum to at most 2^-bits."""
    precision = bits + _GUARD_BITS
    return _get_cached_arithmetic(precision + -precision % 16)


# Creating an mpmath context takes longer than solving a small problem.
_get_cached_arithmetic = lru_cache(maxsize=1024)(IntervalArithmetic)
