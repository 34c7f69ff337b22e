"""The options that set the parameters of a draw."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..mechanisms import (
    DEFAULT_BETA_MECHANISM,
    DEFAULT_EPSILON_MECHANISM,
    DEFAULT_SEATS_MECHANISM,
    MECHANISMS,
)
from ..selection.parameters import DEFAULT_PRECISION

Command = TypeVar("Command", bound=Callable[..., Any])

MECHANISM_CHOICE = click.Choice(list(MECHANISMS), case_sensitive=False)

seed_option = click.option(
    "--seed", metavar="S", help="Make the draw repeatable, for tests. It is then not private."
)
seats_option = click.option("--seats", metavar="K", help="Elect K candidates in one draw.")
ordered_option = click.option(
    "--ordered", is_flag=True, default=None, help="With --seats: elect a list, best first."
)

_OPTIONS = {
    "epsilon": click.option(
        "--epsilon", metavar="E", help="The privacy budget, such as 1, 0.5 or 1/3."
    ),
    "beta": click.option(
        "--beta", metavar="B", help="The theorem's noise parameter instead. Claims no privacy."
    ),
    "mechanism": click.option(
        "--mechanism",
        type=MECHANISM_CHOICE,
        help=f"[default: {DEFAULT_EPSILON_MECHANISM} with --epsilon, {DEFAULT_BETA_MECHANISM} with "
        f"--beta, {DEFAULT_SEATS_MECHANISM} for several seats]",
    ),
    "precision": click.option(
        "-r",
        "--precision",
        metavar="R",
        help="Stay within total variation 2^-R of the mechanism's distribution.  "
        f"[default: {DEFAULT_PRECISION}]",
    ),
    "seats": seats_option,
    "ordered": ordered_option,
}


def add_parameter_options(command: Command) -> Command:
    for option in reversed(_OPTIONS.values()):
        command = option(command)
    return command


def pop_parameter_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """Remove the keywords of `law` from `flags`, which leaves those for reading ballots."""
    return {name: flags.pop(name) for name in _OPTIONS}
