"""Large tables: CSV, Parquet, workbooks and data frames, and the memory that large files take."""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from openpyxl import Workbook

import dpcondorcet as dpc

from .elections import format_name, generate_rankings
from .peers import DPCONDORCET
from .reading import check_equal, run_for_json
from .timing import Row, time_function, time_process

_PEER = (sys.executable, Path(__file__).with_name("peer_columnar.py"))
_TALLY = (*DPCONDORCET, "tally", "--json")
# ru_maxrss would include the benchmark's own memory, which a child inherits until it executes.
_TALLY_WITH_PEAK_MEMORY = (
    "import sys, dpcondorcet; dpcondorcet.tally(sys.argv[1]); "
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


def build_rank_frame(row_count: int) -> pl.DataFrame:
    """An id and six rank columns, from eight candidates. Ballots have one to six marks."""
    rng = np.random.default_rng(row_count)
    rankings = generate_rankings(100_000, 8)[rng.integers(100_000, size=row_count), :6]
    rankings[np.arange(6) >= rng.integers(1, 7, (row_count, 1))] = 8
    names = pl.Series([*map(format_name, range(8)), None])
    columns = {f"rank{rank + 1}": names.gather(rankings[:, rank]) for rank in range(6)}
    return pl.DataFrame({"id": np.arange(row_count), **columns})


def write_workbook(path: Path, ranks: Sequence[Sequence[int]]) -> None:
    """Write the sheet's XML directly, since openpyxl takes a minute for 5 million cells."""
    template = path.with_suffix(".template")
    Workbook().save(template)
    letters = "ABCDEFGHIJ"
    header = "".join(
        f'<c r="{letter}1" t="inlineStr"><is><t>{format_name(index)}</t></is></c>'
        for index, letter in enumerate(letters)
    )
    cells = "".join(f'<c r="{c}{{0}}"><v>{{{i}}}</v></c>' for i, c in enumerate(letters, 1))
    row_format = f'<row r="{{0}}">{cells}</row>'
    body = "".join(row_format.format(number, *row) for number, row in enumerate(ranks, 2))
    sheet = f'<worksheet><sheetData><row r="1">{header}</row>{body}</sheetData></worksheet>'
    with (
        zipfile.ZipFile(template) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            target.writestr(name, sheet if "sheet1" in name else source.read(name))


def measure_ratios() -> Iterator[Row]:
    array = generate_rankings(10**6, 10)
    array_seconds = time_function(partial(dpc.tally, array))
    ranks, names = array.argsort(axis=1) + 1, list(map(format_name, range(10)))
    scores = np.random.default_rng(0).random(ranks.shape) - ranks
    for library, build_frame in ("pandas", pd.DataFrame), ("polars", pl.DataFrame):
        for label, values, slowdown in ("integer ranks", ranks, 5), ("float scores", scores, 10):
            frame = build_frame(dict(zip(names, np.ascontiguousarray(values.T), strict=True)))
            count_frame = partial(dpc.tally, frame, scores=values is scores)
            check_equal(count_frame().margins, dpc.tally(array).margins)
            work = f"{library} frame of 10^6 × 10 {label}"
            yield Row(
                work, "our integer array", time_function(count_frame), array_seconds, 1 / slowdown
            )

    with tempfile.TemporaryDirectory() as directory:
        frame = build_rank_frame(5 * 10**6)
        for label, write_frame in ("CSV", frame.write_csv), ("Parquet", frame.write_parquet):
            path = Path(directory, f"ranks.{label.lower()}")
            write_frame(path)
            margins = [list(map(int, row)) for row in run_for_json(*_TALLY, path)["margins"]]
            check_equal(margins, run_for_json(*_PEER, "polars", path))
            seconds = [time_process([*argv, path], 4) for argv in (_TALLY, (*_PEER, "polars"))]
            yield Row(f"{label} of 5 × 10^6 rows, whole process", "polars `group_by`", *seconds, 1)
        path = Path(directory, "ranks.xlsx")
        write_workbook(path, ranks[:500_000].tolist())
        seconds = [time_process([*argv, path]) for argv in (_TALLY, (*_PEER, "calamine"))]
        yield Row("workbook of 500,000 × 10, whole process", "calamine alone", *seconds, 1 / 1.5)


def measure_table() -> Iterator[Sequence[str]]:
    yield "input", "peak memory", "target"
    with tempfile.TemporaryDirectory() as directory:
        frame = build_rank_frame(5 * 10**6)
        frame.write_csv(csv_path := Path(directory, "ranks.csv"))
        frame.write_parquet(parquet_path := Path(directory, "ranks.parquet"))
        rankings = generate_rankings(380_000, 10).tolist()
        ballots = [{"ranking": list(map(format_name, ranking))} for ranking in rankings]
        (json_path := Path(directory, "problem.json")).write_text(json.dumps({"ballots": ballots}))
        for label, path in (
            ("CSV of 5 × 10^6 rows", csv_path),
            ("Parquet of 5 × 10^6 rows", parquet_path),
            (f"problem file of {json_path.stat().st_size / 1e6:.0f} MB", json_path),
        ):
            argv = [sys.executable, "-c", _TALLY_WITH_PEAK_MEMORY, str(path)]
            kilobytes = int(subprocess.run(argv, check=True, capture_output=True).stdout)
            yield label, f"{kilobytes * 1024 / 1e6:.0f} MB", "300 MB"
