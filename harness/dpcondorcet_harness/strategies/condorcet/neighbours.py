"""Families for the privacy check: elections that differ in one ballot, and ends of paths."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from hypothesis import strategies as st
from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact
from dpcondorcet_reference import MECHANISMS

from ...records.problems import Ballot, CondorcetProblem, parse_number
from ..choices import draw_element, draw_float, draw_integer, draw_permutation, draw_random
from ..examples import Example, define_family
from ..parameters import CaseParameters, draw_epsilon, draw_rational_near
from . import profiles
from .builders import MAX_WEIGHTS, build_epsilon_problem, draw_options
from .names import get_plain_name
from .profiles import Profile, Tiers, make_strict
from .related import scale_ballot

_MAX_FLOAT64_COUNT = 2**50


def _build_problem(
    parameters: CaseParameters, profile: Profile, epsilon: Fraction, **options: Any
) -> CondorcetProblem:
    names = [get_plain_name(index) for index in range(parameters.m)]
    return build_epsilon_problem(parameters, names, profile, epsilon, **options)


def _build_pair(
    parameters: CaseParameters,
    shared: Profile,
    changed: Sequence[Tiers | None],
    epsilon: Fraction,
    **options: Any,
) -> Example:
    """`changed` is one voter's ballot in each election, or None where that voter is absent."""

    def build_election(tiers: Tiers | None) -> CondorcetProblem:
        if tiers is None:
            return _build_problem(parameters, shared, epsilon, **options)
        problem = _build_problem(parameters, [*shared, (tiers, 1)], epsilon, **options)
        if problem.max_weight is None:
            return problem
        *others, last = problem.ballots
        return replace(problem, ballots=(*others, Ballot(last.ranking, problem.max_weight)))

    neighbour, problem = map(build_election, changed)
    return Example(problem, neighbour)


def _draw_options(draw: st.DrawFn, parameters: CaseParameters) -> dict[str, Any]:
    options = draw_options(draw, parameters)
    if "max_weight" in parameters.features:
        options["max_weight"] = format_exact(draw_element(draw, MAX_WEIGHTS))
    return options


def _count_votes(parameters: CaseParameters, exponent: float, epsilon: Fraction) -> int:
    """About the lead that gives a loser the exponent `exponent`."""
    sensitivity = MECHANISMS[parameters.mechanism].get_sensitivity(parameters.m)
    votes = 2 + int(Fraction(exponent) * sensitivity / epsilon)
    return min(votes, _MAX_FLOAT64_COUNT) if parameters.is_float64 else votes


@define_family()
@st.composite
def random_pairs(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """One ballot replaced, added or removed, at any ε, near a tie or deep in the tails."""
    m, epsilon, rng = parameters.m, draw_epsilon(draw, parameters), draw_random(draw)

    def build_tiers(order: Sequence[int]) -> Tiers:
        has_ties = "ties" in parameters.features and rng.random() < 0.4
        return profiles.add_ties(rng, make_strict(order)) if has_ties else make_strict(order)

    depth = draw_element(draw, (0, 0, 4, 2 * parameters.cutoff_exponent + 8))
    max_count = _count_votes(parameters, draw_float(draw, 0, depth), epsilon)
    shared = [
        (build_tiers(rng.sample(range(m), m)), rng.randint(1, max_count))
        for _ in range(draw_integer(draw, 1, 5))
    ]
    order = draw_permutation(draw, m)
    old, new = build_tiers(order), build_tiers(order[::-1])
    changed = draw_element(draw, ((None, new), (old, None), (old, new), (old, new)))
    return _build_pair(parameters, shared, changed, epsilon, **_draw_options(draw, parameters))


def _convert_to_beta(problem: CondorcetProblem) -> CondorcetProblem:
    mechanism, counts = MECHANISMS[problem.mechanism], [int(str(b.count)) for b in problem.ballots]
    noise = parse_number(problem.epsilon) / mechanism.get_sensitivity(problem.candidate_count)
    ballots = (
        Ballot(ballot.ranking, format_exact(Fraction(count, sum(counts))))
        for ballot, count in zip(problem.ballots, counts, strict=True)
    )
    beta = format_exact(noise if mechanism.signs_only else noise * sum(counts))
    return replace(problem, ballots=tuple(ballots), beta=beta, epsilon=None)


def _multiply_counts(problem: CondorcetProblem) -> CondorcetProblem:
    ballots = tuple(scale_ballot(ballot, 64) for ballot in problem.ballots)
    return replace(
        problem, ballots=ballots, epsilon=format_exact(parse_number(problem.epsilon) / 64)
    )


def _multiply_weight_bound(problem: CondorcetProblem) -> CondorcetProblem:
    epsilon = format_exact(parse_number(problem.epsilon) * 64)
    return replace(problem, epsilon=epsilon, max_weight="64")


# Each gives a problem with the same distribution and another K or floor.
EQUIVALENT_FORMS: dict[str, Callable[[CondorcetProblem], CondorcetProblem]] = {
    "beta": _convert_to_beta,
    "counts": _multiply_counts,
    "max_weight": _multiply_weight_bound,
    "precision": lambda problem: replace(problem, precision=problem.precision + 9),
}


@define_family()
@st.composite
def primed_pairs(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """A pair, after the equivalent form of one side that the variant names.

    A cache that is keyed by the distribution then returns an accurate table with the wrong K.
    """
    order, count = draw_permutation(draw, parameters.m), draw_integer(draw, 1, 15)
    shared = [(make_strict(order), 32 - count), (make_strict(order[::-1]), count)]
    epsilon = Fraction(draw_integer(draw, 33, 127), 512)
    pair = _build_pair(parameters, shared, (None, make_strict(order)), epsilon)
    assert isinstance(pair.neighbour, CondorcetProblem)
    earlier = EQUIVALENT_FORMS[parameters.variant](pair.neighbour)
    return Example(pair.problem, pair.neighbour, (earlier,))


@define_family()
@st.composite
def sign_flip_pairs(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """An ε so large that one ballot takes a probability from well above 2^-K to below it."""
    order = draw_permutation(draw, parameters.m)
    forward, backward = make_strict(order), make_strict(order[::-1])
    epsilon = draw_rational_near(draw, 2 ** (12 * parameters.position))
    shared, options = [(forward, 1), (backward, 1)], _draw_options(draw, parameters)
    return _build_pair(parameters, shared, (None, forward), epsilon, **options)


@define_family()
@st.composite
def opposed_pairs(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """A voter moves A from first to last and B from last to first, at noise 1 per vote.

    The privacy loss is largest on such moves. A targeted search chooses the margins.
    """
    m, others = parameters.m, range(2, parameters.m)
    # Contests are deep in a tail. Where only signs count, a tie lets the one ballot flip them.
    scales = (1, 0) if MECHANISMS[parameters.mechanism].signs_only else (1,)
    deficit, loss, win, spread = (depth * draw_element(draw, scales) for depth in (80, 4, 20, 20))
    half_margins = {(0, 1): draw_element(draw, (0, -deficit))}
    half_margins |= {(0, other): -deficit for other in others}
    defeat_count = draw_integer(draw, 0, m - 2)
    half_margins |= {(1, other): -loss if other < 2 + defeat_count else win for other in others}
    is_cyclic = draw_element(draw, (True, False))
    half_margins |= {
        (a, b): -spread if is_cyclic and (b - a) % 2 else spread for a, b in combinations(others, 2)
    }
    order = [0, *others, 1]
    # Two ballots that cancel keep the election from being empty.
    shared = profiles.build_tied_blocks([order], 1) + profiles.build_from_margins(m, half_margins)
    changed = (make_strict(order), make_strict([1, *others, 0]))
    epsilon = Fraction(MECHANISMS[parameters.mechanism].get_sensitivity(m))
    return _build_pair(parameters, shared, changed, epsilon)


@define_family()
@st.composite
def landslide_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A lead beyond which no cell changes; a variant multiplies it by 2^variant.

    The gate bisects the path to it for the step at which rounding or a shortcut sets in.
    """
    epsilon = draw_epsilon(draw, parameters)
    table_bits = parameters.r + 2 * parameters.m + epsilon.denominator.bit_length() + 64
    lead = _count_votes(parameters, 4 * table_bits, epsilon * Fraction(1, 2) ** parameters.variant)
    first, *others = order = draw_permutation(draw, parameters.m)
    tiers = [[first], others] if "ties" in parameters.features else make_strict(order)
    return _build_problem(parameters, [(tiers, lead)], epsilon, **_draw_options(draw, parameters))
