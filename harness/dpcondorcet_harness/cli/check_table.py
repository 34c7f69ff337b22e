"""`dpcondorcet-audit check-table`: run the proved checker on a certificate."""

from pathlib import Path

import click

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import json_option, print_json
from dpcondorcet.toolkit import escape_text, show_progress
from dpcondorcet_reference import MalformedInputError, Problem, parse_certificate, parse_positive

from ..certificates.proved_checker import CHECKER_NAME, check_table
from ..records.documents import read_json
from ..records.outcomes import UndecidedError, Verdict

_VERIFY_HINT = "`verify` checks every certificate with the reference, and does not need Coq."


@click.command("check-table")
@click.argument("path", metavar="CERT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--checker",
    metavar="PATH",
    envvar="DPCONDORCET_CHECKER",
    show_envvar=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help=f"The executable that `make proofs` builds. By default, {CHECKER_NAME} on PATH.",
)
@json_option
def command(path: Path, checker: str | None, as_json: bool) -> None:
    """Check a certificate's table with the checker proved in Coq."""
    document = read_json(path)
    try:
        certificate = parse_certificate(document)
        max_weight = parse_positive(document.get("max_weight", 1), "max_weight")
    except MalformedInputError as error:
        raise InputError(f"{path}: {error}") from None
    if certificate.problem.election.scaled_total <= 0:
        raise InputError(f"{path}: total must be positive; got {document['total']:.40}")

    try:
        with show_progress():
            verdict = check_table(checker, certificate.problem, max_weight, certificate.table)
        lines = _describe_verdict(verdict, certificate.problem)
    except UndecidedError as error:
        verdict, lines = Verdict.NONE, [f"NO VERDICT: {error}.", _VERIFY_HINT]

    if as_json:
        print_json({"verdict": verdict.value, "statement": lines})
    else:
        click.echo("\n".join(map(escape_text, lines)))
    if verdict.exit_code:
        raise SystemExit(verdict.exit_code)


def _describe_verdict(verdict: Verdict, problem: Problem) -> list[str]:
    distance = f"total variation 2^-{problem.precision} of the {problem.mechanism} law"
    floor = "the floor condition for the certificate's epsilon and max_weight"
    has_floor = problem.epsilon is not None
    if verdict is Verdict.PASS:
        return [
            f"ACCEPTED: the table is within {distance} of these margins.",
            *([f"It meets {floor}."] if has_floor else []),
            "Not checked: the certificate's other claims, including the margins and the draw. "
            "Run `verify`.",
        ]
    if verdict is Verdict.FAIL:
        return [
            f"REJECTED: the cells do not sum to 2^bits, or are not within {distance}"
            + (f", or do not meet {floor}." if has_floor else "."),
            "`verify` names the false claim.",
        ]
    return ["NO VERDICT: the error is too close to its limit to decide at the maximum precision."]
