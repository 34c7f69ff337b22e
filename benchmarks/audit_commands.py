"""`gate` and `report` as whole processes, on the built-in sampler."""

import tempfile
from collections.abc import Iterator

from .peers import AUDIT
from .timing import time_process


def measure_growth() -> Iterator[tuple[str, float, float]]:
    case_counts = (300, 3000)
    with tempfile.TemporaryDirectory() as directory:
        gate = (*AUDIT, "gate", "--seed", 1, "--jobs", 1)
        times = [
            time_process([*gate, "--cases", n, "--out", f"{directory}/{n}"]) for n in case_counts
        ]
        yield "`gate --cases` 300 → 3,000", *times
        report = (*AUDIT, "report", "-o", f"{directory}/report.html")
        times = [time_process([*report, f"{directory}/{n}"]) for n in case_counts]
        yield "`report` on those runs", *times
