"""A candidate that dominates another is at least as likely to be selected."""

from ..records.problems import Problem
from .axioms import get_probability, require_at_least
from .base import Check, CheckContext


def check_pareto(context: CheckContext, problem: Problem) -> bool:
    dominances = context.target.get_oracle(problem).list_dominances()
    for better, worse, description in dominances:
        actual, minimum = (get_probability(context, problem, event) for event in (better, worse))
        require_at_least(CHECK.id, problem, actual, minimum, f"{description}, yet is less likely")
    return bool(dominances)


CHECK = Check("pareto", "a candidate that dominates another is at least as likely", check_pareto)
