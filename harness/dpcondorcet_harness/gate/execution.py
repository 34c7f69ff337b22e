"""Run tasks against one subject and record the results."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from random import Random

from ..checks import CHECKS, counts, distance, has_exact_table
from ..records.findings import Findings
from ..records.outcomes import UndecidedError
from ..strategies.examples import Example
from ..strategies.search import use_temporary_home
from ..subjects import Subject
from ..targets import get_target
from ..targets.regions import format_op_region
from ..targets.tasks import Generated, Task
from .cases import Case, run_case
from .minimization import minimize_failure
from .trials import Failure, run_trial

# Further failures would show nothing new, and each may cost a restart.
MAX_FAILURES = 25


def generate_task_examples(task: Task, seed: int) -> Sequence[Generated]:
    """They depend on the task's index in the plan, not on the worker or shard that runs it."""
    with use_temporary_home():
        return task.source.generate_cases(task.count, Random(f"{seed}/{task.index}"))


class TaskExecutor:
    def __init__(
        self,
        subject: Subject,
        alpha: float,
        should_stop: Callable[[], bool] = lambda: False,
        first_only: bool = False,
        generate: Callable[[Task, int], Sequence[Generated]] = generate_task_examples,
    ) -> None:
        """With `first_only`, the run stops at its first failure, which is not shrunk."""
        self.subject, self.alpha = subject, alpha
        self._should_stop, self._first_only, self._generate = should_stop, first_only, generate
        self._recorded_kinds: set[str] = set()
        self._shrunk_kinds: set[str] = set()
        self._failure_count = 0
        self.is_stopped = False

    def run_task(self, task: Task, seed: int) -> Findings:
        findings = Findings()
        if self._check_stop():
            return findings
        for index, generated in enumerate(self._generate(task, seed)):
            if self._check_stop():
                break
            try:
                self._run_example(task, task.select_checks(index), generated, findings)
            except UndecidedError as error:
                self._record_undecided(error, findings)
        return findings

    def replay(self, case: Case) -> Findings:
        """Runs a saved case as it stands."""
        findings = Findings(cases=1)
        findings.checks[case.check] += 1
        try:
            if violation := run_case(case, self.subject, self.alpha, restart=True):
                self._shrunk_kinds.add(violation.kind)
                findings.failed_cases += 1
                self._record_failure(Failure(case, violation), findings)
                self._count_failure()
        except UndecidedError as error:
            self._record_undecided(error, findings)
        return findings

    def _check_stop(self) -> bool:
        self.is_stopped = self.is_stopped or self._should_stop()
        return self.is_stopped

    def _run_example(
        self, task: Task, check_ids: Sequence[str], generated: Generated, findings: Findings
    ) -> None:
        example, search = generated
        subject = self.subject
        subject.start()
        first_request = subject.request_count
        result = run_trial(subject, self.alpha, task, check_ids, example)
        self._add_coverage(example, result.findings)
        if task.add_findings is not None:
            task.add_findings(example.problem, result.findings)
        findings.merge_findings(result.findings)
        if (failure := result.failure) is None:
            return

        kind = failure.violation.kind
        findings.failed_cases += 1
        # Each attempt to shrink a hang would cost a whole timeout.
        if self._first_only or kind == "hang":
            self._record_failure(failure, findings)
        elif kind not in (self._recorded_kinds if search is None else self._shrunk_kinds):
            history_length = len(subject.history) - (subject.request_count - first_request)
            history = list(islice(subject.history, max(history_length, 0)))
            with use_temporary_home():
                failure = minimize_failure(subject, self.alpha, task, generated, failure, history)
            self._record_failure(failure, findings)
        # An example that cannot be shrunk does not end the search for one that can.
        if search is not None:
            self._shrunk_kinds.add(kind)
        if kind in self._shrunk_kinds:
            self._count_failure()

    def _add_coverage(self, example: Example, findings: Findings) -> None:
        """A region counts as covered only where the distribution itself was compared."""
        hello, problem = self.subject.hello, example.problem
        comparison = distance.CHECK if has_exact_table(hello) else counts.CHECK
        if findings.checks[comparison.id]:
            findings.coverage.update(_list_example_regions(example))
        ops = {op for check_id in findings.checks for op in CHECKS[check_id].ops}
        if ops := ops.intersection(("draw", "sample")):
            features = get_target(problem).get_oracle(problem).get_features()
            findings.coverage.update(
                f"{problem.mechanism}: {format_op_region(op, feature)}"
                for op in ops
                for feature in features
            )

    def _record_failure(self, failure: Failure, findings: Findings) -> None:
        findings.failures.append(failure.case.build_counterexample(failure.violation))
        self._recorded_kinds.add(failure.violation.kind)
        if self._first_only or failure.violation.kind == "hang":
            self.is_stopped = True

    def _record_undecided(self, error: UndecidedError, findings: Findings) -> None:
        findings.undecided.append(str(error))
        self._count_failure()

    def _count_failure(self) -> None:
        self._failure_count += 1
        if self._failure_count >= MAX_FAILURES:
            self.is_stopped = True


@lru_cache(maxsize=1 << 14)
def _list_example_regions(example: Example) -> list[str]:
    problem, previous = example.problem, next(reversed(example.earlier_problems), None)
    regions = get_target(problem).list_regions(problem, previous)
    return [f"{problem.mechanism}: {region}" for region in regions]
