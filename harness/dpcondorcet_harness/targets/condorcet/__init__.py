"""The Condorcet target: ranked ballots, under the paper's mechanisms and this project's."""

from collections.abc import Collection

from dpcondorcet_reference import MECHANISMS

from ...records.problems import CondorcetProblem
from ..base import Target
from .oracle import get_oracle
from .plan import build_tasks
from .regions import list_regions, list_required_regions

# Before `mechanisms` existed, a subject offered maximin through the feature of that name.
FEATURES = ("ties", "epsilon", "maximin", "unranked", "max_weight", "seats")


def get_default_mechanisms(features: Collection[str]) -> list[str]:
    return [name for name, entry in MECHANISMS.items() if entry.in_paper or name in features]


TARGET = Target(
    name="condorcet",
    problem_type=CondorcetProblem,
    features=FEATURES,
    mechanisms=tuple(MECHANISMS),
    get_default_mechanisms=get_default_mechanisms,
    build_oracle=get_oracle,
    list_regions=list_regions,
    list_required_regions=list_required_regions,
    build_tasks=build_tasks,
)
