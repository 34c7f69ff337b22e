"""From a Tally to one outcome, against OpenDP; and each mechanism's error on real elections."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

import dpcondorcet as dpc
from dpcondorcet.toolkit import MECHANISMS, SELECTION_MECHANISMS

from .peers import ROOT, get_peer_python
from .tables import generate_tally
from .timing import Row, time_function

_PEER_PROGRAM = Path(__file__).with_name("peer_selection.py")
_EXPECTED_MARGINS = ROOT.parent / "shared" / "ballots" / "expected.json"
# The other files there are duplicates of these, or fixtures written to test a parser.
_REAL_ELECTIONS = (
    "abif/burlington-2009.abif",
    "blt/aberdeenshire-2022-ward6.blt",
    "blt/eilean-siar-2017-ward7.blt",
    "blt/gpus-2005-withdrawn.blt",
    "blt/tideman-a77.hil",
    "candidate-columns/alaska-2022-counts.csv",
    "candidate-columns/kubernetes-2018-no-opinion.csv",
    "candidate-columns/kubernetes-2025-board.csv",
    "candidate-columns/nix-2024-higher-is-better.csv",
    "cvotes/eurovision-jury-explicit.cvotes",
    "cvotes/tideman-a03.cvotes",
    "debian/leader-2007.txt",
    "debian/leader-2020.txt",
    "preflib-legacy/berkeley-2010.toi",
    "preflib-legacy/debian-2002.soi",
    "preflib/agh-courses.soc",
    "preflib/dublin-west-2002.soi",
    "preflib/skate-euros.toc",
    "rank-columns/minneapolis-2013-ward5.csv",
    "scottish-csv/renfrewshire-2022-ward2.csv",
)
_ROUND_COUNT = 10


def generate_spatial_tally(m: int, voter_count: int) -> dpc.Tally:
    """Voters rank candidates by distance in a plane, which gives a structure like real votes'."""
    rng = np.random.default_rng([m, voter_count])
    voters, candidates = rng.normal(size=(voter_count, 1, 2)), rng.normal(size=(m, 2))
    return dpc.tally(((voters - candidates) ** 2).sum(axis=2).argsort(axis=1), candidates=range(m))


def measure_ratios() -> Iterator[Row]:
    for m, seats, target in ((5, 1, 2), (20, 1, 2), (950, 1, 1), (26, 6, 2), (1000, 100, 1)):
        for model, generate in (("uniform", generate_tally), ("spatial", generate_spatial_tally)):
            work = "one winner" if seats == 1 else f"{seats} seats"
            peer = "OpenDP " + ("noisy max" if seats == 1 else "noisy top-k")
            times = _time_both(generate(m, 700), seats)
            yield Row(f"{work}, m = {m:,}, 700 {model} voters", peer, *times, target)
    tally = generate_spatial_tally(950, 700)
    for epsilon in (0.3, 0.03):
        work = f"one winner, m = 950, 700 spatial voters, ε = {epsilon}"
        yield Row(work, "OpenDP noisy max", *_time_both(tally, 1, epsilon), 1)


def _time_both(tally: dpc.Tally, seats: int, epsilon: float = 1) -> tuple[float, float]:
    """Alternate the two sides, so that a change in the machine's speed affects both."""
    draw = partial(dpc.draw, tally, epsilon=epsilon, seats=seats if seats > 1 else None)
    our_times, peer_times = [], []
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "margins.npy")
        np.save(path, tally.scaled_margins)
        python = get_peer_python("opendp", "opendp", "numpy")
        argv = [python, _PEER_PROGRAM, path, str(seats), str(epsilon)]
        with subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as peer:
            for _ in range(_ROUND_COUNT):
                print(file=peer.stdin, flush=True)
                seconds, winners = json.loads(peer.stdout.readline())
                assert len(set(winners)) == seats
                peer_times.append(seconds)
                our_times.append(time_function(draw, 0.05))
    return min(our_times), min(peer_times)


def measure_growth() -> Iterator[tuple[str, float, float]]:
    tallies = generate_spatial_tally(630, 700), generate_spatial_tally(2000, 700)
    for ordered in (False, True):
        draw = partial(dpc.draw, epsilon=1, seats=50, ordered=ordered)
        times = (time_function(partial(draw, tally), 0.3) for tally in tallies)
        yield f"`draw(seats=50, ordered={ordered})`, m = 630 → 2,000", *times
    rng = np.random.default_rng(0)
    for mechanism in SELECTION_MECHANISMS:
        select = partial(dpc.select, epsilon=1, sensitivity=1, mechanism=mechanism)
        for kind, generate in (("integers", partial(rng.poisson, 300)), ("floats", rng.random)):
            times = (time_function(partial(select, generate(n)), 0.3) for n in (1000, 10_000))
            yield f"`select`, {mechanism}, 1,000 → 10,000 {kind}", *times


def measure_table() -> Iterator[Sequence[str]]:
    """The probability of missing the Condorcet winner at ε = 1, from the exact tables."""
    if not _EXPECTED_MARGINS.exists():
        return
    tallies = list(_load_real_elections())
    yield f"mechanism, on {len(tallies)} real elections", "mean error", "elections with error ≤ 5%"
    for mechanism in MECHANISMS:
        errors = []
        for tally in tallies:
            law = dpc.law(tally, epsilon=1, mechanism=mechanism)
            errors.append(1 - law.get_cell(tally.condorcet_winner) / 2**law.bits)
        yield mechanism, f"{mean(errors):.1%}", f"{mean(error <= 0.05 for error in errors):.0%}"


def _load_real_elections() -> Iterator[dpc.Tally]:
    entries = json.loads(_EXPECTED_MARGINS.read_text())
    for name in _REAL_ELECTIONS:
        margins, total = entries[name]["margins"], entries[name]["total"]
        tally = dpc.Tally(range(len(margins)), margins, total)
        if tally.condorcet_winner is not None:
            yield tally
