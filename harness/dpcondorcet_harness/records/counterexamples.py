"""A failing case, as stored in `counterexamples/` and in `run.json`."""

import hashlib
import json
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

from .outcomes import ViolationError

JsonObject: TypeAlias = dict[str, Any]
# The schema generator expands these titles into the problem schemas and the registered check ids.
ProblemJson: TypeAlias = Annotated[JsonObject, Meta(title="problem")]
CheckId: TypeAlias = Annotated[str, Meta(title="check id")]


class Counterexample(Struct, kw_only=True, omit_defaults=True):
    """One failing case of the gate."""

    format: Literal[1, 2] | None = None
    file: str | None = None
    """The path below the run's output directory; None if the input is unknown."""
    kind: str = ""
    reason: str = ""
    expected: Any = None
    provided: Any = None
    stderr: str = ""
    check: CheckId
    problem: ProblemJson | None = None
    neighbour: ProblemJson | None = None
    draws: Annotated[int, Meta(ge=1, le=10**8)] | None = None
    earlier_requests: list[JsonObject] = field(default_factory=list)


def build_counterexample(
    violation: ViolationError,
    check: str,
    problem: JsonObject,
    neighbour: JsonObject | None = None,
    draws: int | None = None,
    earlier_requests: list[JsonObject] | None = None,
) -> Counterexample:
    """Record a violation under a file name that depends on its input only."""
    case_text = json.dumps([check, problem, neighbour, draws, earlier_requests or []])
    digest = hashlib.sha256(case_text.encode()).hexdigest()[:10]
    return Counterexample(
        format=2,
        file=f"counterexamples/{violation.kind}-{digest}.json",
        kind=violation.kind,
        reason=violation.reason,
        expected=violation.expected,
        provided=violation.provided,
        stderr=violation.stderr,
        check=check,
        problem=problem,
        neighbour=neighbour,
        draws=draws,
        earlier_requests=earlier_requests or [],
    )
