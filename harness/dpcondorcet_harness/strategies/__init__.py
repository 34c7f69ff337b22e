"""Hypothesis strategies for anyone's tests. Each gives problems in the JSON form.

They draw from the same families as the gate.
"""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

from . import selection
from .condorcet import families, neighbours
from .condorcet.builders import PAPER_MECHANISMS
from .examples import Example, Family
from .parameters import ParameterRange

__all__ = ["hard_problems", "neighbouring_pairs", "problems", "selection_problems"]

_Document = dict[str, Any]


def problems(
    mechanisms: Sequence[str] = PAPER_MECHANISMS, max_candidates: int = 6, max_precision: int = 200
) -> st.SearchStrategy[_Document]:
    """The theorem's input: strict complete rankings, weights that sum to 1, and a β."""
    examples = _generate_examples(
        [families.arbitrary_problems], mechanisms, max_candidates, max_precision
    )
    return examples.map(_encode_problem)


def hard_problems(
    mechanisms: Sequence[str] = PAPER_MECHANISMS, max_candidates: int = 6, max_precision: int = 2200
) -> st.SearchStrategy[_Document]:
    """Near ties, ties through sums, underflowing cycles, extreme β and the like."""
    examples = _generate_examples(families.HARD_FAMILIES, mechanisms, max_candidates, max_precision)
    return examples.map(_encode_problem)


def neighbouring_pairs(
    mechanisms: Sequence[str] = PAPER_MECHANISMS, ties: bool = False
) -> st.SearchStrategy[tuple[_Document, ...]]:
    """Two problems with one `epsilon`, and one ballot replaced, added or removed."""
    features = ("epsilon", "ties") if ties else ("epsilon",)
    examples = _generate_examples([neighbours.random_pairs], mechanisms, 6, 64, features)
    return examples.map(lambda pair: tuple(problem.to_json() for problem in pair.problems))


def selection_problems(
    mechanisms: Sequence[str] = selection.MECHANISM_NAMES,
    max_candidates: int = 6,
    max_precision: int = 200,
) -> st.SearchStrategy[_Document]:
    """Score vectors with an `epsilon` and a `sensitivity`, for the selection target."""
    examples = _generate_examples(selection.FAMILIES, mechanisms, max_candidates, max_precision)
    return examples.map(_encode_problem)


@st.composite
def _generate_examples(
    draw: st.DrawFn,
    candidates: Sequence[Family],
    mechanisms: Sequence[str],
    max_m: int,
    max_r: int,
    features: tuple[str, ...] = (),
) -> Example:
    family = draw(st.sampled_from([each for each in candidates if each.minimum_m <= max_m]))
    mechanism = draw(st.sampled_from(mechanisms))
    bounds = ParameterRange(mechanism, (family.minimum_m, max_m), (1, max_r), features=features)
    return family.draw_example(draw, family.draw_parameters(draw, bounds))


def _encode_problem(example: Example) -> _Document:
    return example.problem.to_json()
