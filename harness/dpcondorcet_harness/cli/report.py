from pathlib import Path

import click

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import OUTPUT_PATH, check_output_path, print_notice
from dpcondorcet.toolkit import escape_text

from ..records.outcomes import Verdict
from ..records.runs import RUN_FILE_NAME
from ..records.saving import check_output, write_output
from .options import DIRECTORY_PATH, require_option

_MAX_PRINTED_REGRESSIONS = 12


@click.command("report")
@click.argument("path", metavar="DIR_OR_FILE", type=click.Path(path_type=Path))
@click.option("--baseline", metavar="DIR", type=DIRECTORY_PATH, help="A run to compare with.")
@click.option("-o", "--output", metavar="FILE.html", type=OUTPUT_PATH, required=True)
@click.option(
    "--check", is_flag=True, help="For CI: exit 1 on a failure or a regression, 3 on no verdict."
)
@require_option
def command(
    path: Path, baseline: Path | None, output: Path, check: bool, require: tuple[str, ...]
) -> None:
    """Write an HTML page about a run, a certificate or a public record."""
    if path.name == RUN_FILE_NAME and path.is_file():
        path = path.parent
    run_files = [directory / RUN_FILE_NAME for directory in (path, baseline) if directory]
    check_output_path(output, list(map(str, [path, *run_files])))
    check_output(output)
    _check_is_page(output)
    if path.is_file():
        from ..certificates.pages import write_page

        if baseline or require:
            raise InputError(
                f"--baseline and --require need a run's directory; got the file {path}"
            )
        verdict = write_page(path, output)
    else:
        verdict = _write_run_page(path, baseline, output, require)
    if check or require:
        raise SystemExit(verdict.exit_code)


def _check_is_page(output: Path) -> None:
    """A mistyped output path must not replace a ballot file."""
    if output.is_file() and output.suffix.lower() not in (".html", ".htm"):
        with output.open("rb") as file:
            if not b"<!doctype html".startswith(file.read(14).lower()):
                raise InputError(f"{output} exists and is not an HTML page; name another file")


def _write_run_page(
    directory: Path, baseline: Path | None, output: Path, require: tuple[str, ...]
) -> Verdict:
    """Return the run's verdict, which is FAIL for a passing run with a regression."""
    from ..gate.declarations import parse_required_checks
    from ..gate.shards import load_run
    from ..reports.comparison import compare_runs
    from ..reports.page import render_run_page

    run = load_run(directory, parse_required_checks(require))
    comparison = compare_runs(run, load_run(baseline)) if baseline else None
    write_output(output, render_run_page(run, directory, comparison).encode())

    has_regression = comparison is not None and bool(comparison.regressions)
    click.echo(escape_text(comparison.describe_verdict(run) if comparison else run.summary))
    if comparison:
        click.echo(comparison.summary)
        for entries in comparison.regressions.values():
            for entry in entries[:_MAX_PRINTED_REGRESSIONS]:
                click.echo(escape_text(f"  {entry}"))
            if entries[_MAX_PRINTED_REGRESSIONS:]:
                click.echo(f"  and {len(entries) - _MAX_PRINTED_REGRESSIONS} more.")
    print_notice(f"Wrote {output}.")
    return Verdict.FAIL if has_regression and run.verdict is Verdict.PASS else run.verdict
