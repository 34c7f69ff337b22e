from pathlib import Path

import click

from dpcondorcet.cli_toolkit import OUTPUT_PATH, json_option, print_json, print_notice
from dpcondorcet.toolkit import escape_text, show_progress
from dpcondorcet_reference import get_winners

from ..certificates.ceremony import reveal_outcome
from .certificate_errors import translate_errors


@click.command("reveal")
@click.argument("certificate", metavar="CERT", type=OUTPUT_PATH)
@click.option(
    "--entropy",
    metavar="TEXT",
    required=True,
    help="What the committed source produced. It cannot be changed afterwards.",
)
@click.option(
    "--public",
    metavar="RECORD",
    type=OUTPUT_PATH,
    required=True,
    help="The public record that commit wrote.",
)
@json_option
def command(certificate: Path, entropy: str, public: Path, as_json: bool) -> None:
    """Decide a committed draw with public entropy, and print the outcome."""
    with translate_errors(), show_progress():
        record = reveal_outcome(certificate, public, entropy)
    if as_json:
        print_json(record)
    else:
        for name in get_winners(record):
            click.echo(escape_text(name))
    print_notice(
        f"Revealed with the entropy {record['entropy']}. Publish {public}; "
        f"{certificate} stays confidential."
    )
