import re
from dataclasses import replace
from pathlib import Path

import click

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import print_notice, print_table
from dpcondorcet.toolkit import escape_text, quote_text, show_progress

from .options import (
    DIRECTORY_PATH,
    require_option,
    resolve_subject_source,
    subject_option,
    target_option,
    timeout_option,
)


@click.command("gate")
@subject_option
@target_option
@click.option("--seed", type=int, metavar="S", help="Determines the cases.  [default: random]")
@click.option("--cases", type=click.IntRange(0), metavar="N", help="Run about N cases in total.")
@click.option("--deep", is_flag=True, help="Run thirty times the cases, and larger ones.")
@click.option("--shard", default="1/1", metavar="I/N", help="Run only part I of N.")
@require_option
@click.option(
    "--out",
    type=DIRECTORY_PATH,
    default="gate-results",
    show_default=True,
    help="The output directory. Counterexamples found there are replayed first.",
)
@timeout_option
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Copies of the subject to run at once."
)
def command(
    subject: str | None,
    target: str | None,
    seed: int | None,
    cases: int | None,
    deep: bool,
    shard: str,
    require: tuple[str, ...],
    out: Path,
    timeout: float,
    jobs: int | None,
) -> None:
    """Check a sampler against the reference on generated problems."""
    from ..checks import CHECKS
    from ..gate import Settings, gate
    from ..gate.outputs import format_diagnostics

    settings = Settings(cases=cases, deep=deep, shard=_parse_shard(shard))
    if seed is not None:
        settings = replace(settings, seed=seed)
    source = resolve_subject_source(subject, target)
    with show_progress():
        run = gate(source, settings, out=out, timeout=timeout, jobs=jobs, require=require)

    if rows := [
        (c.id, c.claim, f"{run.checks[c.id]:,}") for c in CHECKS.values() if run.checks[c.id]
    ]:
        print_table([("check", "claim", "cases"), *rows], 2)
        click.echo()
        if not run.failures:
            for gap in run.not_checked:
                click.echo(f"Not checked: {gap}")
    for block in format_diagnostics(run, out):
        click.echo("\n".join(block) + "\n")
    click.echo(escape_text(run.summary))
    print_notice(f"Seed {settings.seed}, {run.seconds} s. Results are in {out}.")
    raise SystemExit(run.verdict.exit_code)


def _parse_shard(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d{1,6})/(\d{1,6})", text):
        shard_number, shard_count = map(int, match.groups())
        if shard_count and shard_number <= shard_count:
            return shard_number or shard_count, shard_count  # CI systems count from 0 or from 1
    raise InputError(f"--shard must be I/N with I at most N, such as 2/4; got {quote_text(text)}")
