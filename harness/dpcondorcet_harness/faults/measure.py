"""How soon the gate detects each planted fault, and whether counting draws alone would."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from itertools import accumulate
from statistics import median_low
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from dpcondorcet.toolkit import report_progress

from ..checks import counts
from ..gate.execution import TaskExecutor, generate_task_examples
from ..gate.plan import Plan, build_plan
from ..gate.pool import count_usable_cores, map_in_workers
from ..records.findings import Count, Findings
from ..records.hello import Hello
from ..records.runs import FALSE_ALARM_BUDGET
from ..subjects import Subject
from ..targets.tasks import Generated, Task
from . import FAULTS, HONEST


class FaultResult(Struct):
    name: str
    description: str
    caught: Count
    """On how many seeds."""
    checks: list[str]
    median_cases: int | None
    most_cases: int | None
    chi_square: str


class HonestResult(Struct):
    name: str
    description: str
    passed: Count
    seed_count: Count | None = None
    """On how many seeds it ran; None stands for all."""


class FaultReport(Struct):
    """The gate's results on the planted faults."""

    format: Literal[1]
    seeds: list[int]
    faults: list[FaultResult]
    honest: list[HonestResult]

    @property
    def is_as_expected(self) -> bool:
        return all(fault.caught == len(self.seeds) for fault in self.faults) and all(
            sampler.passed == (sampler.seed_count or len(self.seeds)) for sampler in self.honest
        )


class Trial(NamedTuple):
    sampler_id: str
    seed: int
    counts_only: bool = False
    """Whether the sampler shows only `sample`, and gets only the counts check."""


class DetectionResult(NamedTuple):
    kind: str | None = None
    """The kind of the first failure; None if there was none."""
    is_pass: bool = False
    cases: int = 0
    """The planned cases up to and including the failing one."""
    task: str = ""


@dataclass
class TrialRunner:
    """Runs the default plan up to its first failure. Trials on one seed share their examples."""

    _seed: int | None = None
    _plans: dict[object, Plan] = field(default_factory=dict)
    _examples: dict[object, Sequence[Generated]] = field(default_factory=dict)

    def __call__(self, trials: Sequence[Trial]) -> list[DetectionResult]:
        return list(map(self.run_trial, trials))

    def run_trial(self, trial: Trial) -> DetectionResult:
        if trial.seed != self._seed:
            self._seed, self._examples = trial.seed, {}
        sampler = (FAULTS | HONEST)[trial.sampler_id]
        with Subject(sampler, only_ops=["sample"] if trial.counts_only else None) as subject:
            hello = subject.start()
            plan = self._get_plan(hello)
            executor = TaskExecutor(
                subject,
                FALSE_ALARM_BUDGET / plan.statistical_case_count,
                first_only=True,
                generate=lambda task, seed: self._get_examples(hello, task, seed),
            )
            findings = Findings()
            for task, earlier_count in _order_tasks(plan, trial):
                found = executor.run_task(task, trial.seed)
                if found.failures:
                    cases = earlier_count + found.cases
                    return DetectionResult(found.failures[0].kind, False, cases, task.describe())
                findings.merge_findings(found)
        is_covered = all(findings.coverage[region] for region in plan.required_regions)
        return DetectionResult(is_pass=is_covered and not findings.undecided)

    def _get_plan(self, hello: Hello) -> Plan:
        key = (hello.target, hello.ops, hello.features, hello.mechanisms, hello.limits)
        if key not in self._plans:
            self._plans[key] = build_plan(hello)
        return self._plans[key]

    def _get_examples(self, hello: Hello, task: Task, seed: int) -> Sequence[Generated]:
        key = (hello.target, hello.mechanisms, hello.limits, task.index, task.count)
        if key not in self._examples:
            self._examples[key] = generate_task_examples(task, seed)
        return self._examples[key]


@cache
def load_task_hints() -> dict[str, str]:
    """For each fault, the description of a task that detected it when this file was written."""
    content = (resources.files(__package__) / "task_hints.json").read_bytes()
    return msgspec.json.decode(content, type=dict[str, str])


def _order_tasks(plan: Plan, trial: Trial) -> list[tuple[Task, int]]:
    """Each task with the number of cases planned before it; the hinted task and its family first.

    Workers run tasks in any order, so a hint changes the cost of a detection and not whether
    there is one. The plan's first task stays first, since a first request may set state.
    """
    tasks = [
        task
        for task in plan.tasks
        if (task.checks == (counts.CHECK.id,) if trial.counts_only else task.checks)
    ]
    hint = load_task_hints().get(trial.sampler_id, "")

    def get_rank(entry: tuple[Task, int]) -> tuple[bool, ...]:
        description = entry[0].describe()
        is_other_family = description.partition(" ")[0] != hint.partition(" ")[0]
        return entry[0] is not tasks[0], description != hint, is_other_family

    earlier_counts = accumulate((task.count for task in tasks), initial=0)
    return sorted(zip(tasks, earlier_counts, strict=False), key=get_rank)


def measure_faults(
    seeds: Sequence[int], names: Sequence[str], honest_seed_count: int | None = None
) -> FaultReport:
    """Every named sampler on every seed, or honest ones on the first `honest_seed_count` seeds.

    Counting alone is tried on the first seed.
    """
    fault_ids = [name for name in names if name in FAULTS]
    honest_ids = [name for name in names if name in HONEST]
    honest_seeds = seeds[:honest_seed_count]
    # A batch runs in one worker, so that its trials share the examples of their seed.
    batches = [[Trial(name, seed) for name in honest_ids] for seed in honest_seeds]
    for seed, batch in zip(honest_seeds[1:], batches[1:], strict=True):
        batch += [Trial(name, seed) for name in fault_ids]
    batches += [
        [Trial(name, seed) for name in fault_ids] for seed in seeds[len(honest_seeds) or 1 :]
    ]
    batches += [[Trial(name, seeds[0]), Trial(name, seeds[0], True)] for name in fault_ids]

    results: dict[Trial, DetectionResult] = {}
    for index, detections in map_in_workers(TrialRunner(), batches, count_usable_cores()):
        results.update(zip(batches[index], detections, strict=True))
        report_progress("Planted faults", len(results), sum(map(len, batches)))
    faults = [
        _summarize_fault(
            name,
            [results[Trial(name, seed)] for seed in seeds],
            results[Trial(name, seeds[0], True)],
        )
        for name in fault_ids
    ]
    honest = [
        HonestResult(
            name,
            str(HONEST[name].__doc__),
            sum(results[Trial(name, seed)].is_pass for seed in honest_seeds),
            len(honest_seeds),
        )
        for name in honest_ids
    ]
    return FaultReport(1, list(seeds), faults, honest)


def _summarize_fault(
    name: str, results: Sequence[DetectionResult], by_counts: DetectionResult
) -> FaultResult:
    cases = [result.cases for result in results if result.kind]
    return FaultResult(
        name=name,
        description=str(FAULTS[name].__doc__),
        caught=len(cases),
        checks=sorted({result.kind for result in results if result.kind}),
        median_cases=median_low(cases) if cases else None,
        most_cases=max(cases, default=None),
        chi_square={counts.CHECK.id: "yes", None: "no"}.get(by_counts.kind, "crashes first"),
    )
