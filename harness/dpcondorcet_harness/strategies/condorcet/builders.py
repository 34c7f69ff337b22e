"""From a profile to a problem: names, features, and a β calibrated to a chosen exponent."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact
from dpcondorcet_reference import MECHANISMS

from ...records.problems import Ballot, CondorcetProblem, Ranking
from ..choices import draw_boolean, draw_element, draw_integer, draw_random
from ..parameters import CaseParameters, draw_rational_near
from .names import draw_names
from .profiles import Profile, Tiers, add_ties, compute_margins, make_strict, sum_weights

PAPER_MECHANISMS = tuple(name for name, mechanism in MECHANISMS.items() if mechanism.in_paper)
# A table has one cell for each outcome, so the gate keeps their number small.
MAX_OUTCOMES = 800
MAX_WEIGHTS = tuple(map(Fraction, ("1/4", "3/2", "1/1024", "3/4", "1", "7", "1000000")))
_FLOAT64_TOTAL_BITS = 50


def encode_ranking(tiers: Iterable[Sequence[str]]) -> Ranking:
    return tuple(tier[0] if len(tier) == 1 else tuple(tier) for tier in tiers if tier)


def decode_ranking(ranking: Ranking) -> list[list[str]]:
    return [[entry] if isinstance(entry, str) else list(entry) for entry in ranking]


def name_ranking(names: Sequence[str], tiers: Tiers) -> Ranking:
    return encode_ranking([names[a] for a in tier] for tier in tiers)


def calibrate_beta(
    draw: st.DrawFn,
    parameters: CaseParameters,
    profile: Profile,
    exponent: float,
    at_gap: bool = True,
) -> Fraction:
    """The β at which one loser's exponent, or without `at_gap` one margin's, is `exponent`."""
    mechanism = MECHANISMS[parameters.mechanism]
    margins = compute_margins(parameters.m, profile)
    losses = mechanism.compute_loss_exponents(margins)
    least = min(losses)
    sizes = sorted({loss - least for loss in losses} - {0})
    if not (at_gap and sizes) and not mechanism.signs_only:
        sizes = sorted({margin for row in margins for margin in row if margin > 0})
    # Seven times in ten, the smallest.
    percentile = max(draw_integer(draw, -230, 99), 0)
    size = sizes[percentile * len(sizes) // 100] if sizes else 1
    return convert_rate(parameters, profile, draw_rational_near(draw, exponent) / size)


def convert_rate(parameters: CaseParameters, profile: Profile, rate: Fraction) -> Fraction:
    """The β at which each unit of margin adds `rate` to an exponent."""
    mechanism = MECHANISMS[parameters.mechanism]
    return rate / mechanism.get_exponent_unit(Fraction(1), sum_weights(profile))


def draw_problem(
    draw: st.DrawFn,
    parameters: CaseParameters,
    profile: Profile,
    beta: Fraction,
    names: Sequence[str] | None = None,
    adds_ties: bool = True,
) -> CondorcetProblem:
    """The problem with the features that `parameters` names, and the noise equivalent to `beta`."""
    features = parameters.features
    names = names or draw_names(draw, parameters.m)
    if "ties" in features and adds_ties:
        rng = draw_random(draw)
        profile = [(add_ties(rng, tiers), weight) for tiers, weight in profile]
    options = draw_options(draw, parameters)
    if "epsilon" not in features:
        return build_beta_problem(parameters, names, profile, beta, **options)

    mechanism = MECHANISMS[parameters.mechanism]
    if parameters.is_float64:
        profile = _truncate_weights(profile)
    noise_per_vote = beta if mechanism.signs_only else beta / sum_weights(profile)
    epsilon = noise_per_vote * mechanism.get_sensitivity(parameters.m)
    problem = build_epsilon_problem(parameters, names, profile, epsilon, **options)
    if "max_weight" in features:
        return _add_weight_bound(draw, parameters, problem, profile, epsilon)
    return problem


def draw_options(draw: st.DrawFn, parameters: CaseParameters) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if "unranked" in parameters.features:
        options["unranked"] = "ignored"
    if "seats" in parameters.features:
        m, is_ordered = parameters.m, draw_boolean(draw)
        count_outcomes = math.perm if is_ordered else math.comb
        valid = [k for k in range(2, m + is_ordered) if count_outcomes(m, k) <= MAX_OUTCOMES]
        # One seat is a corner of its own, and the only choice for some m.
        options |= {"seats": draw_element(draw, [*valid * 4, 1]), "ordered": is_ordered}
    return options


def build_beta_problem(
    parameters: CaseParameters,
    names: Sequence[str],
    profile: Profile,
    beta: Fraction,
    **options: Any,
) -> CondorcetProblem:
    """The weights are normalized to sum to 1."""
    if parameters.is_float64:
        profile = _pad_total(parameters.m, _truncate_weights(profile))
    total = sum_weights(profile)
    texts = {weight: format_exact(Fraction(weight, total)) for weight in {w for _, w in profile}}
    return CondorcetProblem(
        candidates=tuple(names),
        ballots=tuple(Ballot(name_ranking(names, tiers), texts[w]) for tiers, w in profile),
        mechanism=parameters.mechanism,
        beta=format_exact(parameters.round_number(beta)),
        precision=parameters.r,
        **options,
    )


def build_epsilon_problem(
    parameters: CaseParameters,
    names: Sequence[str],
    profile: Profile,
    epsilon: Fraction,
    **options: Any,
) -> CondorcetProblem:
    """The weights are counts."""
    return CondorcetProblem(
        candidates=tuple(names),
        ballots=tuple(
            Ballot(name_ranking(names, tiers), count=format_exact(weight))
            for tiers, weight in profile
        ),
        mechanism=parameters.mechanism,
        epsilon=format_exact(parameters.round_number(epsilon)),
        precision=parameters.r,
        **options,
    )


def _add_weight_bound(
    draw: st.DrawFn,
    parameters: CaseParameters,
    problem: CondorcetProblem,
    profile: Profile,
    epsilon: Fraction,
) -> CondorcetProblem:
    """Adds a max_weight, and turns all, some or none of the counts into weights below it."""
    bound = parameters.select_by_position(MAX_WEIGHTS)
    style = draw_element(draw, ("at the bound", "below the bound", "mixed", "counts"))
    unit, ballots = Fraction(1), list(problem.ballots)
    if style != "counts":
        unit = bound / max(weight for _, weight in profile) / (2 - (style == "at the bound"))
        ballots = [
            Ballot(ballot.ranking, format_exact(parameters.round_number(unit * weight)))
            for ballot, (_, weight) in zip(ballots, profile, strict=True)
        ]
    if style == "mixed":
        ballots[0] = Ballot(ballots[0].ranking, count=format_exact(math.ceil(unit)))
    if not MECHANISMS[parameters.mechanism].signs_only:
        epsilon *= max(bound, Fraction(1)) / unit
    return replace(
        problem,
        ballots=tuple(ballots),
        epsilon=format_exact(parameters.round_number(epsilon)),
        max_weight=format_exact(bound),
    )


def _truncate_weights(profile: Profile) -> Profile:
    excess_bits = max(sum_weights(profile).bit_length() - _FLOAT64_TOTAL_BITS, 0)
    return [(tiers, max(weight >> excess_bits, 1)) for tiers, weight in profile]


def _pad_total(m: int, profile: Profile) -> Profile:
    """Adds cancelling ballots until the total is a power of two, so that weights are doubles."""
    total = sum_weights(profile)
    padding = (1 << (total - 1).bit_length()) - total
    if not padding:
        return profile
    cancelling = [(make_strict(range(m)[::step]), padding) for step in (1, -1)]
    return [*((tiers, 2 * weight) for tiers, weight in profile), *cancelling]
