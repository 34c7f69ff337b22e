"""Load a run from a directory, merging the shards below it."""

from pathlib import Path

from msgspec.structs import asdict, replace

from dpcondorcet import InputError

from ..records.findings import Findings
from ..records.runs import RUN_FILE_NAME, Run, read_run
from .verdict import decide_verdict


def load_run(directory: Path, require: tuple[str, ...] = ()) -> Run:
    """Return the run with its verdict recomputed. `require` adds required checks."""
    own_path = directory / RUN_FILE_NAME
    paths = [own_path] if own_path.is_file() else sorted(directory.rglob(RUN_FILE_NAME))
    if not paths:
        raise InputError(
            f"{directory} holds no {RUN_FILE_NAME}; name the directory that `gate --out` wrote"
        )
    runs = [_read_below(path, directory) for path in paths]
    if len({_get_plan_key(run) for run in runs}) > 1 or _has_repeated_shard(runs):
        raise InputError(
            f"the runs in {directory} are not shards of one run; name one run's directory"
        )
    run = runs[0] if runs[0].settings.shard[1] == 1 else _merge_shards(runs)
    required_checks = [name for part in runs for name in part.settings.require] + list(require)
    run.settings = replace(run.settings, require=tuple(dict.fromkeys(required_checks)))
    return decide_verdict(run)


def _read_below(path: Path, directory: Path) -> Run:
    """Read a run, and make its counterexample paths relative to `directory`."""
    run = read_run(path)
    for failure in run.failures:
        if failure.file is not None:
            failure.file = (path.parent.relative_to(directory) / failure.file).as_posix()
    return run


def _get_plan_key(run: Run) -> object:
    return run.subject.command, run.settings.cases, run.settings.deep, run.settings.shard[1]


def _has_repeated_shard(runs: list[Run]) -> bool:
    return len({run.settings.shard for run in runs}) < len(runs)


def _merge_shards(runs: list[Run]) -> Run:
    findings = Findings()
    shard_count = runs[0].settings.shard[1]
    if len(runs) < shard_count:
        findings.undecided.append(
            f"{shard_count - len(runs)} of the {shard_count} shards are missing."
        )
    started_runs = [run for run in runs if run.required_regions] or runs
    if len({replace(run.subject, name="", files=()) for run in started_runs}) > 1:
        findings.undecided.append("The shards tested subjects whose `hello` replies differ.")
    for run in runs:
        findings.merge_findings(run)
    first = started_runs[0]
    files = dict.fromkeys(digest for run in runs for digest in run.subject.files)
    return replace(
        first,
        **asdict(findings),
        subject=replace(first.subject, files=tuple(files)),
        settings=replace(first.settings, shard=(1, 1)),
        complete=all(run.complete for run in runs),
        seconds=round(sum(run.seconds for run in runs), 1),
        shards=[run.settings for run in runs],
    )
