"""The properties that the gate checks, one in each file, for any type of problem."""

from . import (
    condorcet,
    counts,
    distance,
    draw,
    independence,
    monotonicity,
    pareto,
    privacy,
    renaming,
    repeats,
    splitting,
)
from .base import Check, CheckContext, has_exact_table

__all__ = ["AXIOMS", "CHECKS", "Check", "CheckContext", "has_exact_table"]

AXIOMS = tuple(module.CHECK for module in (renaming, splitting, monotonicity, pareto, condorcet))
CHECKS = {
    check.id: check
    for check in (
        distance.CHECK,
        draw.CHECK,
        draw.BULK_CHECK,
        privacy.CHECK,
        *AXIOMS,
        counts.CHECK,
        independence.CHECK,
        repeats.CHECK,
    )
}
