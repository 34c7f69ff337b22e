"""The table is within total variation 2^-r of the distribution."""

import math
from fractions import Fraction

from dpcondorcet_reference import Bounds, Table, check_precision

from ..records.findings import PrecisionRecord, keep_worst
from ..records.outcomes import UndecidedError, ViolationError
from ..records.problems import Problem
from .base import Check, CheckContext
from .formatting import count_distinguishing_digits, encode_table, format_number
from .interfaces import Oracle

# Each band's largest value, and its name in run.json.
M_BANDS = {2: "m = 2", 8: "m 3–8", 64: "m 9–64", math.inf: "m > 64"}
R_BANDS = {1: "r = 1", 16: "r 2–16", 128: "r 17–128", 2048: "r 129–2048", math.inf: "r > 2048"}
_MAX_FLOAT_RATIO = Fraction(10**300)


def get_band(bands: dict[float, str], value: int) -> str:
    return next(name for largest, name in bands.items() if value <= largest)


def check_distance(context: CheckContext, problem: Problem) -> bool:
    table, oracle = context.get_table(problem), context.target.get_oracle(problem)
    mechanism, m, r = problem.mechanism, problem.candidate_count, problem.precision
    holds, distance = check_precision(r, table, oracle.compute_distribution)
    ratio = float(min(distance.high * (1 << r), _MAX_FLOAT_RATIO))
    noise = "beta" if problem.epsilon is None else "epsilon"
    keep_worst(
        context.findings.precision,
        f"{mechanism}, {noise}, {get_band(M_BANDS, m)}, {get_band(R_BANDS, r)}",
        PrecisionRecord(ratio=ratio, mechanism=mechanism, m=m, r=r, problem=problem.to_json()),
    )
    if holds is None:
        raise UndecidedError(f"TV is too close to 2^-{r} to decide at the reference's precision.")
    if not holds:
        raise _build_violation(r, table, oracle, distance)
    return True


def _build_violation(r: int, table: Table, oracle: Oracle, distance: Bounds) -> ViolationError:
    expected = [bounds.low for bounds in oracle.compute_distribution()]
    provided = [Fraction(cell, 1 << table.bits) for cell in table.cells]
    errors = [q - p for q, p in zip(provided, expected, strict=True)]
    worst = max(range(len(errors)), key=lambda outcome: abs(errors[outcome]))
    digits = count_distinguishing_digits(expected[worst], provided[worst])
    ratio = distance.low * (1 << r)
    reason = (
        f"TV is {format_number(ratio, count_distinguishing_digits(ratio, Fraction(1)))} times the "
        f"allowed 2^-{r}: the probability of {oracle.get_outcome_name(worst)} is too "
        f"{'high' if errors[worst] > 0 else 'low'} by {format_number(abs(errors[worst]))}."
    )
    return ViolationError(
        CHECK.id,
        reason,
        {"chances": [format_number(p, digits) for p in expected], "tv_at_most": f"2^-{r}"},
        {
            "chances": [format_number(q, digits) for q in provided],
            "errors": list(map(format_number, errors)),
            **encode_table(table),
        },
    )


CHECK = Check("distance", "the table is within TV 2^-r of the distribution", check_distance)
