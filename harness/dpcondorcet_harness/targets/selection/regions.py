"""The regions of selection input that a full run must reach. Names are keys in run.json."""

import math
from collections.abc import Iterator

from ...checks import privacy
from ...records.problems import SelectionProblem, parse_number
from ..regions import (
    Region,
    format_change_region,
    list_common_regions,
    list_common_required_regions,
)
from .oracle import MOVE, get_oracle

# e^x is outside the range of a double beyond this.
_FLOAT_EXPONENT_LIMIT = 746
_QUARTERS = ("0–25%", "25–50%", "50–75%", "75–100%")

_TIE = Region("tied scores")
_MIXED_SIGNS = Region("scores of both signs")
_OVERFLOW = Region("every weight overflows a double")
_UNDERFLOW = Region("every weight underflows a double")
_SMALL_SENSITIVITY = Region("sensitivity < 1")
_LARGE_SENSITIVITY = Region("sensitivity > 1")
_TINY_EPSILON = Region("ε < 2^-32")
_HUGE_EPSILON = Region("ε > 2^32")
_LARGE_SCORE = Region("a score beyond 2^53")
_NON_FLOAT_SCORE = Region("a score that is not a double", needs_exact_numbers=True)
_CHANGED_FIELDS = ("scores", "epsilon", "sensitivity")


def _format_exponent_region(quarter: str) -> str:
    return f"an exponent at {quarter} of r·ln 2"


def list_required_regions(mechanism: str) -> Iterator[Region]:
    yield from list_common_required_regions()
    yield from (_TIE, _MIXED_SIGNS, _OVERFLOW, _UNDERFLOW, _LARGE_SCORE, _NON_FLOAT_SCORE)
    yield from (_SMALL_SENSITIVITY, _LARGE_SENSITIVITY, _TINY_EPSILON, _HUGE_EPSILON)
    yield from (Region(_format_exponent_region(quarter), r=17) for quarter in _QUARTERS)
    yield from (Region(format_change_region(field)) for field in _CHANGED_FIELDS)
    yield Region(format_change_region("precision"), r=2)
    yield Region(MOVE, check=privacy.CHECK)


def list_regions(problem: SelectionProblem, previous: SelectionProblem | None) -> set[str]:
    oracle = get_oracle(problem)
    scores, sensitivity, epsilon = oracle.scores, oracle.sensitivity, parse_number(problem.epsilon)
    unit, best, worst = epsilon / (2 * sensitivity), max(scores), min(scores)
    conditions = {
        _TIE: len(set(scores)) < len(scores),
        _MIXED_SIGNS: worst < 0 < best,
        _OVERFLOW: worst * unit > _FLOAT_EXPONENT_LIMIT,
        _UNDERFLOW: best * unit < -_FLOAT_EXPONENT_LIMIT,
        _SMALL_SENSITIVITY: sensitivity < 1,
        _LARGE_SENSITIVITY: sensitivity > 1,
        _TINY_EPSILON: epsilon * 2**32 < 1,
        _HUGE_EPSILON: epsilon > 2**32,
        _LARGE_SCORE: max(best, -worst) > 2**53,
        _NON_FLOAT_SCORE: any(score.denominator.bit_count() > 1 for score in scores),
    }
    cutoff = problem.precision * math.log(2)
    exponents = {(best - score) * unit for score in scores}
    return {
        *list_common_regions(problem, previous, oracle.compute_distribution()),
        *(region.name for region, holds in conditions.items() if holds),
        *(
            _format_exponent_region(_QUARTERS[min(int(4 * exponent / cutoff), 3)])
            for exponent in exponents
            if 0 < exponent < cutoff
        ),
    }
