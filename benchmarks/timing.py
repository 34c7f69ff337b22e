"""How every benchmark is timed: CPU time, the least of several runs."""

import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    peer: str
    our_seconds: float
    peer_seconds: float
    target: float
    """The least peer_seconds / our_seconds that meets the target."""


def get_cpu_time() -> float:
    """The CPU seconds of this process and of its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_function(function: Callable[[], object], budget_seconds: float = 0.7) -> float:
    """The least CPU time among the runs that fit in `budget_seconds`; at least one run."""
    durations: list[float] = []
    deadline = time.perf_counter() + budget_seconds
    while not durations or time.perf_counter() < deadline:
        start = get_cpu_time()
        function()
        durations.append(get_cpu_time() - start)
    return min(durations)


def time_process(argv: Sequence[object], budget_seconds: float = 0.7) -> float:
    """`time_function` of a whole process, which must succeed."""
    arguments = list(map(str, argv))
    return time_function(
        lambda: subprocess.run(arguments, check=True, capture_output=True), budget_seconds
    )
