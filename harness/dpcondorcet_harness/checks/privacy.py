"""Neighbouring inputs give each outcome probabilities within a factor e^ε, exactly."""

import math
from fractions import Fraction

from dpcondorcet.toolkit import format_brief
from dpcondorcet_reference import is_ratio_within

from ..records.findings import PrivacyRecord, keep_worst
from ..records.outcomes import UndecidedError, ViolationError
from ..records.problems import Problem, compute_log2, parse_number
from .base import Check, CheckContext
from .formatting import count_distinguishing_digits, encode_table, format_number

_LOWEST_BAND = -21
_MAX_FLOAT = Fraction(10**300)


def check_privacy(context: CheckContext, neighbour: Problem, problem: Problem) -> bool:
    oracle = context.target.get_oracle(problem)
    if (move := oracle.describe_move(neighbour)) is None:
        return False
    context.findings.coverage[f"{problem.mechanism}: {move}"] += 1
    before, after = context.get_table(neighbour), context.get_table(problem)

    def build_violation(reason: str, expected: str) -> ViolationError:
        tables = {"neighbour": encode_table(before), "problem": encode_table(after)}
        return ViolationError(CHECK.id, f"With {move}, {reason}.", expected, tables)

    if before.bits != after.bits:
        reason = f"K changes from {before.bits} to {after.bits}"
        raise build_violation(reason, "a K that depends on the public parameters alone")

    # If the largest ratio is within e^ε, so are all the others.
    pairs = [sorted(cells) for cells in zip(before.cells, after.cells, strict=True)]
    worst, (low, high) = 0, (1, 1)
    for outcome, (smaller, larger) in enumerate(pairs):
        if larger * low > high * smaller:
            worst, low, high = outcome, smaller, larger
    epsilon, loss = parse_number(problem.epsilon), compute_loss(low, high)
    _record_loss(context, problem, epsilon, loss)

    holds = is_ratio_within(Fraction(high), Fraction(low), epsilon)
    if holds is None:
        raise UndecidedError("A ratio is too close to e^ε to decide at the reference's precision.")
    if not holds:
        change = f"changes by a factor e^{loss!r}" if low else "is 0 on one side only"
        old, new = (Fraction(table.cells[worst], 1 << table.bits) for table in (before, after))
        digits = count_distinguishing_digits(old, new)
        reason = (
            f"the probability of {oracle.get_outcome_name(worst)} {change}, from "
            f"{format_number(old, digits)} to {format_number(new, digits)}; "
            f"epsilon is {format_brief(epsilon)}"
        )
        raise build_violation(reason, "cells within a factor e^epsilon")
    return True


def compute_loss(low: int | Fraction, high: int | Fraction) -> float:
    """ln(high / low), for display and for a targeted search."""
    if low == 0:
        return math.inf if high else 0.0
    if high < 2 * low:
        return math.log1p((high - low) / low)
    return (compute_log2(high) - compute_log2(low)) * math.log(2)


def _record_loss(context: CheckContext, problem: Problem, epsilon: Fraction, loss: float) -> None:
    ratio = _MAX_FLOAT if loss == math.inf else min(Fraction(loss) / epsilon, _MAX_FLOAT)
    record = PrivacyRecord(
        ratio=float(ratio),
        mechanism=problem.mechanism,
        m=problem.candidate_count,
        epsilon=float(min(epsilon, _MAX_FLOAT)),
    )
    band = max(round(compute_log2(epsilon)), _LOWEST_BAND)
    keep_worst(context.findings.privacy, f"{problem.mechanism}, ε near 2^{band}", record)


CHECK = Check(
    "privacy",
    "one individual changes no probability by more than a factor e^ε",
    check_privacy,
    features=("epsilon", "pure_dp"),
    arity=2,
)
