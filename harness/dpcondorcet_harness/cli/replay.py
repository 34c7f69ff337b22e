from pathlib import Path
from typing import TYPE_CHECKING

import click

from dpcondorcet.toolkit import escape_text

from ..records.outcomes import UndecidedError, Verdict
from ..records.runs import FALSE_ALARM_BUDGET
from .options import resolve_subject_source, subject_option, timeout_option

if TYPE_CHECKING:
    from ..gate.cases import Case
    from ..subjects import Subject


@click.command("replay")
@click.argument(
    "paths",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
)
@subject_option
@timeout_option
def command(paths: tuple[Path, ...], subject: str | None, timeout: float) -> None:
    """Run saved counterexamples, or problem files, again."""
    from ..gate.cases import load_case
    from ..gate.pool import interrupt_on_termination
    from ..subjects import Subject
    from ..targets import get_target

    cases = list(map(load_case, paths))
    verdicts = set()
    for path, case in zip(paths, cases, strict=True):
        target = get_target(case.problems[-1]).name if subject is None else None
        source = resolve_subject_source(subject, target)
        with interrupt_on_termination(), Subject(source, timeout) as client:
            verdict, lines = _replay_case(case, client, FALSE_ALARM_BUDGET / len(cases))
        verdicts.add(verdict)
        if len(paths) > 1:
            lines[0] += f" [{path}]"
        click.echo("\n".join(map(escape_text, lines)))
    for verdict in (Verdict.FAIL, Verdict.NONE):
        if verdict in verdicts:
            raise SystemExit(verdict.exit_code)


def _replay_case(case: "Case", subject: "Subject", alpha: float) -> tuple[Verdict, list[str]]:
    from ..gate.cases import adapt_case, run_case
    from ..gate.declarations import validate_hello
    from ..gate.outputs import format_evidence, format_stderr

    try:
        validate_hello(subject.start())
        adapted_case = adapt_case(case, subject.hello)
        if adapted_case is None:
            raise UndecidedError("This case needs more than the subject's hello declares.")
        violation = run_case(adapted_case, subject, alpha)
    except UndecidedError as error:
        reason, _, stderr = str(error).partition("\n")
        return Verdict.NONE, [f"NO VERDICT: {reason}", *format_stderr(stderr, "  ")]
    if violation is None:
        name = subject.hello.name
        return Verdict.PASS, [f"PASS: {name} passes the {adapted_case.check} check on this case."]
    evidence = format_evidence(violation.expected, violation.provided, violation.stderr, "  ")
    return Verdict.FAIL, [f"FAIL: {violation.reason}", *evidence]
