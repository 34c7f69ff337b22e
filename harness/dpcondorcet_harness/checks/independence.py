"""Draws are independent, within a `sample` request and between requests.

Given the earlier cells of a request, each count is binomial. A randomized probability integral
transform turns the counts into independent standard normal residuals, exactly and for any n.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..records.outcomes import ViolationError
from ..records.problems import Problem
from .base import Check, CheckContext, create_random
from .statistics import Floats, build_null_hypothesis, compute_upper_tail, require_good_fit

SAMPLE_SIZE_REGIONS = {
    1: "sample with n = 1",
    16: "sample with n 2–16",
    10**8: "sample with n > 16",
}
# With this many residuals, a variance of twice or half the correct one is detected.
_RESIDUAL_COUNT = 480
_MIN_REQUESTS = 8
_SMALL_SAMPLE = 16


def check_independence(context: CheckContext, problem: Problem) -> bool:
    from scipy import special

    null = build_null_hypothesis(context, problem)
    request_count = max(_RESIDUAL_COUNT // (problem.outcome_count - 1), _MIN_REQUESTS)
    n = context.draws
    if n > _SMALL_SAMPLE:
        total = replace(context, draws=n * request_count).get_sample_size(problem)
        n = max(total // request_count, 1)
    region = next(name for largest, name in SAMPLE_SIZE_REGIONS.items() if n <= largest)
    context.findings.coverage[f"{problem.mechanism}: {region}"] += 1
    counts = np.array(
        [context.subject.request_counts(problem, n, split=False) for _ in range(request_count)]
    )
    pooled_counts = counts.sum(axis=0).tolist()
    require_good_fit(CHECK.id, context, problem, null, pooled_counts, context.alpha / 2)

    rng = np.random.default_rng(create_random(problem).getrandbits(128))
    tests = list(_combine_residuals(compute_residuals(counts, null.probabilities, rng)))
    level = context.alpha / 2 / (2 * len(tests))
    level *= null.get_level_factor(n * request_count, float(null.probabilities.min()))
    for description, residuals in tests:
        statistic = float(np.square(residuals).sum())
        tails = special.chdtr(residuals.size, statistic), special.chdtrc(residuals.size, statistic)
        if min(tails) < level:
            ratio = statistic / residuals.size
            reason = (
                f"In {request_count} requests with n = {n:,}, {description} have {ratio:.3g} times "
                f"the variance of independent draws (p = {min(tails):.3g})."
            )
            provided = {"variance_ratio": ratio, "counts": counts[:_MIN_REQUESTS].tolist()}
            raise ViolationError(CHECK.id, reason, {"variance_ratio": 1}, provided)
    return True


def compute_residuals(counts: NDArray[np.int_], p: Floats, rng: np.random.Generator) -> Floats:
    """One row for each request, and one column for each cell but the last."""
    from scipy import special

    remaining_draws = np.cumsum(counts[:, ::-1], axis=1)[:, :0:-1]
    remaining_mass = np.cumsum(p[::-1])[:0:-1]
    conditional = np.minimum(p[:-1] / np.maximum(remaining_mass, 1e-300), 1)
    low, high = (
        compute_upper_tail(counts[:, :-1] + k, remaining_draws, conditional) for k in (1, 0)
    )
    uniform = low + (high - low) * rng.random(low.shape)
    residuals: Floats = special.ndtri(np.clip(uniform, 1e-16, 1 - 1e-16))
    return residuals


def _combine_residuals(residuals: Floats) -> Iterator[tuple[str, Floats]]:
    """Arrays that each hold independent standard normal values."""
    yield "the counts", residuals
    for start in (0, 1):
        first, second = residuals[start:-1:2], residuals[start + 1 :: 2]
        yield "differences of consecutive replies", (first - second) / np.sqrt(2)
        yield "sums of consecutive replies", (first + second) / np.sqrt(2)


CHECK = Check(
    "independence",
    "draws are independent, at every sample size",
    check_independence,
    ops=("sample",),
    is_statistical=True,
)
