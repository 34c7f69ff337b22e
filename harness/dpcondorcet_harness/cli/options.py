"""Options that several audit commands share. Commands import the gate only when they run."""

from pathlib import Path

import click

from dpcondorcet import InputError

from ..records.runs import DEFAULT_TIMEOUT

DIRECTORY_PATH = click.Path(file_okay=False, path_type=Path)

subject_option = click.option(
    "--subject",
    metavar="CMD",
    help="The program to check, as a shell command.  [default: the built-in sampler]",
)
target_option = click.option(
    "--target",
    metavar="NAME",
    help="Without --subject, the built-in sampler to check: condorcet (the default) or selection.",
)
timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    help="The time limit for one reply.",
)
require_option = click.option(
    "--require",
    metavar="CHECK,…",
    multiple=True,
    help="Give no verdict (exit code 3) unless these checks ran.",
)


def resolve_subject_source(command: str | None, target: str | None) -> object:
    """Return the source of the subject that --subject or --target names."""
    from ..subjects.production import PRODUCTION_SUBJECTS

    if command is not None:
        if target is not None:
            raise InputError("--target cannot be used with --subject, whose hello sets the target")
        return command
    if target is not None and target not in PRODUCTION_SUBJECTS:
        raise InputError(f"--target must be {' or '.join(PRODUCTION_SUBJECTS)}; got {target!r}")
    return PRODUCTION_SUBJECTS[target or "condorcet"]
