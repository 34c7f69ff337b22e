from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import to_builtins

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import json_option, print_json, print_table
from dpcondorcet.toolkit import check_writable, quote_text, show_progress

from ..records.documents import write_json
from ..records.outcomes import Verdict
from .options import DIRECTORY_PATH

if TYPE_CHECKING:
    from ..faults.measure import FaultReport


@click.command("faults", context_settings={"show_default": True})
@click.option("--seed", type=int, default=1, help="The first seed.")
@click.option("--seeds", type=click.IntRange(1, 10_000), default=1, help="The number of seeds.")
@click.option(
    "--honest-seeds",
    type=click.IntRange(1),
    metavar="N",
    help="Run the honest samplers on the first N seeds only.",
)
@click.option("--only", multiple=True, metavar="NAME", help="Run only this sampler. Repeatable.")
@click.option("--out", type=DIRECTORY_PATH, help="Write faults.json here, for `report`.")
@json_option
def command(
    seed: int,
    seeds: int,
    honest_seeds: int | None,
    only: tuple[str, ...],
    out: Path | None,
    as_json: bool,
) -> None:
    """Run the gate on planted faults and on correct samplers."""
    from ..faults import FAULTS, HONEST
    from ..faults.measure import measure_faults
    from ..gate.pool import interrupt_on_termination

    known_names = [*FAULTS, *HONEST]
    for name in only:
        if name not in known_names:
            raise InputError(
                f"--only must be one of {', '.join(known_names)}; got {quote_text(name)}"
            )
    if out:
        out.mkdir(parents=True, exist_ok=True)
        check_writable(out / "faults.json")
    with interrupt_on_termination(), show_progress():
        names = list(dict.fromkeys(only or known_names))
        report = measure_faults(range(seed, seed + seeds), names, honest_seed_count=honest_seeds)
    if out:
        write_json(out / "faults.json", report)
    if as_json:
        print_json(to_builtins(report))
    else:
        _print_report(report)
    if not report.is_as_expected:
        raise SystemExit(Verdict.FAIL.exit_code)


def _print_report(report: "FaultReport") -> None:
    seed_count = len(report.seeds)
    header = ("fault", "caught by", "chi-square alone", "seeds", "median cases", "most cases")
    rows = [
        (
            fault.name,
            ", ".join(fault.checks) or "MISSED",
            fault.chi_square,
            f"{fault.caught}/{seed_count}",
            fault.median_cases or "-",
            fault.most_cases or "-",
        )
        for fault in report.faults
    ]
    print_table([header, *rows], 3)
    click.echo()
    for sampler in report.honest:
        fraction = f"{sampler.passed}/{sampler.seed_count or seed_count}"
        click.echo(f"The honest {sampler.name} passed on {fraction} seeds.")
    caught_count = sum(fault.caught == seed_count for fault in report.faults)
    click.echo(f"{caught_count} of {len(rows)} faults were caught on every seed.")
