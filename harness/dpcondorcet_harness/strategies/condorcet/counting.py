"""Families that target the reading of ballots and the counting of margins."""

from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

from dpcondorcet_reference import MECHANISMS

from ...records.problems import CondorcetProblem
from ..choices import draw_element, draw_float, draw_integer, draw_permutation, draw_random
from ..examples import define_family
from ..parameters import CaseParameters, draw_rational_near
from . import profiles
from .builders import calibrate_beta, convert_rate, draw_problem
from .names import draw_colliding_names
from .profiles import Profile, Tiers, make_strict

ACCUMULATOR_SHAPES = ("wins", "margin", "total", "row", "many ballots")
TIE_SHAPES = (
    "all tied",
    "empty",
    "first choice only",
    "last omitted",
    "never ranked",
    "tied first",
    "tied last",
    "two tiers",
)


@define_family()
@st.composite
def balanced_ballot_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Exactly `ballot_count` ballots that nearly cancel, so that each one changes the result."""
    m, rng = parameters.m, draw_random(draw)
    pair_count = (parameters.ballot_count - 1) // 2
    orders = [rng.sample(range(m), m) for _ in range(parameters.ballot_count - pair_count)]
    orders += [order[::-1] for order in orders[:pair_count]]
    rng.shuffle(orders)
    profile = [(make_strict(order), 1) for order in orders]
    beta = convert_rate(parameters, profile, draw_rational_near(draw, 1.5 / m))
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def unanimous_pair_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Exactly `ballot_count` ballots with one first choice, so that a narrow counter wraps."""
    (first, *others), rng = draw_permutation(draw, parameters.m), draw_random(draw)
    profile = [
        (make_strict([first, *rng.sample(others, len(others))]), 1)
        for _ in range(parameters.ballot_count)
    ]
    return draw_problem(draw, parameters, profile, draw_rational_near(draw, 1.3))


@define_family()
@st.composite
def accumulator_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Every count is below 2^width, and the sum that the variant names is not."""
    (width, shape), m = parameters.variant, parameters.m
    limit, order, rng = 1 << width, draw_permutation(draw, m), draw_random(draw)
    excess = 2 * draw_integer(draw, 0, 2) + 1

    def split_count(total: int, part_count: int, tiers: Tiers) -> Profile:
        cuts = [total * index // part_count + rng.randrange(3) for index in range(1, part_count)]
        ends = zip([0, *cuts], [*cuts, total], strict=True)
        return [(tiers, high - low) for low, high in ends if high > low]

    part_count = 300 if shape == "many ballots" else draw_integer(draw, 2, 4)
    forward, backward = {
        "wins": (limit + excess, limit - 2),
        "many ballots": (limit + excess, limit - 2),
        "total": (limit // 2 + excess + 1, limit // 2 - 1),
        "margin": (limit + limit // 4 + excess, 2),
        "row": (limit - excess - 4, 2),
    }[shape]
    profile = split_count(forward, part_count, make_strict(order))
    profile += split_count(backward, part_count if backward > 2 else 1, make_strict(order[::-1]))
    if draw_element(draw, (False, True)):
        rng.shuffle(profile)
    # A small margin then decides the result, and a large one leaves every candidate likely.
    margin = 1 if MECHANISMS[parameters.mechanism].signs_only else forward - backward
    rate = draw_rational_near(draw, draw_float(draw, 1, 2) / (m - 1)) / margin
    return draw_problem(draw, parameters, profile, convert_rate(parameters, profile, rate))


@define_family(minimum_m=3)
@st.composite
def margin_boundary_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A total of 2^width + excess, and margins of that and of two less."""
    width, excess = parameters.variant
    *others, a, b = order = draw_permutation(draw, parameters.m)
    total = (1 << width) + excess
    profile = [(make_strict(order), total - 1), (make_strict([*others, b, a]), 1)]
    return draw_problem(draw, parameters, profile, draw_rational_near(draw, 1.3))


@define_family()
@st.composite
def colliding_name_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Distinct names that are equal after the operation that the variant names."""
    names = draw_colliding_names(draw, parameters.m, parameters.variant)
    profile = [(make_strict(draw_permutation(draw, parameters.m)), weight) for weight in (4, 2, 1)]
    beta = calibrate_beta(draw, parameters, profile, 0.7 / parameters.m)
    return draw_problem(draw, parameters, profile, beta, names)


@define_family()
@st.composite
def tie_shape_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Ballots with the extreme form of tie or truncation that the variant names."""
    m, rng = parameters.m, draw_random(draw)

    def build_tiers(order: list[int]) -> Tiers:
        half = (m + 1) // 2
        return {
            "all tied": [order],
            "empty": [],
            "first choice only": [order[:1]],
            "last omitted": make_strict(order[:-1]),
            "never ranked": make_strict([a for a in order if a != m // 2][: max(m - 2, 1)]),
            "tied first": [order[:half], *make_strict(order[half:])],
            "tied last": [*make_strict(order[:-half]), order[-half:]],
            "two tiers": [order[:half], order[half:]],
        }[parameters.variant]

    profile = [(build_tiers(rng.sample(range(m), m)), weight) for weight in (3, 2, 2)]
    # Alone, and beside a complete strict ballot.
    if parameters.position >= 0.5:
        profile.insert(draw_integer(draw, 0, 3), (make_strict(draw_permutation(draw, m)), 1))
    beta = convert_rate(parameters, profile, draw_rational_near(draw, 0.9 / m))
    return draw_problem(draw, parameters, profile, beta, adds_ties=False)


@define_family()
@st.composite
def tournament_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Each margin is drawn separately: cycles, ties, and Condorcet winners that win narrowly."""
    rng, largest = draw_random(draw), draw_element(draw, (1, 2, 9))
    half_margins = {
        pair: rng.randint(-largest, largest) for pair in combinations(range(parameters.m), 2)
    }
    profile = profiles.build_from_margins(parameters.m, half_margins)
    profile = profile or profiles.build_tied_blocks([list(range(parameters.m))], 1)
    rate = Fraction(draw_integer(draw, 1, 30), 19 * largest)
    return draw_problem(draw, parameters, profile, convert_rate(parameters, profile, rate))
