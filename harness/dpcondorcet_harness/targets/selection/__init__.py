"""The selection target: the exponential mechanism and permute-and-flip on plain scores."""

from ...records.problems import SelectionProblem
from ...strategies.selection import MECHANISM_NAMES
from ..base import Target
from .oracle import get_oracle
from .plan import build_tasks
from .regions import list_regions, list_required_regions

TARGET = Target(
    name="selection",
    problem_type=SelectionProblem,
    features=("pure_dp",),
    mechanisms=MECHANISM_NAMES,
    get_default_mechanisms=lambda features: MECHANISM_NAMES,
    build_oracle=get_oracle,
    list_regions=list_regions,
    list_required_regions=list_required_regions,
    build_tasks=build_tasks,
)
