"""A case: one check on its problems. A saved case is a counterexample, and needs no Hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from dpcondorcet import InputError
from dpcondorcet.toolkit import quote_text, truncate_text
from dpcondorcet_reference import MalformedInputError

from ..checks import CHECKS, CheckContext, counts, distance, has_exact_table
from ..records.counterexamples import Counterexample, JsonObject, build_counterexample
from ..records.documents import convert_document, read_json
from ..records.hello import Hello
from ..records.outcomes import ViolationError
from ..records.problems import Problem, parse_problem
from ..subjects import Subject
from ..targets import get_target
from ..targets.tasks import DEFAULT_DRAWS

MAX_REPLAY_OUTCOMES = 100_000


@dataclass(frozen=True)
class Case:
    check: str
    problems: tuple[Problem, ...]
    """The arguments of the check: the problem, after its neighbour if it has one."""
    draws: int = DEFAULT_DRAWS
    earlier_requests: Sequence[JsonObject] = ()
    """Sent first, where the fault is in state that the subject keeps between requests."""

    @property
    def earlier_problems(self) -> list[Problem]:
        return [parse_problem(request["problem"]) for request in self.earlier_requests]

    def build_counterexample(self, violation: ViolationError) -> Counterexample:
        *neighbours, problem = self.problems
        return build_counterexample(
            violation,
            self.check,
            problem.to_json(),
            neighbours[0].to_json() if neighbours else None,
            self.draws if CHECKS[self.check].is_statistical else None,
            list(self.earlier_requests),
        )


def run_case(
    case: Case, subject: Subject, alpha: float, restart: bool = False
) -> ViolationError | None:
    """Runs `case` alone. Raises UndecidedError."""
    if restart:
        subject.stop()
    subject.start()
    context = CheckContext(subject, get_target(case.problems[-1]), alpha, case.draws)
    try:
        for request in case.earlier_requests:
            subject.send_request(request)
        CHECKS[case.check].run(context, *case.problems)
    except ViolationError as violation:
        violation.stderr = violation.stderr or subject.get_stderr_tail()
        return violation
    return None


def adapt_case(case: Case, hello: Hello) -> Case | None:
    """`case` as the subject can run it; None if it lacks an op, a feature or a mechanism."""
    if case.check == distance.CHECK.id and not has_exact_table(hello):
        case = replace(case, check=counts.CHECK.id)
    target = get_target(case.problems[-1])
    problems = (*case.earlier_problems, *case.problems)
    is_supported = (
        hello.target == target.name
        and CHECKS[case.check].is_supported(hello, target.features)
        and all(request["op"] in hello.ops for request in case.earlier_requests)
        and all(target.is_accepted(problem, hello) for problem in problems)
    )
    return case if is_supported else None


def load_case(path: Path) -> Case:
    """Reads a counterexample, or a problem file as a case of the distance check."""
    document = read_json(path)
    if "check" not in document:
        document = {"check": distance.CHECK.id, "problem": document.get("problem", document)}
    counterexample = convert_document(document, Counterexample, path)
    try:
        return parse_case(counterexample)
    except (MalformedInputError, msgspec.ValidationError, InputError) as error:
        raise InputError(
            f"{path}: {truncate_text(error, 300)}; correct the file or remove it"
        ) from None


def parse_case(counterexample: Counterexample) -> Case:
    if counterexample.check not in CHECKS:
        raise InputError(
            f"check must be one of {', '.join(CHECKS)}; got {quote_text(counterexample.check)}"
        )
    fields = ("neighbour", "problem")[-CHECKS[counterexample.check].arity :]
    for field in fields:
        if getattr(counterexample, field) is None:
            raise InputError(f"the {counterexample.check} check needs the field {field}")
    for request in counterexample.earlier_requests:
        if not isinstance(request.get("op"), str) or "problem" not in request:
            raise InputError("each entry of earlier_requests needs the fields op and problem")
    case = Case(
        counterexample.check,
        tuple(parse_problem(getattr(counterexample, field)) for field in fields),
        counterexample.draws or DEFAULT_DRAWS,
        counterexample.earlier_requests,
    )
    for problem in (*case.earlier_problems, *case.problems):
        get_target(problem).get_oracle(problem).validate_problem()
        if problem.outcome_count > MAX_REPLAY_OUTCOMES:
            raise InputError(f"the problem has more than {MAX_REPLAY_OUTCOMES:,} outcomes")
    return case
