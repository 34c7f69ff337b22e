"""Real draws follow the subject's own table, or the distribution where it has no `law`."""

from ..records.problems import Problem
from .base import Check, CheckContext
from .statistics import build_null_hypothesis, require_good_fit


def check_counts(context: CheckContext, problem: Problem) -> bool:
    null = build_null_hypothesis(context, problem)
    counts = context.subject.request_counts(problem, context.get_sample_size(problem), split=False)
    require_good_fit(CHECK.id, context, problem, null, counts, context.alpha)
    return True


CHECK = Check(
    "counts", "real draws follow the table", check_counts, ops=("sample",), is_statistical=True
)
