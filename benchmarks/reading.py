"""From ballots to margins: beside the peers, and on inputs of two sizes."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import dpcondorcet as dpc

from .elections import WRITERS, generate_rankings, write_election
from .peer_reading import compute_preflibtools_margins
from .peers import get_peer_python
from .timing import Row, get_cpu_time, time_function, time_process

T = TypeVar("T")

_TALLY = (sys.executable, "-m", "dpcondorcet", "tally", "--json")
_PEER = str(Path(__file__).with_name("peer_reading.py"))


def measure_ratios() -> Iterator[Row]:
    for power in 4, 5, 6:
        array = generate_rankings(10**power, 10)
        lists = array.tolist()
        # The peer is quicker on lists than on an array, so both rows set it the lists.
        seconds, margins = _time_with_result(partial(_count_with_preflibtools, lists))
        for label, source, target in ("lists", lists, 20), ("integer array", array, 200):
            check_equal(dpc.tally(source).margins, margins)
            ours = time_function(partial(dpc.tally, source))
            yield Row(f"{label} → margins, 10^{power} × 10", "preflibtools", ours, seconds, target)

    with tempfile.TemporaryDirectory() as directory:
        lists = generate_rankings(1000, 300).tolist()
        path = Path(directory, "rankings.json")
        path.write_text(json.dumps(lists))
        answer = run_for_json(
            get_peer_python("pref_voting"), _PEER, "count_pref_voting_lists", path
        )
        check_equal(dpc.tally(lists).margins, answer["margins"])
        ours = time_function(partial(dpc.tally, lists))
        yield Row("1,000 rankings of 300 candidates", "pref_voting", ours, answer["seconds"], 100)

        path = write_election(directory, "preflib.soc", 10**5)
        work = "PrefLib file of 10^5 voters, whole process"
        yield _compare_processes(
            work, path, "preflibtools", sys.executable, "count_preflibtools_file", 4
        )
        path = write_election(directory, "ranks.csv", 10**5)
        work = "CSV of 10^5 rows with an id column, whole process"
        yield _compare_processes(
            work, path, "pref_voting", get_peer_python("pref_voting"), "count_pref_voting_csv", 40
        )
        yield _compare_processes(
            work, path, "VoteKit", get_peer_python("votekit"), "count_votekit_csv", 40
        )


def _count_with_preflibtools(rankings: list[list[int]]) -> Any:
    from preflibtools.instances import OrdinalInstance

    instance = OrdinalInstance()
    # The quickest of its ways in: `append_order_list` copies each new order deeply.
    instance.append_order_array(rankings)
    return compute_preflibtools_margins(instance)


def _compare_processes(
    work: str, path: Path, peer: str, python: str, job: str, target: float
) -> Row:
    seconds, answer = _time_with_result(partial(run_for_json, python, _PEER, job, path))
    margins = [list(map(int, row)) for row in run_for_json(*_TALLY, path)["margins"]]
    check_equal(margins, answer["margins"])
    return Row(work, peer, time_process([*_TALLY, path]), seconds, target)


def _time_with_result(work: Callable[[], T]) -> tuple[float, T]:
    """The best time and the answer. Slow work runs only once."""
    start = get_cpu_time()
    answer = work()
    seconds = get_cpu_time() - start
    return (min(seconds, time_function(work, 3)) if seconds < 5 else seconds), answer


def run_for_json(*argv: object) -> Any:
    process = subprocess.run(list(map(str, argv)), check=True, capture_output=True, text=True)
    return json.loads(process.stdout.splitlines()[-1])


def check_equal(ours: object, theirs: object) -> None:
    if ours != theirs:
        raise AssertionError("the peer's margins differ from ours")


def measure_growth() -> Iterator[tuple[str, float, float]]:
    """The seconds for a small input, and for one ten times as large."""
    with tempfile.TemporaryDirectory() as directory:
        for file in (*WRITERS, "ranks.xlsx", "ranks.parquet"):
            n = 3_000 if file.endswith(".xlsx") else 30_000
            small, large = (
                time_process([*_TALLY, write_election(directory, file, k)]) for k in (n, 10 * n)
            )
            yield f"tally {file}, {n:,} ballots", small, large
        wide = (write_election(directory, "ranks.csv", 1_500, m) for m in (630, 2_000))
        small, large = (time_process([*_TALLY, path]) for path in wide)
        yield "tally ranks.csv, 1,500 ballots, m = 630 → 2,000", small, large
