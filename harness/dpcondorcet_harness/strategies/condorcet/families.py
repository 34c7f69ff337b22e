"""Families that target the arithmetic between the margins and the table."""

import math
from fractions import Fraction

from hypothesis import strategies as st

from dpcondorcet_reference import MECHANISMS

from ...records.problems import CondorcetProblem
from ..choices import draw_boolean, draw_element, draw_float, draw_integer, draw_permutation
from ..examples import define_family
from ..parameters import CaseParameters, draw_exponent, draw_power_of_two, draw_rational_near
from . import profiles
from .builders import calibrate_beta, convert_rate, draw_problem
from .profiles import Profile

# Just beyond what a float32, a double, a double's range and fixed-size buffers can resolve.
_NEAR_TIE_BITS = (26, 56, 70, 140, 400, 1100, 2500, 4500, 9000)


def _draw_at_exponent(
    draw: st.DrawFn, parameters: CaseParameters, profile: Profile, exponent: float
) -> CondorcetProblem:
    beta = calibrate_beta(draw, parameters, profile, exponent)
    return draw_problem(draw, parameters, profile, beta)


def _draw_at_rate(
    draw: st.DrawFn, parameters: CaseParameters, profile: Profile, rate: float
) -> CondorcetProblem:
    beta = convert_rate(parameters, profile, draw_rational_near(draw, rate))
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def arbitrary_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Each ballot is a separate choice, and β is not calibrated, so these shrink furthest."""

    def draw_magnitude() -> int:
        return int(draw_integer(draw, 1, 10) ** draw_element(draw, (1, 1, 1, 7, 20, 60)))

    profile = [
        (profiles.make_strict(draw_permutation(draw, parameters.m)), draw_magnitude())
        for _ in range(draw_integer(draw, 1, 6))
    ]
    power = draw_integer(draw, 0, 12) * draw_element(draw, (1, 1, -1, 11, -11, 125, -125))
    beta = Fraction(draw_magnitude(), draw_magnitude()) * Fraction(2) ** power
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def random_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A random profile, with a β at which its margins affect the distribution."""
    profile = profiles.draw_random_profile(draw, parameters.m)
    exponent, at_gap = draw_exponent(draw, parameters), not draw_boolean(draw)
    beta = calibrate_beta(draw, parameters, profile, exponent, at_gap)
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def contested_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A distribution far from both uniform and a point mass, so that a sample has power."""
    profile = profiles.draw_counted_profile(draw, parameters.m, draw_integer(draw, 1, 5))
    return _draw_at_exponent(draw, parameters, profile, draw_float(draw, 0.6, 1.6))


@define_family()
@st.composite
def rare_outcome_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A runner-up with a probability from e^-9 to e^-5, which only a large sample shows."""
    profile = [(profiles.make_strict(draw_permutation(draw, parameters.m)), 1)]
    return _draw_at_exponent(draw, parameters, profile, 5 + 4 * parameters.position)


@define_family()
@st.composite
def long_weight_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    profile = profiles.draw_random_profile(draw, parameters.m, 6, "long")
    profile.append((profiles.make_strict(range(parameters.m)), profiles.sum_weights(profile) // 3))
    return _draw_at_exponent(draw, parameters, profile, draw_exponent(draw, parameters))


@define_family()
@st.composite
def repeated_margin_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Few distinct margins, where a sampler may take powers or skip negligible candidates."""
    ballot_count = parameters.ballot_count or draw_integer(draw, 3, 12)
    profile = profiles.draw_counted_profile(draw, parameters.m, ballot_count)
    return _draw_at_rate(draw, parameters, profile, 2 ** (7 * parameters.position - 6))


@define_family()
@st.composite
def graded_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Every candidate has its own score; their exponents span about 2^variant."""
    grades = draw_permutation(draw, parameters.m)
    profile: Profile = []
    for bit in range((parameters.m - 1).bit_length()):
        blocks = [[a for a, grade in enumerate(grades) if grade >> bit & 1 == v] for v in (1, 0)]
        profile += profiles.build_tied_blocks(blocks, 1 << bit)
    span = draw_power_of_two(draw, parameters.variant)
    beta = convert_rate(parameters, profile, span / (2 * parameters.m))
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def loser_exponent_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A runner-up with e^-x of the leader's weight, for x anywhere up to the cutoff."""
    profile = profiles.draw_random_profile(draw, parameters.m)
    majority = profiles.sum_weights(profile) + draw_integer(draw, 1, 9)
    profile.append((profiles.make_strict(draw_permutation(draw, parameters.m)), majority))
    exponent = parameters.position * parameters.cutoff_exponent
    return _draw_at_exponent(draw, parameters, profile, exponent)


@define_family(minimum_m=3)
@st.composite
def winner_exponent_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Two leaders who differ only by the factor 1 − e^-x of a contest won."""
    exponent = parameters.position * parameters.cutoff_exponent
    return _draw_tied_leaders(draw, parameters, exponent, rival_count=1)


@define_family(minimum_m=3)
@st.composite
def winner_cutoff_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """The same, where each factor is about 2^-r from 1 and only their product matters."""
    rival_count = parameters.m - 2
    exponent = parameters.cutoff_exponent - 4 + (3 + math.log(rival_count)) * parameters.position
    return _draw_tied_leaders(draw, parameters, max(exponent, 0.1), rival_count)


def _draw_tied_leaders(
    draw: st.DrawFn, parameters: CaseParameters, exponent: float, rival_count: int
) -> CondorcetProblem:
    lead, extra = profiles.draw_weights(draw, 2)
    order, rate = draw_permutation(draw, parameters.m), draw_rational_near(draw, exponent)
    if MECHANISMS[parameters.mechanism].signs_only:  # all wins are equal, so one leader ties
        profile = profiles.build_tied_leaders(order, 1, 0, extra)
    else:
        profile = profiles.build_tied_leaders(order, rival_count, lead, extra)
        rate /= 2 * lead
    return draw_problem(draw, parameters, profile, convert_rate(parameters, profile, rate))


@define_family()
@st.composite
def threshold_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """One leader, and tied losers whose probabilities are each just above or below 2^-r."""
    leader, *losers = draw_permutation(draw, parameters.m)
    # A tie contributes a factor 1/2.
    tie_bits = parameters.m - 2 if MECHANISMS[parameters.mechanism].has_factors else 0
    offset_bits = -3 + (5 + math.log2(len(losers))) * parameters.position
    exponent = max((parameters.r - tie_bits + offset_bits) * math.log(2), 0.1)
    profile = profiles.build_tied_blocks([[leader], losers], 1)
    return _draw_at_exponent(draw, parameters, profile, exponent)


@define_family(minimum_m=3)
@st.composite
def dominant_factor_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """The smallest exponents belong to a block whose many ties give it the smaller weights."""
    favourite, spoiler, *block = draw_permutation(draw, parameters.m)
    block_lead = draw_integer(draw, 3, 8)
    spoiler_lead = block_lead + round((0.3 + 0.6 * parameters.position) * parameters.m)
    weights = (block_lead + spoiler_lead, 2 * spoiler_lead, block_lead + spoiler_lead)
    profile = profiles.build_rotations([[favourite], block, [spoiler]], weights)
    rate = 2 if MECHANISMS[parameters.mechanism].signs_only else 0.25
    return _draw_at_rate(draw, parameters, profile, rate)


@define_family()
@st.composite
def near_tie_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Margins that are a tiny fraction of the total, with a β at which they matter."""
    bits = parameters.variant or parameters.select_by_position(_NEAR_TIE_BITS)
    signal = profiles.draw_random_profile(draw, parameters.m, 3)
    profile = profiles.add_cancelling_ballots(draw, parameters.m, signal, bits)
    if MECHANISMS[parameters.mechanism].signs_only and draw_boolean(draw):
        return draw_problem(draw, parameters, profile, draw_power_of_two(draw, bits))
    return _draw_at_exponent(draw, parameters, profile, draw_exponent(draw, parameters))


@define_family()
@st.composite
def sum_tie_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Exact ties reached through sums, with a β that would magnify any rounding error."""
    beta = draw_power_of_two(draw, parameters.select_by_position((0, 2, *_NEAR_TIE_BITS)))
    return draw_problem(draw, parameters, profiles.draw_sum_tie_profile(draw, parameters.m), beta)


@define_family(minimum_m=3)
@st.composite
def underflow_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A cycle in which every weight underflows, and a few ballots decide the distribution."""
    bits = parameters.select_by_position((12, *_NEAR_TIE_BITS))
    signal = profiles.draw_counted_profile(draw, parameters.m, draw_integer(draw, 1, 3))
    profile = profiles.add_cycle(draw, parameters.m, signal, bits)
    if MECHANISMS[parameters.mechanism].signs_only:
        return draw_problem(draw, parameters, profile, draw_power_of_two(draw, bits))
    return _draw_at_rate(draw, parameters, profile, draw_float(draw, 0.3, 2))


@define_family()
@st.composite
def tiny_beta_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """A β that moves the distribution from uniform by about 2^-r, or by less."""
    bits = round(parameters.position * 1.2 * parameters.r) + 3000 * draw_boolean(draw, 0.1)
    profile = profiles.draw_random_profile(draw, parameters.m)
    return draw_problem(draw, parameters, profile, draw_power_of_two(draw, -bits))


@define_family()
@st.composite
def huge_beta_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    beta = draw_power_of_two(draw, parameters.select_by_position((10, 31, 64, 1024, 1330, 5000)))
    profile = profiles.draw_counted_profile(draw, parameters.m, draw_integer(draw, 1, 6))
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def round_number_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Exponents that are exactly an integer or a power of two, where `<` and `<=` differ."""
    rate = Fraction(
        parameters.select_by_position(
            ("1", "2", "1/2", "1/4", "4", "8", "10", "16", "32", "64", "100", str(parameters.r))
        )
    )
    ballot_count = draw_element(draw, (1, 1, 2, 3, 4))
    counted = profiles.draw_counted_profile(draw, parameters.m, ballot_count)
    profile = [(tiers, 1) for tiers, _ in counted]
    beta = convert_rate(parameters, profile, rate) if draw_boolean(draw) else rate
    return draw_problem(draw, parameters, profile, beta)


@define_family()
@st.composite
def near_uniform_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Every candidate is likely, so rounding errors add up and a sample fills every cell."""
    profile = profiles.draw_counted_profile(draw, parameters.m, 3)
    rate = Fraction(draw_integer(draw, 10, 200), 401 * parameters.m)
    return draw_problem(draw, parameters, profile, convert_rate(parameters, profile, rate))


@define_family(minimum_m=3)
@st.composite
def rare_end_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """The first and last cells are tiny but not empty, so a coarse generator lands in them."""
    ends = [0, parameters.m - 1][:: draw_element(draw, (1, -1))]
    profile = [(profiles.make_strict([*range(1, parameters.m - 1), *ends]), 1)]
    return _draw_at_rate(draw, parameters, profile, 30)


@define_family()
@st.composite
def empty_cell_problems(draw: st.DrawFn, parameters: CaseParameters) -> CondorcetProblem:
    """Every other cell is empty, the first and the last among them, so boundaries coincide."""
    blocks = [list(range(start, parameters.m, 2)) for start in (1, 0)]
    profile = profiles.build_tied_blocks(blocks, 1)
    return draw_problem(draw, parameters, profile, draw_power_of_two(draw, 16))


HARD_FAMILIES = (
    threshold_problems,
    loser_exponent_problems,
    winner_exponent_problems,
    near_tie_problems,
    sum_tie_problems,
    underflow_problems,
    tiny_beta_problems,
    huge_beta_problems,
    long_weight_problems,
)
