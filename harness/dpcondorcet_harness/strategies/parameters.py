"""The size and options of a generated problem, drawn before its content."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from hypothesis import strategies as st

from .choices import draw_boolean, draw_element, draw_float, draw_integer

T = TypeVar("T")

FLOAT64_MAGNITUDE = 2**64
_UPPER_LIMIT = 2**24


@dataclass(frozen=True)
class ParameterRange:
    """One stratum of a family. Bounds are inclusive."""

    mechanism: str
    m: tuple[int, int]
    r: tuple[int, int]
    position: tuple[float, float] = (0.0, 1.0)
    ballot_count: int = 0
    features: tuple[str, ...] = ()
    variant: Any = None
    is_float64: bool = False

    def contains_parameters(self, parameters: "CaseParameters") -> bool:
        return (
            parameters.m >= self.m[0]
            and parameters.r >= self.r[0]
            and parameters.ballot_count == self.ballot_count
        )


@dataclass(frozen=True)
class CaseParameters:
    mechanism: str
    m: int
    r: int
    position: float
    """In [0, 1): where the case lies in the range that its family sweeps."""
    ballot_count: int
    features: tuple[str, ...]
    """The features that the problem is to use."""
    variant: Any
    """Selects among the shapes of a family that has several."""
    is_float64: bool
    """Whether every number must be exactly a double."""

    @property
    def cutoff_exponent(self) -> float:
        """The x at which e^-x is 2^-r."""
        return self.r * math.log(2)

    def select_by_position(self, elements: Sequence[T]) -> T:
        return elements[int(self.position * len(elements))]

    def round_number(self, value: Fraction | int) -> Fraction:
        """`value`, or the nearest number that a float64 subject accepts."""
        if not self.is_float64 or value == 0:
            return Fraction(value)
        largest = Fraction(FLOAT64_MAGNITUDE)
        magnitude = min(max(abs(Fraction(value)), 1 / largest), largest)
        return Fraction(float(magnitude if value > 0 else -magnitude))


def draw_parameters(draw: st.DrawFn, bounds: ParameterRange, minimum_m: int) -> CaseParameters:
    """Parameters that lie in `bounds` almost always, and can shrink below them."""

    def draw_limited(value: int, minimum: int) -> int:
        return min(value, draw_integer(draw, minimum, _UPPER_LIMIT))

    return CaseParameters(
        mechanism=bounds.mechanism,
        m=draw_limited(draw_integer(draw, *bounds.m), minimum_m),
        r=draw_limited(_draw_precision(draw, *bounds.r), 1),
        position=draw_float(draw, *bounds.position),
        ballot_count=bounds.ballot_count and draw_limited(bounds.ballot_count, 1),
        features=bounds.features,
        variant=bounds.variant,
        is_float64=bounds.is_float64,
    )


def _draw_precision(draw: st.DrawFn, low: int, high: int) -> int:
    if low == high:
        return low
    r = min(int(low * ((high + 1) / low) ** draw_float(draw, 0, 1)), high)
    # Just below a multiple of the machine word, a sampler may have no guard bits left.
    aligned = r + -r % 32 - r % 3
    return aligned if draw_boolean(draw, 0.3) and low <= aligned <= high else r


def draw_exponent(draw: st.DrawFn, parameters: CaseParameters) -> float:
    """An exponent near 1, or anywhere up to the cutoff."""
    is_deep, fraction = draw_boolean(draw), draw_float(draw, 0, 1)
    if is_deep:
        return (0.01 + 1.09 * fraction) * parameters.cutoff_exponent
    return float(2 ** ((8 * fraction + 4) % 8 - 4))


def draw_rational_near(draw: st.DrawFn, value: float) -> Fraction:
    """Close to `value`, and seldom a double."""
    denominator = draw_element(draw, (1000, 3**7, 7**5, 10**25, 2**20))
    return Fraction(max(round(value * denominator), 1), denominator)


def draw_power_of_two(draw: st.DrawFn, exponent: int) -> Fraction:
    """Between 1 and about 3 times 2^exponent."""
    mantissa = Fraction(draw_integer(draw, 100, 300), draw_element(draw, (100, 97)))
    return Fraction(2) ** exponent * mantissa


def draw_epsilon(draw: st.DrawFn, parameters: CaseParameters) -> Fraction:
    # The smallest need the most bits and the longest bisections, which large m cannot afford.
    lowest = parameters.select_by_position((-4, -4, -20, -20, -80, -300))
    lowest = max(lowest, -4 if parameters.m > 8 else -30 if parameters.is_float64 else lowest)
    power = draw_element(draw, sorted(range(lowest, 7 if lowest > -80 else lowest // 2), key=abs))
    return Fraction(2) ** power * Fraction(draw_element(draw, (10, 7, 9, 11, 13)), 10)
