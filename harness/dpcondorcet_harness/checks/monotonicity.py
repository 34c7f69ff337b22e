"""Raising a candidate, on a ballot or in score, never lowers its probability."""

from ..records.problems import Problem
from .axioms import get_probability, require_at_least
from .base import Check, CheckContext, create_random


def check_monotonicity(context: CheckContext, problem: Problem) -> bool:
    promotion = context.target.get_oracle(problem).promote_candidate(create_random(problem))
    if promotion is None or not context.is_accepted(promotion.problem):
        return False
    before = get_probability(context, problem, [promotion.outcome])
    after = get_probability(context, promotion.problem, [promotion.outcome])
    description = f"{promotion.description} lowers its probability"
    require_at_least(CHECK.id, problem, after, before, description)
    return True


CHECK = Check(
    "monotonicity", "raising a candidate never lowers its probability", check_monotonicity
)
