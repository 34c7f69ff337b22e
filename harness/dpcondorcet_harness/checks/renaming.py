"""Permuting the candidates permutes the distribution."""

from ..records.problems import Problem
from .axioms import require_same_distribution
from .base import Check, CheckContext


def check_renaming(context: CheckContext, problem: Problem) -> bool:
    rotated, new_indices = context.target.get_oracle(problem).rotate_candidates()
    description = "Moving each candidate to the next one's index"
    require_same_distribution(CHECK.id, context, problem, rotated, new_indices, description)
    return True


CHECK = Check("renaming", "permuting the candidates permutes the distribution", check_renaming)
