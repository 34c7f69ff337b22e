"""Uniform draws that Hypothesis can shrink.

`st.integers` favours small values and the constants of whichever modules are imported, so one
seed would give other cases in another process. Far from zero, it is uniform and has no constants.
"""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")

_OFFSET = 7**20
_UNIT_STEPS = 2**12
_SEED_COUNT = 2**20


@cache
def _get_offset_integers(width: int) -> st.SearchStrategy[int]:
    return st.integers(_OFFSET, _OFFSET + width)


def draw_integer(draw: st.DrawFn, low: int, high: int) -> int:
    """Uniform from `low` to `high` inclusive; shrinks to `low`."""
    return low + draw(_get_offset_integers(high - low)) - _OFFSET if high > low else low


def draw_element(draw: st.DrawFn, elements: Sequence[T]) -> T:
    return elements[draw_integer(draw, 0, len(elements) - 1)]


def draw_boolean(draw: st.DrawFn, probability: float = 0.5) -> bool:
    return draw_integer(draw, 0, 99) >= 100 * (1 - probability)


def draw_float(draw: st.DrawFn, low: float, high: float) -> float:
    return low + (high - low) * draw_integer(draw, 0, _UNIT_STEPS - 1) / _UNIT_STEPS


def draw_seed(draw: st.DrawFn) -> int:
    return draw_integer(draw, 0, _SEED_COUNT)


def draw_random(draw: st.DrawFn) -> Random:
    """A generator from which a large input expands deterministically."""
    return Random(draw_seed(draw))


def draw_permutation(draw: st.DrawFn, length: int) -> list[int]:
    """One choice for any `length`, so that later choices stay aligned while `length` shrinks."""
    seed = draw_seed(draw)
    return Random(seed).sample(range(length), length) if seed else list(range(length))
