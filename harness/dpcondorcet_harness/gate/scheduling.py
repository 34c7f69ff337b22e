"""Distribute a plan's tasks over copies of the subject."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cloudpickle

from dpcondorcet.toolkit import report_progress

from ..checks import CHECKS
from ..records.counterexamples import Counterexample
from ..records.findings import Findings
from ..subjects import Subject
from ..targets.tasks import Task
from .execution import TaskExecutor
from .pool import (
    SerializationError,
    WorkerCrashError,
    cancel_work,
    is_work_cancelled,
    map_in_workers,
)
from .provenance import is_python_object


@dataclass
class TaskRunner:
    """Runs tasks on one subject. A copy in a worker process starts a subject of its own."""

    source: object
    timeout: float
    alpha: float
    seed: int
    executor: TaskExecutor | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return TaskRunner, (self.source, self.timeout, self.alpha, self.seed)

    def __call__(self, task: Task) -> tuple[Findings, bool]:
        """Return the task's findings, and whether it ran to its end."""
        if self.executor is None:
            subject = Subject(self.source, self.timeout)
            self.executor = TaskExecutor(subject, self.alpha, should_stop=is_work_cancelled)
        if self.executor.is_stopped or is_work_cancelled():
            return Findings(), False
        findings = self.executor.run_task(task, self.seed)
        if self.executor.is_stopped:
            cancel_work()
        return findings, not self.executor.is_stopped


def run_tasks(
    runner: TaskRunner, tasks: Sequence[Task], worker_count: int, findings: Findings
) -> bool:
    """Merge the tasks' findings into `findings`, and return whether every task completed."""
    results: dict[int, tuple[Findings, bool]] = {}
    if worker_count > 1 and runner.executor is not None:
        runner.executor.subject.stop()  # it would be one copy more than --jobs allows
    try:
        with _pickle_module_by_value(runner):
            for index, result in map_in_workers(runner, tasks, worker_count):
                results[index] = result
                report_progress("Checking", len(results), len(tasks))
    except SerializationError:
        return run_tasks(runner, tasks, 1, findings)
    except WorkerCrashError as error:
        findings.merge_findings(_report_worker_crash(runner, error))
    for index in sorted(results):
        findings.merge_findings(results[index][0])
    return sum(is_complete for _, is_complete in results.values()) == len(tasks)


@contextmanager
def _pickle_module_by_value(runner: TaskRunner) -> Iterator[None]:
    """Send workers the current globals of the subject's module, which an import would reset."""
    module = inspect.getmodule(runner.source) if is_python_object(runner.source) else None
    if module is None or module is not sys.modules.get(module.__name__):
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _report_worker_crash(runner: TaskRunner, error: WorkerCrashError) -> Findings:
    if not is_python_object(runner.source):
        return Findings(undecided=[f"A worker process of the gate died: {error}"])
    failure = Counterexample(
        kind="crash",
        check=next(iter(CHECKS)),
        reason="The Python process that ran the subject died. "
        "Run the subject as a command to record the input that causes it.",
        expected="a reply",
        provided=str(error),
    )
    return Findings(failures=[failure], failed_cases=1)
