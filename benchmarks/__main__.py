"""Print the tables of docs/performance.md: `python -m benchmarks [MODULE ...]`.

A module in this package is a benchmark if it defines any of these generators:

    measure_ratios()    yields a Row for each comparison with a peer
    measure_growth()    yields (job, seconds at one size, seconds at ten times that size)
    measure_table()     yields the rows of a table of its own, the header first
"""

import argparse
import compileall
import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any

from .peers import ROOT
from .timing import Row


def format_duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def format_ratio_row(row: Row) -> Sequence[str]:
    ratio = row.peer_seconds / row.our_seconds
    durations = map(format_duration, (row.our_seconds, row.peer_seconds))
    outcome = "met" if ratio >= row.target else "**missed**"
    return row.work, row.peer, *durations, f"{ratio:.2f}×", f"{row.target:.3g}×", outcome


def format_growth_row(row: tuple[str, float, float]) -> Sequence[str]:
    job, small, large = row
    return job, format_duration(small), format_duration(large), f"{large / small:.1f}×"


def print_markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for index, row in enumerate(rows):
        if index == 0:
            print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
        print(f"| {' | '.join(row)} |", flush=True)


def iter_results(modules: Sequence[ModuleType], function_name: str) -> Iterator[Any]:
    for module in modules:
        yield from getattr(module, function_name, tuple)()


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules([str(ROOT / "benchmarks")])]
    # Modules named peer_* are programs that run in a peer's environment.
    names = [name for name in names if not name.startswith(("_", "peer_"))]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="default: all")
    selected = parser.parse_args().modules or names
    if unknown := set(selected) - set(names):
        parser.error(f"unknown module {', '.join(sorted(unknown))}; choose from {', '.join(names)}")
    modules = [importlib.import_module(f"{__package__}.{name}") for name in selected]
    # An installed package has its bytecode, as the peers do; a checkout may not.
    for package in ("impl", "reference", "harness"):
        compileall.compile_dir(ROOT / package, quiet=1)

    print_markdown_table(
        ("work", "peer", "ours", "peer's", "ratio", "target", ""),
        map(format_ratio_row, iter_results(modules, "measure_ratios")),
    )
    print_markdown_table(
        ("job", "smaller", "ten times larger", "growth"),
        map(format_growth_row, iter_results(modules, "measure_growth")),
    )
    for module in modules:
        rows = iter_results([module], "measure_table")
        print_markdown_table(next(rows, ()), rows)


if __name__ == "__main__":
    main()
