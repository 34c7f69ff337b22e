"""The statistical tests that `counts` and `independence` share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..records.findings import SampleRecord
from ..records.outcomes import ViolationError
from ..records.problems import Problem
from .base import CheckContext

Floats: TypeAlias = NDArray[np.float64]

POWER = 0.99
# With fewer expected draws in a cell, the far tail of chi-square gives too many false alarms.
MIN_EXPECTED = 1000
# With fewer cells, a perfect fit is not rare, and the lower tail is too coarse to use.
_MIN_CELLS_FOR_LOWER_TAIL = 20
# Its tails are asymptotic even then, and up to three times too thin at these levels.
_CHI_SQUARE_SAFETY_FACTOR = 8


@dataclass(frozen=True)
class NullHypothesis:
    """The subject's own table, or without one the reference's distribution."""

    probabilities: Floats
    tolerance: float
    """How far a correct subject's probabilities may be from these."""
    impossible_outcomes: Sequence[int] = ()

    def get_level_factor(self, draw_count: int, smallest_probability: float) -> float:
        """The factor on a test's level that keeps it valid within the tolerance; 0 if none does.

        Any sample is at most (1 + tolerance / smallest_probability)^draw_count times likelier.
        """
        if not self.tolerance:
            return 1
        return 0.5 * (draw_count * self.tolerance <= math.log(2) * smallest_probability)


def build_null_hypothesis(context: CheckContext, problem: Problem) -> NullHypothesis:
    if "law" in context.subject.hello.ops:
        bits, cells, *_ = context.get_table(problem)
        empty_cells = [outcome for outcome, cell in enumerate(cells) if not cell]
        return NullHypothesis(np.array([cell / (1 << bits) for cell in cells]), 0, empty_cells)
    distribution = context.target.get_oracle(problem).compute_distribution()
    # The reference's bounds add a little to the allowed 2^-r.
    tolerance = 1.001 * 2.0 ** -min(problem.precision, 200)
    return NullHypothesis(np.array([float(bounds.high) for bounds in distribution]), tolerance)


def require_good_fit(
    check_id: str,
    context: CheckContext,
    problem: Problem,
    null: NullHypothesis,
    counts: Sequence[int],
    alpha: float,
) -> None:
    """Spends a third of `alpha` on exact binomial tails, and one on each tail of chi-square."""
    n, p = sum(counts), null.probabilities
    tail_level = alpha / 3 / (2 * len(p))
    level = alpha / 3 / _CHI_SQUARE_SAFETY_FACTOR * null.get_level_factor(n, MIN_EXPECTED / n)
    p_value, pool_count = compute_chi_square(counts, p) if level else (None, 0)
    # Hoeffding's inequality, for the test's threshold and then for its power.
    detectable = sum(math.sqrt(-math.log(tail) / (2 * n)) for tail in (tail_level, 1 - POWER))
    context.findings.samples.append(SampleRecord(n, p_value, min(detectable + null.tolerance, 1)))

    tails = compute_binomial_tails(counts, p, null.tolerance)
    impossible = [outcome for outcome in null.impossible_outcomes if counts[outcome]]
    worst = impossible[0] if impossible else int(np.argmin(tails))
    deviation = (
        f"{context.target.get_oracle(problem).get_outcome_name(worst)} was selected in "
        f"{counts[worst]:,} of {n:,} draws, where {n * p[worst]:.6g} were expected"
    )
    if p_value is not None and p_value < level:
        reason = f"Chi-square on {pool_count} cells gives p = {p_value:.3g}; {deviation}."
    elif p_value and pool_count >= _MIN_CELLS_FOR_LOWER_TAIL and 1 - p_value < level:
        reason = f"{n:,} draws fit the distribution too well to be independent (chi-square)."
    elif impossible or not tails[worst] >= tail_level:
        reason = f"{deviation} (binomial tail {tails[worst]:.3g})."
    else:
        return
    expected = {"counts": [float(f"{mean:.6g}") for mean in n * p]}
    raise ViolationError(check_id, reason, expected, {"counts": list(counts)})


def compute_chi_square(counts: Sequence[int], p: Floats) -> tuple[float | None, int]:
    """The p-value after pooling rare cells, or None with one pool; and the number of pools."""
    from scipy import special

    n = sum(counts)
    pools = [[0.0, 0.0]]
    for probability, count in sorted(zip(p, counts, strict=True), key=lambda cell: cell[0]):
        if pools[-1][1] >= MIN_EXPECTED:
            pools.append([0.0, 0.0])
        pools[-1][0] += count
        pools[-1][1] += n * probability
    if len(pools) > 1 and pools[-1][1] < MIN_EXPECTED:
        pools[-2:] = [np.sum(pools[-2:], axis=0).tolist()]
    if len(pools) < 2:
        return None, len(pools)
    statistic = sum((observed - expected) ** 2 / expected for observed, expected in pools)
    return float(special.chdtrc(len(pools) - 1, statistic)), len(pools)


def compute_binomial_tails(counts: Sequence[int], p: Floats, tolerance: float) -> Floats:
    """For each count, its smaller tail under the most favourable probability within tolerance."""
    n, wins = sum(counts), np.array(counts)
    # Widened beyond any float error, and kept away from the tiny values at which scipy overflows.
    high = np.minimum(p * (1 + 1e-12) + tolerance + 1e-30, 1)
    low = np.maximum(p * (1 - 1e-12) - tolerance - 1e-30, 0)
    low[low < 1e-30] = 0
    return np.minimum(compute_upper_tail(wins, n, high), compute_upper_tail(wins + 1, n, low, True))


def compute_upper_tail(
    k: NDArray[np.int_], n: NDArray[np.int_] | int, p: Floats, complement: bool = False
) -> Floats:
    """P(X ≥ k) for X ~ Binomial(n, p), or with `complement` P(X < k) without cancellation."""
    from scipy import special

    incomplete_beta = special.betaincc if complement else special.betainc
    interior = incomplete_beta(np.maximum(k, 1), np.maximum(n - k + 1, 1), p)
    return np.where(k <= 0, not complement, np.where(k > n, complement, interior))
