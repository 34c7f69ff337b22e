"""Under a Condorcet-consistent mechanism, no outcome is likelier than a Condorcet winner."""

from ..records.problems import Problem
from .axioms import get_probability, require_at_least
from .base import Check, CheckContext


def check_condorcet(context: CheckContext, problem: Problem) -> bool:
    oracle = context.target.get_oracle(problem)
    if (winner := oracle.find_condorcet_winner()) is None:
        return False
    cells = context.get_table(problem).cells
    likeliest = max(range(len(cells)), key=cells.__getitem__)
    actual, minimum = (get_probability(context, problem, [a]) for a in (winner, likeliest))
    description = (
        f"The Condorcet winner {oracle.get_outcome_name(winner)} is less likely than "
        f"{oracle.get_outcome_name(likeliest)}"
    )
    require_at_least(CHECK.id, problem, actual, minimum, description)
    return True


CHECK = Check(
    "condorcet",
    "a Condorcet winner is likeliest, where the mechanism promises it",
    check_condorcet,
    targets=("condorcet",),
)
