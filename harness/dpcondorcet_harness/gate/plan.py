"""The tasks of a run: those of the subject's target, restricted to what the subject declares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, zip_longest

from ..checks import CHECKS, Check, counts, distance, has_exact_table
from ..records.hello import Hello
from ..targets import TARGETS
from ..targets.regions import format_change_region
from ..targets.tasks import Task

DEEP_ROUNDS = 30
# Without a table every case takes a sample, so a task keeps only this many, or one per stratum.
_MAX_SAMPLED_CASES = 12


@dataclass(frozen=True)
class Plan:
    tasks: list[Task]
    required_regions: list[str]
    """Each has the form "mechanism: region"."""
    statistical_case_count: int


def build_plan(hello: Hello, deep: bool = False, cases: int | None = None) -> Plan:
    """The mechanisms take turns, so that an early part of the plan tests them all."""
    target = TARGETS[hello.target]
    mechanisms = target.get_mechanisms(hello)
    columns = [target.build_tasks(mechanism, mechanisms, deep) for mechanism in mechanisms]
    every_task = [task for row in zip_longest(*columns) for task in row if task is not None]
    # Numbered before they are restricted, so that a subject's features change no other task.
    rounds = every_task * (DEEP_ROUNDS if deep else 1)
    numbered = (replace(task, index=index) for index, task in enumerate(rounds))
    check_ids = {check.id for check in get_applicable_checks(hello)}
    tasks = [fit for task in numbered if (fit := _restrict_task(task, hello, check_ids))]
    if not any(task.checks for task in tasks):
        return Plan([], [], 0)
    if cases is not None:
        tasks = _scale_tasks(tasks, cases)
    statistical_case_count = sum(task.count_statistical_cases() for task in tasks)
    return Plan(tasks, list(_list_required_regions(hello)), statistical_case_count)


def get_target_checks(target_name: str) -> list[Check]:
    return [check for check in CHECKS.values() if target_name in (check.targets or [target_name])]


def get_applicable_checks(hello: Hello) -> list[Check]:
    features = TARGETS[hello.target].features
    return [check for check in CHECKS.values() if check.is_supported(hello, features)]


def _list_required_regions(hello: Hello) -> Iterator[str]:
    target = TARGETS[hello.target]
    mechanisms = target.get_mechanisms(hello)
    for mechanism in mechanisms:
        for region in target.list_required_regions(mechanism):
            if region.is_reachable(hello, target.features):
                yield f"{mechanism}: {region.name}"
        if len(mechanisms) > 1 and hello.limits.max_candidates != 2:
            yield f"{mechanism}: {format_change_region('mechanism')}"


def _restrict_task(task: Task, hello: Hello, applicable: set[str]) -> Task | None:
    source = task.source.restrict_to_limits(hello.limits)
    if source is None or not set(task.features) <= set(hello.features):
        return None
    if not task.checks:  # it measures the theorem's proof, which is about tables
        return replace(task, source=source) if has_exact_table(hello) else None
    checks = tuple(check_id for check_id in task.checks if check_id in applicable)
    if distance.CHECK.id in task.checks and checks == (counts.CHECK.id,):
        count = min(task.count, max(_MAX_SAMPLED_CASES, source.minimum_count))
        task = replace(task, count=count, sample_stride=1)
    return replace(task, source=source, checks=checks) if checks else None


def _scale_tasks(full_tasks: Sequence[Task], cases: int) -> list[Task]:
    """`cases` in all: one for each essential task first, and the rest in proportion."""
    # Each kind of essential task gets a case before any gets one under a second mechanism.
    essential = [index for index, task in enumerate(full_tasks) if task.is_essential]
    first_of_kind = {(full_tasks[i].checks, full_tasks[i].draws): i for i in reversed(essential)}
    essential.sort(key=lambda index: index not in first_of_kind.values())
    assured = set(essential[: min(cases, max(len(first_of_kind), cases // 3))])

    ends = list(accumulate(task.count if task.checks else 0 for task in full_tasks))
    cuts = [0, *(-(-end * (cases - len(assured)) // ends[-1]) for end in ends)]
    scaled = []
    for index, (task, (low, high)) in enumerate(zip(full_tasks, pairwise(cuts), strict=True)):
        if count := high - low + (index in assured) if task.checks else min(cases, 1):
            scaled.append(replace(task, count=count))
    return scaled
