"""Reducing a failure: first the earlier requests that it needs, then its input, by Hypothesis."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..checks import CHECKS
from ..records.counterexamples import JsonObject
from ..records.outcomes import UndecidedError, ViolationError
from ..records.problems import Problem
from ..strategies.examples import Example
from ..strategies.search import Search, StopSearchError, shrink_example
from ..subjects import Subject
from ..targets.tasks import Task
from .cases import Case, run_case
from .trials import Failure, run_trial

# Shrinking is limited by estimated work, not by the clock, so that a seed fixes its result.
# One unit is about the cost of checking a small problem.
_WORK_BUDGET = 2500
_RESTART_COST = 40
# A statistical failure must be one that a replay is likely to show too.
_STATISTICAL_CONFIRMATIONS = 3


def minimize_failure(
    subject: Subject,
    alpha: float,
    task: Task,
    generated: tuple[Example, Search | None],
    failure: Failure,
    history: Sequence[JsonObject],
) -> Failure:
    """A smaller case that fails in the same way after a restart. `history` preceded `failure`."""
    example, search = generated
    minimizer = _Minimizer(subject, alpha, task, failure)
    own_requests = failure.case.earlier_requests
    for prefix in _list_prefixes(history, CHECKS[failure.case.check].is_statistical):
        confirmed = minimizer.confirm_failure(
            replace(failure.case, earlier_requests=[*prefix, *own_requests])
        )
        if confirmed is not None:
            break
    else:
        failure.violation.reason += " It does not happen every time, so the input is not shrunk."
        return failure
    if search is not None:
        minimizer.prefix = prefix
        smallest = minimizer.failures.get(shrink_example(search, example, minimizer.is_failing))
        confirmed = (smallest and minimizer.confirm_failure(smallest.case)) or confirmed
    if confirmed.case.earlier_requests:
        return minimizer.drop_earlier_requests(confirmed)
    return confirmed


def _list_prefixes(
    history: Sequence[JsonObject], is_statistical: bool
) -> Iterator[list[JsonObject]]:
    """None, the first request, then ever more of the last ones."""
    yield []
    if is_statistical or not history:
        return
    # Other words might not fit the table of a corrected subject.
    requests = [{**each, "words": ["0x0"]} if "words" in each else each for each in history]
    yield requests[:1]
    length = 1
    while length < len(requests):
        length *= 4
        yield requests[-length:]


@dataclass
class _Minimizer:
    subject: Subject
    alpha: float
    task: Task
    original: Failure
    prefix: Sequence[JsonObject] = ()
    failures: dict[Example, Failure | None] = field(default_factory=dict)
    remaining_work: float = _WORK_BUDGET

    @property
    def repetition_count(self) -> int:
        is_statistical = self.original.violation.kind == self.original.case.check and (
            CHECKS[self.original.case.check].is_statistical
        )
        return _STATISTICAL_CONFIRMATIONS if is_statistical else 1

    def confirm_failure(self, case: Case) -> Failure | None:
        """Runs `case` as a replay would."""
        with suppress(UndecidedError):
            for _ in range(self.repetition_count):
                violation = run_case(case, self.subject, self.alpha, restart=True)
                if violation is None or violation.kind != self.original.violation.kind:
                    return None
            assert violation is not None
            return Failure(case, violation)
        return None

    def drop_earlier_requests(self, failure: Failure) -> Failure:
        requests = failure.case.earlier_requests
        for subset in ([], *([request] for request in requests[:3] if len(requests) > 1)):
            if confirmed := self.confirm_failure(replace(failure.case, earlier_requests=subset)):
                return confirmed
        return failure

    def is_failing(self, example: Example) -> bool:
        size = _estimate_size(example.problem)
        self.remaining_work -= size / 2  # for generating it
        if self.remaining_work < 0:
            raise StopSearchError
        if example not in self.failures:
            self.failures[example] = None
            with suppress(UndecidedError):
                self.failures[example] = self._run_repeatedly(example, size)
        return self.failures[example] is not None

    def _run_repeatedly(self, example: Example, size: float) -> Failure | None:
        failure = None
        for _ in range(self.repetition_count):
            failure = self._run_once(example, size)
            if failure is None or failure.violation.kind != self.original.violation.kind:
                return None
        return failure

    def _run_once(self, example: Example, size: float) -> Failure | None:
        subject = self.subject
        if self.prefix or example.earlier_problems:
            subject.stop()
        subject.start()
        is_restarted, first_request = not subject.history, subject.request_count
        try:
            for request in self.prefix:
                subject.send_request(request)
        except ViolationError:
            return None
        checks = [self.original.case.check] if self.task.find_pair is None else self.task.checks
        failure = run_trial(subject, self.alpha, self.task, checks, example).failure

        draw_cost = self.task.draws / 10_000 if self.repetition_count > 1 else 0
        self.remaining_work -= (subject.request_count - first_request) * (size + draw_cost)
        self.remaining_work -= _RESTART_COST * (is_restarted and subject.command is not None)
        if failure is None:
            return None
        if failure.violation.kind == "hang":  # each further attempt could cost a whole timeout
            raise StopSearchError
        requests = [*self.prefix, *failure.case.earlier_requests]
        return Failure(replace(failure.case, earlier_requests=requests), failure.violation)


def _estimate_size(problem: Problem) -> float:
    m, ballot_count = problem.candidate_count, len(getattr(problem, "ballots", ()))
    return 1 + (m * m * (1 + problem.precision / 1000) + m * ballot_count) / 300
