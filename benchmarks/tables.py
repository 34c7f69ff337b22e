"""From margins to the table, against the definition written directly in Arb and in mpmath."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import mpmath
import numpy as np
from flint import arb, ctx

import dpcondorcet as dpc
from dpcondorcet.toolkit import MECHANISMS

from .peers import DPCONDORCET, RELEASED_COMMIT, get_released_command
from .timing import Row, time_function, time_process

VOTER_COUNT, BETA = 10_000, 100
# The peers use the least precision that gives the answer, so that they are as fast as possible.
_PEER_GUARD_BITS = 32


def generate_tally(m: int, voter_count: int = VOTER_COUNT) -> dpc.Tally:
    rankings = np.random.default_rng(m).permuted(np.tile(np.arange(m), (voter_count, 1)), axis=1)
    return dpc.tally(rankings, candidates=range(m))


def write_problem(directory: str, m: int) -> Path:
    """A problem file with 50 distinct rankings and about 500 voters."""
    rng, names = np.random.default_rng(m), [f"c{index}" for index in range(m)]
    ballots = [
        {"ranking": rng.permutation(names).tolist(), "count": int(rng.integers(1, 20))}
        for _ in range(50)
    ]
    path = Path(directory, f"{m}.json")
    path.write_text(json.dumps({"candidates": names, "ballots": ballots}))
    return path


def compute_cells(tally: dpc.Tally, **arguments) -> list[int]:
    return dpc.law(tally, **arguments).cells


def compute_in_arb(margins: list[list[int]], precision: int) -> list:
    with ctx.workprec(precision + _PEER_GUARD_BITS):
        return _evaluate_definition(margins, arb(-BETA) / (2 * VOTER_COUNT), arb.exp)


def compute_in_mpmath(margins: list[list[int]], precision: int) -> list:
    with mpmath.workprec(precision + _PEER_GUARD_BITS):
        return _evaluate_definition(margins, mpmath.mpf(-BETA) / (2 * VOTER_COUNT), mpmath.exp)


def _evaluate_definition(margins, rate, exp):
    weights = []
    for a, row in enumerate(margins):
        weight = 1
        for b, margin in enumerate(row):
            if a != b:
                weight /= 1 + exp(rate * margin)
        weights.append(weight)
    total = sum(weights)
    return [weight / total for weight in weights]


def _convert_to_fraction(value: arb | mpmath.mpf) -> Fraction:
    mantissa, exponent = value.mid().man_exp() if isinstance(value, arb) else value.man_exp
    return int(mantissa) * Fraction(2) ** int(exponent)


def measure_ratios() -> Iterator[Row]:
    for m, r, compute_peer, target in (
        (5, 64, compute_in_mpmath, 2),
        (20, 128, compute_in_arb, 2),
        (100, 128, compute_in_arb, 8),
        (1000, 128, compute_in_arb, 30),
        (100, 16_384, compute_in_arb, 20),
    ):
        tally = generate_tally(m)
        # Nothing is cached between calls.
        ours = partial(compute_cells, tally, beta=BETA, precision=r)
        theirs = partial(compute_peer, tally.margins, r)
        cells = ours()
        word_count = sum(cells)
        pairs = zip(cells, map(_convert_to_fraction, theirs()), strict=True)
        assert sum(abs(cell - p * word_count) for cell, p in pairs) <= word_count >> r
        peer = "the definition in " + ("Arb" if compute_peer is compute_in_arb else "mpmath")
        work = f"`exp` table, m = {m:,}, r = {r:,}"
        yield Row(work, peer, time_function(ours), time_function(theirs), target)
    yield from _measure_limits()


def _measure_limits() -> Iterator[Row]:
    """The released version has one default mechanism, `exp`, which is the peer of both rows."""
    with tempfile.TemporaryDirectory() as directory:
        path = write_problem(directory, 2000)
        for flags in ("--epsilon 1 -r 100000", "--epsilon 1e-30000"):
            arguments = ["law", path, "--json", *flags.split()]
            peer_seconds, expected = _run_once([*get_released_command(), *arguments])
            for mechanism in ("exp", "permute-and-flip"):
                seconds, output = _run_once([*DPCONDORCET, *arguments, "--mechanism", mechanism])
                assert mechanism != "exp" or output == expected
                work = f"`law {flags}`, m = 2,000, {mechanism}"
                yield Row(work, f"{RELEASED_COMMIT}, exp", seconds, peer_seconds, 4)


def _run_once(argv: list) -> tuple[float, bytes]:
    outputs = []

    def run_process() -> None:
        outputs.append(subprocess.run(argv, check=True, capture_output=True).stdout)

    return time_function(run_process, budget_seconds=0), outputs[0]


def measure_growth() -> Iterator[tuple[str, float, float]]:
    tallies = generate_tally(630, 1001), generate_tally(2000, 1001)
    compute_private = partial(compute_cells, epsilon=1)
    for name in MECHANISMS:
        times = (time_function(partial(compute_private, t, mechanism=name), 0.3) for t in tallies)
        yield f"`law(epsilon=1)`, {name}, m = 630 → 2,000", *times
    tally = generate_tally(20)
    times = (time_function(partial(compute_private, tally, precision=r)) for r in (10**4, 10**5))
    yield "`law(epsilon=1)`, m = 20, r = 10^4 → 10^5", *times

    with tempfile.TemporaryDirectory() as directory:
        paths = write_problem(directory, 95), write_problem(directory, 300)
        for flags in ("--epsilon 1", "--epsilon 1 --seats 20", "--epsilon 1 --seats 20 --ordered"):
            times = (time_process([*DPCONDORCET, "law", path, *flags.split()]) for path in paths)
            yield f"`law {flags}`, m = 95 → 300", *times
