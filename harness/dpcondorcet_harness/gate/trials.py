"""One trial: a task's checks on one generated example."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..checks import CHECKS, CheckContext, distance
from ..records.counterexamples import JsonObject
from ..records.findings import Findings
from ..records.outcomes import ViolationError
from ..strategies.examples import Example
from ..subjects import Subject
from ..targets import TARGETS
from ..targets.tasks import Task
from .cases import Case

_EARLIER_SAMPLE_SIZE = 16


class Failure(NamedTuple):
    case: Case
    violation: ViolationError


@dataclass(frozen=True)
class TrialResult:
    findings: Findings
    failure: Failure | None = None


def run_trial(
    subject: Subject, alpha: float, task: Task, check_ids: Sequence[str], example: Example
) -> TrialResult:
    """Stops at the first violation. Skips an example that the subject does not accept."""
    hello = subject.hello
    target = TARGETS[hello.target]
    context = CheckContext(subject, target, alpha, task.draws)
    findings = context.findings
    if not check_ids or not target.is_example_accepted(example, hello):
        return TrialResult(findings)

    def record_failure(case: Case, violation: ViolationError) -> TrialResult:
        violation.stderr = violation.stderr or subject.get_stderr_tail()
        findings.checks[case.check] += 1
        findings.cases = 1
        return TrialResult(findings, Failure(case, violation))

    problems = example.problems
    if task.find_pair is not None:
        try:
            problems = task.find_pair(context, example.problem)
        except ViolationError as violation:
            case = Case(distance.CHECK.id, (context.last_problem or example.problem,))
            return record_failure(case, violation)
        if not all(map(context.is_accepted, problems)):
            return TrialResult(findings)

    earlier_requests = _build_earlier_requests(subject, check_ids, example)
    check_id = check_ids[0]
    try:
        for request in earlier_requests:
            subject.send_request(request)
        for check_id in check_ids:
            if CHECKS[check_id].run(context, *problems):
                findings.checks[check_id] += 1
                findings.cases = 1
    except ViolationError as violation:
        return record_failure(Case(check_id, problems, task.draws, earlier_requests), violation)
    return TrialResult(findings)


def _build_earlier_requests(
    subject: Subject, check_ids: Sequence[str], example: Example
) -> list[JsonObject]:
    """Each op that the checks will use, since each may have its own cache."""
    if not example.earlier_problems:
        return []
    ops = [op for check_id in check_ids for op in CHECKS[check_id].list_sent_ops(subject.hello)]
    arguments: dict[str, JsonObject] = {"law": {}, "sample": {"n": _EARLIER_SAMPLE_SIZE}}
    return [
        {"op": op, "problem": problem.to_json(), **arguments.get(op, {"words": ["0x0"]})}
        for problem in example.earlier_problems
        for op in dict.fromkeys(ops)
    ]
