"""Render a run as one self-contained HTML page."""

from collections import Counter
from functools import partial
from pathlib import Path

from ..checks import CHECKS
from ..faults.measure import FaultReport
from ..gate import reproduction, statements
from ..records.documents import convert_document, read_json
from ..records.findings import PrecisionRecord
from ..records.pages import render_template
from ..records.runs import Run
from .charts import render_charts
from .comparison import Comparison

_BANDS_PER_MECHANISM = 3


def render_run_page(run: Run, directory: Path, comparison: Comparison | None) -> str:
    """`directory` holds the run, and optionally the `faults.json` of the `faults` command."""
    mechanisms = statements.get_tested_mechanisms(run)
    return render_template(
        __package__,
        "page.html",
        run=run,
        comparison=comparison,
        applied_checks=[check for check in CHECKS.values() if run.checks[check.id]],
        mechanisms=mechanisms,
        limits=statements.describe_limits(run.subject),
        assumptions=statements.describe_assumptions(run),
        power=statements.describe_power(run),
        gate_commands=reproduction.format_gate_commands(run),
        format_replay_command=partial(reproduction.format_replay_command, run, directory=directory),
        no_command_notice=reproduction.NO_COMMAND_NOTICE,
        charts=render_charts(run),
        regions=list(dict.fromkeys(name.partition(": ")[2] for name in run.required_regions)),
        required_regions=set(run.required_regions),
        faults=_read_fault_report(directory / "faults.json"),
        worst_bands=_select_worst_bands(run),
    )


def _select_worst_bands(run: Run) -> list[tuple[str, PrecisionRecord]]:
    """Select the worst bands of each mechanism, under beta and under epsilon."""
    band_counts: Counter[tuple[str, bool]] = Counter()
    bands = []
    for band, record in sorted(run.precision.items(), key=lambda item: -item[1].ratio):
        group = record.mechanism, "epsilon" in record.problem
        band_counts[group] += 1
        if band_counts[group] <= _BANDS_PER_MECHANISM:
            bands.append((band, record))
    return bands


def _read_fault_report(path: Path) -> FaultReport | None:
    return convert_document(read_json(path), FaultReport, path) if path.is_file() else None
