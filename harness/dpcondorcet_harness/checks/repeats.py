"""The subject's randomness does not repeat, between requests or between starts."""

import math
from collections.abc import Sequence

from ..records.outcomes import ViolationError
from ..records.problems import Problem
from .base import Check, CheckContext


def check_repeats(context: CheckContext, problem: Problem) -> bool:
    subject, n = context.subject, context.get_sample_size(problem)

    def require_other_counts(first: list[int], circumstance: str) -> None:
        second = subject.request_counts(problem, n, split=False)
        if first == second and _compute_max_log_likelihood(first) < math.log(context.alpha / 2):
            reason = f"Two samples of {n:,} draws had identical counts {circumstance}."
            raise ViolationError(CHECK.id, reason, "different counts", {"counts": first})

    subject.stop()
    first = subject.request_counts(problem, n, split=False)
    require_other_counts(first, "in consecutive requests")
    if subject.restartable:
        subject.stop()
        require_other_counts(first, "across a restart, as with a fixed seed")
    return True


def _compute_max_log_likelihood(counts: Sequence[int]) -> float:
    """ln of the probability of `counts` under the distribution that makes them likeliest."""
    n = sum(counts)
    return math.lgamma(n + 1) + sum(k * math.log(k / n) - math.lgamma(k + 1) for k in counts if k)


CHECK = Check(
    "repeats", "the randomness does not repeat", check_repeats, ops=("sample",), is_statistical=True
)
