"""The regions of Condorcet input that a full run must reach.

Names are keys in run.json, which later runs compare with their own, so they never change.
"""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from dpcondorcet_reference import MECHANISMS

from ...checks import privacy
from ...records.problems import CondorcetProblem, compute_log2, parse_number
from ..regions import (
    Region,
    format_change_region,
    list_common_regions,
    list_common_required_regions,
    list_op_regions,
)
from .neighbours import MOVES
from .oracle import CondorcetOracle, get_oracle

BOUNDARY_BALLOT_COUNTS = tuple(2**k + step for k in (7, 8, 10) for step in (-1, 0, 1))
ACCUMULATOR_WIDTHS = (7, 8, 15, 16, 24, 31, 32, 51, 53, 63, 64, 127, 128)
FEATURE_SETS = (
    ("ties",),
    ("epsilon",),
    ("ties", "unranked"),
    ("epsilon", "max_weight"),
    ("seats",),
)

_FLOAT_PRECISION_LIMIT = 1074
_LOG2_FLOAT_UNDERFLOW = math.log2(745)
_QUARTERS = ("0–25%", "25–50%", "50–75%", "75–100%")

_HUGE_BETA = Region("β > 2^1000", needs_exact_numbers=True)
_TINY_BETA = Region("β < 2^-64, yet felt", r=1100, needs_exact_numbers=True)
_NON_FLOAT_BETA = Region("β not a float", needs_exact_numbers=True)
_LONG_WEIGHTS = Region("weights of 200+ digits", needs_exact_numbers=True)
_NEAR_TIE = Region("a margin under 2^-64 counts", m=3, r=17, needs_exact_numbers=True)
_EXACT_TIE = Region("an exact tie")
_UNDERFLOW = Region("every weight underflows", m=3, needs_exact_numbers=True)
_UNSORTED_NAMES = Region("names in no order", m=3)
_REPEATED_RANKINGS = Region("repeated rankings")
_MANY_BALLOTS = Region("256+ ballots")
_TWO_CANDIDATES = Region("m = 2 with epsilon", features=("epsilon",))
_SMALL_BOUND = Region("max_weight < 1", features=("epsilon", "max_weight"))
_LARGE_BOUND = Region("max_weight > 1", features=("epsilon", "max_weight"))
_FLOOR_UNDERFLOW = Region("a floor below 2^-1074 decides a cell", r=1100, features=("epsilon",))
_POINT_MASS = Region("a point mass with epsilon", features=("epsilon",))
_ORDERED_SEATS = Region("ordered seats", m=3, features=("seats",))
_LARGE_M, _LARGE_R = Region("m > 64", m=65), Region("r > 2048", r=2049)
_COMBINATIONS = (
    (_LARGE_M, _LARGE_R),
    (_LARGE_M, _UNDERFLOW),
    (_LARGE_R, _LONG_WEIGHTS),
    (_LARGE_R, _UNDERFLOW),
    (_HUGE_BETA, _NEAR_TIE),
    (_HUGE_BETA, _UNDERFLOW),
    (_HUGE_BETA, _EXACT_TIE),
)
_CHANGED_FIELDS = {
    **dict.fromkeys(("beta", "candidates", "ballots"), ()),
    "epsilon": ("epsilon",),
    "unranked": ("ties", "unranked"),
    "max_weight": ("epsilon", "max_weight"),
    "seats": ("seats",),
    "ordered": ("seats",),
}


def _parse_float(name: str) -> float | str:
    with suppress(ValueError):
        return float(name)
    return name


_NAME_KEYS: dict[str, Callable[[str], object]] = {
    "names equal after case folding": str.casefold,
    "names equal after Unicode normalisation": lambda name: unicodedata.normalize("NFC", name),
    "names equal as numbers": _parse_float,
    "names equal without whitespace": str.strip,
}


def _intersect_regions(first: Region, second: Region) -> Region:
    return Region(
        f"{first.name} and {second.name}",
        max(first.m, second.m),
        max(first.r, second.r),
        first.needs_exact_numbers or second.needs_exact_numbers,
    )


def _format_exponent_region(side: str, quarter: str) -> str:
    return f"{side}'s exponent at {quarter} of r·ln 2, r > {_FLOAT_PRECISION_LIMIT}"


def _format_accumulator_region(width: int) -> str:
    return f"counts below 2^{width}, their sum above, and a small margin"


def list_required_regions(mechanism_name: str) -> Iterator[Region]:
    mechanism = MECHANISMS[mechanism_name]
    regions = [
        *list_common_required_regions(),
        *(_UNSORTED_NAMES, _REPEATED_RANKINGS, _MANY_BALLOTS, _LONG_WEIGHTS),
        *(_TINY_BETA, _HUGE_BETA, _NON_FLOAT_BETA, _EXACT_TIE, _NEAR_TIE, _UNDERFLOW),
        *(_TWO_CANDIDATES, _SMALL_BOUND, _LARGE_BOUND, _FLOOR_UNDERFLOW, _POINT_MASS),
        *(
            Region(_format_exponent_region(side, quarter), m=3, r=1100, needs_exact_numbers=True)
            for side in (("loser", "winner") if mechanism.has_factors else ("loser",))
            for quarter in _QUARTERS
        ),
        *(_intersect_regions(*pair) for pair in _COMBINATIONS),
        *(Region(f"{n} ballots", needs_exact_numbers=True) for n in BOUNDARY_BALLOT_COUNTS),
        *(
            Region(_format_accumulator_region(width), needs_exact_numbers=True)
            for width in ACCUMULATOR_WIDTHS
        ),
        *(Region(name, m=16) for name in _NAME_KEYS),
        Region(format_change_region("precision"), m=3, r=2),
        *(
            Region(format_change_region(field), m=3, features=features)
            for field, features in _CHANGED_FIELDS.items()
        ),
        *(Region(f"with {features[-1]}", m=3, features=features) for features in FEATURE_SETS),
        *(region for features in FEATURE_SETS for region in list_op_regions(features, m=3)),
        _ORDERED_SEATS,
        *(Region(move, check=privacy.CHECK) for move in MOVES.values()),
    ]
    return (each for each in regions if mechanism.supports_seats or "seats" not in each.features)


def list_regions(problem: CondorcetProblem, previous: CondorcetProblem | None) -> set[str]:
    oracle = get_oracle(problem)
    distribution = oracle.compute_distribution()
    log_probabilities = [compute_log2(bounds.low) for bounds in distribution]
    regions = {
        *list_common_regions(problem, previous, distribution),
        *(f"with {feature}" for feature in oracle.get_features()),
        *_list_ballot_regions(problem),
        *_list_calibration_regions(problem, log_probabilities),
    }
    if oracle.seat_count == 1:
        regions.update(_list_margin_regions(oracle, log_probabilities))
    elif problem.ordered:
        regions.add(_ORDERED_SEATS.name)
    return regions | {
        _intersect_regions(first, second).name
        for first, second in _COMBINATIONS
        if first.name in regions and second.name in regions
    }


def _list_ballot_regions(problem: CondorcetProblem) -> Iterator[str]:
    names, ballots = list(problem.candidates), problem.ballots
    if names not in (sorted(names), sorted(names, reverse=True)):
        yield _UNSORTED_NAMES.name
    for region, get_key in _NAME_KEYS.items():
        if len(set(map(get_key, names))) < len(names):
            yield region
    if len({ballot.ranking for ballot in ballots}) < len(ballots):
        yield _REPEATED_RANKINGS.name
    if len(ballots) >= 256:
        yield _MANY_BALLOTS.name
    if len(ballots) in BOUNDARY_BALLOT_COUNTS:
        yield f"{len(ballots)} ballots"
    if any(len(str(ballot.weight).partition("/")[2]) >= 200 for ballot in ballots):
        yield _LONG_WEIGHTS.name


def _list_calibration_regions(
    problem: CondorcetProblem, log_probabilities: Sequence[float]
) -> Iterator[str]:
    if problem.epsilon is None:
        return
    if problem.candidate_count == 2:
        yield _TWO_CANDIDATES.name
    if (bound := parse_number(problem.max_weight)) != 1:
        yield _SMALL_BOUND.name if bound < 1 else _LARGE_BOUND.name
    if sorted(log_probabilities)[-2] < -problem.precision - 8:
        yield _POINT_MASS.name
    if min(log_probabilities) < -problem.precision < -_FLOAT_PRECISION_LIMIT:
        yield _FLOOR_UNDERFLOW.name


def _list_margin_regions(
    oracle: CondorcetOracle, log_probabilities: Sequence[float]
) -> Iterator[str]:
    problem, model, margins = oracle.problem, oracle.model, oracle.margins
    mechanism, r = MECHANISMS[problem.mechanism], problem.precision
    total = model.election.scaled_total
    log_beta, log_unit = compute_log2(model.beta), compute_log2(model.exponent_unit)
    positive_margins = {margin for row in margins for margin in row if margin > 0}
    losses = mechanism.compute_loss_exponents(margins)
    least_loss = min(losses)

    if log_beta > 1000:
        yield _HUGE_BETA.name
    if -r < log_beta < -64:
        yield _TINY_BETA.name
    if model.beta.denominator.bit_count() > 1:
        yield _NON_FLOAT_BETA.name
    if any(row.count(0) > 1 for row in margins):
        yield _EXACT_TIE.name
    if least_loss > 0 and compute_log2(least_loss) + log_unit > _LOG2_FLOAT_UNDERFLOW:
        yield _UNDERFLOW.name
    tiny_margins = [margin for margin in positive_margins if margin << 64 < total]
    if any(mechanism.signs_only or compute_log2(w) + log_unit > -r for w in tiny_margins):
        yield _NEAR_TIE.name
    if total >> ACCUMULATOR_WIDTHS[0] and 0 < min(positive_margins, default=0) < 16:
        yield from _list_accumulator_regions(problem, total, model.election.denominator)
    if r <= _FLOAT_PRECISION_LIMIT:
        return

    # A winner's factor affects the distribution only beside another likely candidate.
    likely_rows = [row for row, log in zip(margins, log_probabilities, strict=True) if log > -8]
    wins = {w for row in likely_rows for w in row if w > 0} if len(likely_rows) > 1 else set()
    sizes = {
        "loser": {loss - least_loss for loss in losses} - {0},
        "winner": {1 for _ in wins} if mechanism.signs_only else wins,
    }
    log_cutoff = math.log2(r * math.log(2))
    for side, side_sizes in sizes.items():
        for size in side_sizes:
            if (log_fraction := compute_log2(size) + log_unit - log_cutoff) < 0:
                yield _format_exponent_region(side, _QUARTERS[min(int(4 * 2**log_fraction), 3)])


def _list_accumulator_regions(
    problem: CondorcetProblem, total: int, denominator: int
) -> Iterator[str]:
    amounts = {ballot.count or ballot.weight for ballot in problem.ballots}
    largest: Fraction = max(map(parse_number, amounts)) * denominator
    for width in ACCUMULATOR_WIDTHS:
        if largest < 1 << width <= total:
            yield _format_accumulator_region(width)
