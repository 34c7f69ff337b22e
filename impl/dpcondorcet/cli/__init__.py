"""The `dpcondorcet` command."""

from .runner import CommandGroup, run_cli

commands = CommandGroup(
    "dpcondorcet",
    help="Elect a winner who reflects the majority and reveals no one's ballot.",
    package=__name__,
    names=("tally", "law", "draw", "plan"),
)


def main() -> None:
    run_cli(commands)
