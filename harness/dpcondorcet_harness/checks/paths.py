"""Finding the neighbouring pair, on a path of problems, at which a subject's table jumps."""

from collections.abc import Callable

from dpcondorcet_reference import Table

from ..records.problems import Problem
from .base import CheckContext


def find_last_step(context: CheckContext, problem: Problem) -> tuple[Problem, Problem]:
    """The step at which the smallest cell reaches its final value. Rounding is worst there."""
    cells = context.get_table(problem).cells
    outcome = min(range(len(cells)), key=cells.__getitem__)
    return _bisect_path(context, problem, lambda table: (table.bits, table.cells[outcome]))


def find_support_change(context: CheckContext, problem: Problem) -> tuple[Problem, Problem]:
    """A step at which a cell becomes empty or K changes. With δ = 0 there is none."""
    return _bisect_path(context, problem, lambda table: (table.bits, list(map(bool, table.cells))))


def _bisect_path(
    context: CheckContext, problem: Problem, get_signature: Callable[[Table], object]
) -> tuple[Problem, Problem]:
    """A step into the signature of `problem`; the last step if the path starts with it."""
    path = context.target.get_oracle(problem).build_path()
    final_signature = get_signature(context.get_table(problem))

    def is_final(step: int) -> bool:
        intermediate = path.get_problem(step)
        if not context.is_accepted(intermediate):
            return False
        return get_signature(context.get_table(intermediate)) == final_signature

    low, high = (max(path.length - 1, 0) if is_final(0) else 0), path.length
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_final(middle) else (middle, high)
    return path.get_problem(low), path.get_problem(high)
