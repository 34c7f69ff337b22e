from pathlib import Path

import click

from dpcondorcet.cli_toolkit import json_option, print_json
from dpcondorcet.toolkit import escape_text, show_progress
from dpcondorcet_reference import build_statement, format_statement

from ..certificates.verification import verify_document
from ..records.documents import read_json
from ..records.outcomes import Verdict

_INPUT_PATH = click.Path(dir_okay=False, path_type=Path)


@click.command("verify")
@click.argument("certificate", metavar="CERT", type=_INPUT_PATH)
@click.option(
    "--public",
    metavar="RECORD",
    type=_INPUT_PATH,
    multiple=True,
    help="The public record of a committed draw. Once for each published version.",
)
@click.option("--entropy", metavar="TEXT", help="The entropy that you witnessed.")
@click.option(
    "--ballots", metavar="FILE", multiple=True, help="Recount the ballots. Once for each file."
)
@json_option
def command(
    certificate: Path,
    public: tuple[Path, ...],
    entropy: str | None,
    ballots: tuple[str, ...],
    as_json: bool,
) -> None:
    """Recompute every claim of a certificate with the reference."""
    document, records = read_json(certificate), list(map(read_json, public))
    with show_progress():
        verification = verify_document(document, certificate, records, entropy, ballots)
    statement = build_statement(verification)
    if as_json:
        print_json(statement)
    else:
        click.echo("\n".join(map(escape_text, format_statement(statement))))
    if exit_code := Verdict(verification.verdict).exit_code:
        raise SystemExit(exit_code)
