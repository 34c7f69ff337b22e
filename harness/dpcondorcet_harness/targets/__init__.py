"""The types of problem that the gate can test a subject on."""

from ..records.problems import Problem
from . import condorcet, selection
from .base import Target

__all__ = ["TARGETS", "Target", "get_target"]

TARGETS = {target.name: target for target in (condorcet.TARGET, selection.TARGET)}


def get_target(problem: Problem) -> Target:
    return next(target for target in TARGETS.values() if isinstance(problem, target.problem_type))
