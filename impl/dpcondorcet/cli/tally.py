"""`dpcondorcet tally`."""

from itertools import islice
from typing import Any

import click

from ..election.similar_names import find_similar_names
from ..ingest.files import read_files
from ..presentation.margins import describe_result, tabulate_margins
from ..support.escaping import escape_text, quote_text
from ..support.rationals import format_brief
from .common import json_option, print_json, print_notice, print_table
from .reading import add_reading_options

_MAX_SIMILAR_PAIRS = 10


@click.command("tally")
@add_reading_options
@json_option
def command(files: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Show the margins, and the Condorcet winner or the cycle. Confidential.

    FILE is a ballot file, gzipped or not, or - for standard input. Several files are added up.
    """
    tally = read_files(files, **flags)
    print_notice(
        "Confidential: margins can reveal how people voted. Publish only a draw with --epsilon."
    )
    for line in tally.summary.format_lines():
        print_notice(line)
    for pair in islice(find_similar_names(tally.candidates), _MAX_SIMILAR_PAIRS):
        first, second = map(quote_text, pair)
        print_notice(f"Check: {first} and {second} look alike, but are counted separately.")
    if as_json:
        print_json(tally.to_json())
        return
    title, rows, omitted_count = tabulate_margins(tally)
    click.echo(title)
    print_table(rows, left=2)
    if omitted_count:
        click.echo(f"... and {omitted_count:,} more")
    click.echo(f"\nTotal weight: {format_brief(tally.total)}")
    click.echo(escape_text(describe_result(tally)))
