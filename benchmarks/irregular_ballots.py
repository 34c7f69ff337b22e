"""Ties, truncation, weights and many files, each beside its regular counterpart."""

import random
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import dpcondorcet as dpc

from .elections import format_name, generate_rankings
from .peers import DPCONDORCET
from .timing import Row, time_function, time_process


def add_tie(ranking: list[Any], rng: random.Random) -> list[Any]:
    index = rng.randrange(len(ranking) - 1)
    return [*ranking[:index], ranking[index : index + 2], *ranking[index + 2 :]]


def sum_in_floats(rankings: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    ranks = np.ascontiguousarray(rankings.argsort(axis=1).T)
    wins = np.array([(row < ranks) @ weights for row in ranks])
    return wins - wins.T


def measure_ratios() -> Iterator[Row]:
    rng, array = random.Random(1), generate_rankings(10**6, 10)
    lists = np.array(list(map(format_name, range(10))), object)[array].tolist()
    strict_seconds = time_function(partial(dpc.tally, lists), 2)
    for label, slowdown, convert in (
        ("one in 1,000 with a tie", 2, lambda r: add_tie(r, rng) if rng.random() < 1e-3 else r),
        ("all with a tie", 4, lambda r: add_tie(r, rng)),
        ("all truncated", 4, lambda r: r[: rng.randrange(1, 10)]),
    ):
        seconds = time_function(partial(dpc.tally, list(map(convert, lists))), 2)
        yield Row(
            f"10^6 lists of 10 names, {label}", "no ties", seconds, strict_seconds, 1 / slowdown
        )

    weights = np.random.default_rng(1).uniform(0.2, 5, len(array))
    count_exactly = partial(dpc.tally, array, weights=weights)
    if not np.allclose(np.array(count_exactly().margins, float), sum_in_floats(array, weights)):
        raise AssertionError("the float margins differ from ours")
    seconds = map(time_function, (count_exactly, partial(sum_in_floats, array, weights)))
    yield Row("10^6 × 10 array with float weights", "the same sum in floats", *seconds, 1 / 4)

    small, large = (time_function(_prepare_denominators(n), 2) for n in (4_000, 40_000))
    yield Row("40,000 weights with distinct 30-bit denominators", "4,000", large, small, 1 / 13)

    with tempfile.TemporaryDirectory() as directory:
        names = list(map(format_name, range(2000)))
        paths = [Path(directory, f"{number}.txt") for number in range(1001)]
        texts = [
            "".join(" > ".join(rng.sample(names, 5)) + "\n" for _ in range(10)) for _ in paths[1:]
        ]
        for path, text in zip(paths, ["".join(texts), *texts], strict=True):
            path.write_text(text)
        argv = (*DPCONDORCET, "law", "--epsilon", "1", "--candidates", ",".join(names))
        seconds = (time_process([*argv, *files], 2) for files in (paths[1:], paths[:1]))
        yield Row("1,000 small files, m = 2,000", "their concatenation", *seconds, 1 / 3)


def _prepare_denominators(weight_count: int) -> partial[dpc.Tally]:
    rng = random.Random(weight_count)
    weights = [Fraction(1, rng.randrange(2**29, 2**30)) for _ in range(weight_count)]
    return partial(dpc.tally, generate_rankings(weight_count, 10), weights=weights)
