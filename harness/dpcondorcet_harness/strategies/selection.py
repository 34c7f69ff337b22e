"""Families of selection problems: score vectors with an ε and a sensitivity."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact
from dpcondorcet_reference import SELECTION_MECHANISMS

from ..records.problems import Number, SelectionProblem, parse_number
from .choices import draw_element, draw_float, draw_integer, draw_permutation, draw_random
from .examples import Example, define_family
from .parameters import (
    CaseParameters,
    draw_epsilon,
    draw_exponent,
    draw_power_of_two,
    draw_rational_near,
)

MECHANISM_NAMES = tuple(SELECTION_MECHANISMS)
OVERFLOW_WIDTHS = (7, 8, 15, 16, 24, 31, 32, 53, 63, 64)

_SENSITIVITIES = tuple(map(Fraction, ("1", "1", "2", "1/2", "3", "1/1024", "1000", "5/4")))


def _build_problem(
    parameters: CaseParameters,
    scores: Sequence[Fraction | int],
    epsilon: Fraction,
    sensitivity: Fraction,
) -> SelectionProblem:
    def encode_number(value: Fraction | int) -> str:
        return format_exact(parameters.round_number(value))

    return SelectionProblem(
        scores=tuple(map(encode_number, scores)),
        epsilon=encode_number(epsilon),
        sensitivity=encode_number(sensitivity),
        mechanism=parameters.mechanism,
        precision=parameters.r,
    )


def _draw_from_exponents(
    draw: st.DrawFn, parameters: CaseParameters, exponents: Sequence[float], offset: int = 0
) -> SelectionProblem:
    """Scores, in any order, with weights in proportion to e^-x for each x in `exponents`.

    The best score has the exponent `offset` before it is rescaled.
    """
    epsilon = draw_element(draw, (Fraction(1), draw_power_of_two(draw, -4), Fraction(15, 2)))
    sensitivity = draw_element(draw, _SENSITIVITIES)
    unit = 2 * sensitivity / epsilon
    denominator = draw_element(draw, (4, 1024, 1000, 3**7))
    gaps = [Fraction(round(exponent * denominator), denominator) for exponent in exponents]
    scores = [(offset - gaps[index]) * unit for index in draw_permutation(draw, len(gaps))]
    return _build_problem(parameters, scores, epsilon, sensitivity)


def _draw_exponents(draw: st.DrawFn, m: int, largest: float) -> list[float]:
    rng = draw_random(draw)
    return [0, *(rng.uniform(0, largest) for _ in range(m - 1))]


@define_family()
@st.composite
def integer_score_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """Small integers of either sign, often tied. Each is a separate choice."""
    epsilon = Fraction(draw_integer(draw, 1, 9), draw_element(draw, (1, 2, 10)))
    sensitivity = draw_element(draw, _SENSITIVITIES[:5])
    largest = draw_element(draw, (1, 3, 30))
    values = sorted(range(-largest, largest + 1), key=abs)
    scores = [draw_element(draw, values) for _ in range(parameters.m)]
    return _build_problem(parameters, scores, epsilon, sensitivity)


@define_family()
@st.composite
def random_score_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    exponents = _draw_exponents(draw, parameters.m, draw_exponent(draw, parameters))
    return _draw_from_exponents(draw, parameters, exponents, draw_integer(draw, 0, 9))


@define_family()
@st.composite
def near_uniform_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """Every outcome is likely, so rounding errors add up and a sample fills every cell."""
    return _draw_from_exponents(draw, parameters, _draw_exponents(draw, parameters.m, 1.5))


@define_family()
@st.composite
def tail_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """A runner-up with e^-x of the leader's weight, for x anywhere up to the cutoff."""
    gap = parameters.position * parameters.cutoff_exponent
    others = _draw_exponents(draw, parameters.m - 1, draw_element(draw, (0, 3, 1000)))
    return _draw_from_exponents(draw, parameters, [0, *(gap + other for other in others)])


@define_family()
@st.composite
def threshold_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """One leader, and tied losers whose probabilities are each just above or below 2^-r."""
    bits = parameters.r - 3 + (5 + math.log2(parameters.m - 1)) * parameters.position
    exponents = [0, *[max(bits * math.log(2), 0.1)] * (parameters.m - 1)]
    return _draw_from_exponents(draw, parameters, exponents)


@define_family()
@st.composite
def offset_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """Close scores whose weights all overflow or all underflow unless they are rescaled."""
    widths = (7, 10, 11, 20, 30, 40, *(() if parameters.is_float64 else (70, 1100)))
    offset = draw_element(draw, (1, -1)) << parameters.select_by_position(widths)
    return _draw_from_exponents(draw, parameters, _draw_exponents(draw, parameters.m, 3), offset)


@define_family()
@st.composite
def scaled_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """A huge or tiny ε or sensitivity, with scores at the scale at which they matter."""
    widths = (20, 40, 55, *(() if parameters.is_float64 else (140, 1100, 2500)))
    scale = draw_power_of_two(draw, parameters.select_by_position([*widths, *(-w for w in widths)]))
    scores = [Fraction(exponent) for exponent in _draw_exponents(draw, parameters.m, 6)]
    epsilon, sensitivity = draw_element(draw, ((1 / scale, Fraction(1)), (Fraction(1), scale)))
    return _build_problem(parameters, [score * scale for score in scores], epsilon, sensitivity)


@define_family()
@st.composite
def tiny_epsilon_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """An ε that moves the distribution from uniform by about 2^-r, or by less."""
    epsilon = draw_power_of_two(draw, -round(parameters.position * 1.2 * parameters.r))
    return _build_problem(parameters, draw_permutation(draw, parameters.m), epsilon, Fraction(1))


@define_family()
@st.composite
def overflow_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """Integer scores below 2^variant in magnitude, whose difference or sum is not."""
    limit, rng = 1 << parameters.variant, draw_random(draw)
    scores = [rng.randrange(limit * 3 // 4, limit) * (-1) ** i for i in range(parameters.m)]
    return _build_problem(parameters, scores, draw_rational_near(draw, 1.3), Fraction(limit // 2))


@define_family(minimum_m=3)
@st.composite
def rare_end_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """The first and last cells are tiny, so a coarse generator lands in them."""
    end = -draw_integer(draw, 50, 60)
    scores = [end, *[0] * (parameters.m - 2), end - 1]
    return _build_problem(parameters, scores, Fraction(1), Fraction(1))


def _double_field(field: str) -> Callable[[SelectionProblem], dict[str, Any]]:
    return lambda problem: {field: _scale_number(getattr(problem, field), 2)}


def _change_score(index: int) -> Callable[[SelectionProblem], dict[str, Any]]:
    def compute_changes(problem: SelectionProblem) -> dict[str, Any]:
        scores = list(problem.scores)
        scores[index] = format_exact(parse_number(scores[index]) + 3)
        return {"scores": tuple(scores)}

    return compute_changes


def _set_mechanism(name: str) -> Callable[[SelectionProblem], dict[str, Any]]:
    return lambda problem: {"mechanism": name}


# Each gives the fields in which the earlier problem differs.
CHANGES: dict[str, Callable[[SelectionProblem], dict[str, Any]]] = {
    "precision": lambda problem: {"precision": 1},
    "epsilon": _double_field("epsilon"),
    "sensitivity": _double_field("sensitivity"),
    "first score": _change_score(0),
    "last score": _change_score(-1),
    "order": lambda problem: {"scores": problem.scores[::-1]},
    "repeated score": lambda problem: {"scores": (*problem.scores, problem.scores[0])},
    **{name: _set_mechanism(name) for name in MECHANISM_NAMES},
}


@define_family()
@st.composite
def related_problems(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """A problem, after another that differs from it by the change that the variant names."""
    scores = [Fraction(4 * index, parameters.m) for index in draw_permutation(draw, parameters.m)]
    scores = [Fraction(round(score * 64), 64) for score in scores]
    epsilon = draw_rational_near(draw, draw_float(draw, 1, 2))
    problem = _build_problem(parameters, scores, epsilon, Fraction(1))
    earlier = replace(problem, **CHANGES[parameters.variant](problem))
    return Example(problem, earlier_problems=(earlier,))


@define_family()
@st.composite
def random_pairs(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """Each score moves by at most the sensitivity; often one falls and all others rise by it."""
    epsilon, sensitivity = draw_epsilon(draw, parameters), draw_element(draw, _SENSITIVITIES)
    depth = draw_element(draw, (0, 4, parameters.cutoff_exponent, 2 * parameters.cutoff_exponent))
    largest, rng = 1 + int(2 * Fraction(depth + 1) / epsilon), draw_random(draw)
    steps = [rng.randint(0, min(largest, 2**38)) for _ in range(parameters.m)]
    if draw_element(draw, (True, False)):
        lowest = steps.index(min(steps))
        moves = [Fraction(-1 if index == lowest else 1) for index in range(parameters.m)]
    else:
        moves = [Fraction(rng.randint(-2, 2), 2) for _ in steps]
    moved = [step + move for step, move in zip(steps, moves, strict=True)]
    neighbour, problem = (
        _build_problem(parameters, [sensitivity * step for step in each], epsilon, sensitivity)
        for each in (steps, moved)
    )
    return Example(problem, neighbour)


def _scale_number(value: Number, factor: Fraction | int) -> str:
    return format_exact(parse_number(value) * factor)


# Each gives the fields of a problem with the same distribution and another K.
EQUIVALENT_FORMS: dict[str, Callable[[SelectionProblem], dict[str, Any]]] = {
    "sensitivity": lambda problem: {
        "epsilon": _scale_number(problem.epsilon, Fraction(1, 64)),
        "sensitivity": _scale_number(problem.sensitivity, Fraction(1, 64)),
    },
    "scores": lambda problem: {
        "epsilon": _scale_number(problem.epsilon, Fraction(1, 64)),
        "scores": tuple(_scale_number(score, 64) for score in problem.scores),
    },
    "precision": lambda problem: {"precision": problem.precision + 9},
}


@define_family()
@st.composite
def primed_pairs(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """A pair, after the equivalent form of one side that the variant names.

    A cache that is keyed by the distribution then returns an accurate table with the wrong K.
    """
    scores, epsilon = (
        draw_permutation(draw, parameters.m),
        Fraction(draw_integer(draw, 33, 127), 64),
    )
    neighbour, problem = (
        _build_problem(parameters, [scores[0] + step, *scores[1:]], epsilon, Fraction(1))
        for step in (0, 1)
    )
    earlier = replace(neighbour, **EQUIVALENT_FORMS[parameters.variant](neighbour))
    return Example(problem, neighbour, (earlier,))


@define_family()
@st.composite
def landslide_problems(draw: st.DrawFn, parameters: CaseParameters) -> SelectionProblem:
    """One score leads by so much that no cell changes; a variant multiplies the lead by 2^variant.

    The gate bisects the path to it for the step at which rounding or a shortcut sets in.
    """
    epsilon, sensitivity = draw_epsilon(draw, parameters), draw_element(draw, _SENSITIVITIES)
    table_bits = parameters.r + epsilon.denominator.bit_length() + 1100
    lead = (2 + int(2 * table_bits / epsilon)) << parameters.variant
    lead = min(lead, 2**42) if parameters.is_float64 else lead
    leader = draw_permutation(draw, parameters.m)[0]
    scores = [lead * sensitivity * (index == leader) for index in range(parameters.m)]
    return _build_problem(parameters, scores, epsilon, sensitivity)


FAMILIES = (
    integer_score_problems,
    random_score_problems,
    tail_problems,
    threshold_problems,
    offset_problems,
    scaled_problems,
    tiny_epsilon_problems,
)
