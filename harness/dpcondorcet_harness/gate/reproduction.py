"""Build the shell commands that reproduce a run or replay one of its failures."""

import shlex
from pathlib import Path

from ..records.counterexamples import Counterexample
from ..records.runs import DEFAULT_TIMEOUT, Run, RunSettings, SubjectRecord

NO_COMMAND_NOTICE = (
    "No command reproduces this run, because its subject is a Python object. "
    "Pass the same object to the fixture or to gate() again, with the same settings."
)


def format_replay_command(run: Run, failure: Counterexample, directory: Path) -> str | None:
    """`directory` holds the run. Return None if no command can replay the failure."""
    if run.subject.is_python_object or failure.file is None:
        return None
    path = str(directory / failure.file)
    # The built-in subject's target follows from the counterexample.
    flags = format_subject_flags(run.subject, run.settings.timeout, include_target=False)
    return format_command("replay", f"./{path}" if path.startswith("-") else path, *flags)


def format_gate_commands(run: Run) -> list[str]:
    """Return one command for each shard, or none if the subject is a Python object."""
    if run.subject.is_python_object:
        return []
    return [
        format_command(
            "gate",
            *format_subject_flags(run.subject, settings.timeout),
            *_format_setting_flags(settings),
        )
        for settings in run.shards or [run.settings]
    ]


def format_command(*arguments: str) -> str:
    return shlex.join(["dpcondorcet-audit", *arguments])


def format_subject_flags(
    subject: SubjectRecord, timeout: float | None, include_target: bool = True
) -> list[str]:
    flags = []
    if subject.command is not None:
        flags += ["--subject", subject.command]
    elif include_target and subject.target != "condorcet":
        flags.append(f"--target={subject.target}")
    if timeout not in (None, DEFAULT_TIMEOUT):
        flags.append(f"--timeout={timeout:.15g}")
    return flags


def _format_setting_flags(settings: RunSettings) -> list[str]:
    shard_number, shard_count = settings.shard
    values = {
        "seed": settings.seed,
        "cases": settings.cases,
        "shard": f"{shard_number}/{shard_count}" if shard_count > 1 else None,
        "jobs": settings.jobs,
        "require": ",".join(settings.require) or None,
        "out": settings.replay_directory,
    }
    flags = [f"--{name}={value}" for name, value in values.items() if value is not None]
    return [*flags, "--deep"] if settings.deep else flags
