"""The FILE argument and the reading flags, for every command that takes ballots."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..ingest.core.options import UNRANKED_RULES
from ..ingest.registry import FORMAT_BY_NAME

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option(
        "--candidates",
        metavar="A,B,C",
        help="Who stood, or @FILE with one name per line. Quote a name that contains a comma.",
    ),
    click.option("--ignore-unlisted", is_flag=True, help="Drop names that are not on the list."),
    click.option(
        "--unranked",
        type=click.Choice(UNRANKED_RULES, case_sensitive=False),
        help="Whether candidates left off a ballot come last (the default) or are not compared.",
    ),
    click.option("--scores", is_flag=True, help="The table's numbers are scores: highest is best."),
    click.option("--ranks", is_flag=True, help="They are ranks, even above the candidate count."),
    click.option(
        "--format",
        type=click.Choice(list(FORMAT_BY_NAME), case_sensitive=False),
        metavar="NAME",
        help=f"The format, if the file does not identify it: {', '.join(FORMAT_BY_NAME)}.",
    ),
    click.option(
        "--columns",
        metavar="LIST",
        help="The table's ballot columns: headers, numbers such as 3-7, or a question's text.",
    ),
    click.option("--count-column", metavar="NAME", help="The column with each row's voter count."),
    click.option("--weight-column", metavar="NAME", help="The column with each voter's weight."),
    click.option("--ignore-columns", metavar="LIST", help="Columns that have no role."),
    click.option("--header", is_flag=True, help="The first row is the header, whatever it holds."),
    click.option(
        "--no-header",
        is_flag=True,
        help="The first row is a ballot. Needs --candidates and --format.",
    ),
    click.option("--separator", metavar="NAME", help="comma, semicolon, tab or bar."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1252."),
    click.option("--max-weight", metavar="W", help="The public bound on one voter's weight."),
)


def add_reading_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return click.argument("files", nargs=-1, required=True, metavar="FILE...")(command)
