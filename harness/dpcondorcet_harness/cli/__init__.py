"""The `dpcondorcet-audit` command."""

from dpcondorcet.cli_toolkit import CommandGroup, run_cli

commands = CommandGroup(
    "dpcondorcet-audit",
    help="Check samplers and elections against the reference.\n\nExit codes: 0 done, or the "
    "guarantee holds; 1 it is broken; 2 bad input or usage; 3 no verdict.",
    package=__name__,
    names=(
        "gate",
        "measure",
        "replay",
        "faults",
        "vectors",
        "certify",
        "commit",
        "reveal",
        "verify",
        "check-table",
        "report",
    ),
)


def main() -> None:
    run_cli(commands)
