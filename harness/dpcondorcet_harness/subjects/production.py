"""This project's samplers as subjects, through their public functions."""

import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from importlib.metadata import version
from itertools import combinations, permutations
from typing import Any

import numpy as np

import dpcondorcet as dpc
from dpcondorcet.toolkit import (
    MECHANISMS,
    SELECTION_MECHANISMS,
    BulkSampler,
    Table,
    compute_selection_table,
    find_winner,
)

from ..records.counterexamples import JsonObject
from ..records.problems import parse_number

# A problem with this many ballots is counted through every kind of input that can hold it.
_BALLOT_COUNTS_FOR_ALL_INPUTS = range(256, 4100)
_MAX_REBUILT_BITS = 256
_PARAMETERS = ("beta", "epsilon", "mechanism", "precision", "seats", "ordered")


class _ProductionBase:
    name = "dpcondorcet"

    @cached_property
    def version(self) -> str:
        return version("dpcondorcet")

    def _draw_in_bulk(self, bits: int, cells: Sequence[int], words: Sequence[int]) -> list[int]:
        """Each word is fed to the code path of bulk draws as its random bytes."""
        sampler, byte_count = BulkSampler(bits, cells), bits // 8 + 8
        streams = (io.BytesIO((w << 8 * byte_count - bits).to_bytes(byte_count)) for w in words)
        return [int(sampler.sample(1, stream.read)[0]) for stream in streams]


class Production(_ProductionBase):
    features = ("ties", "epsilon", "maximin", "unranked", "max_weight", "seats")
    mechanisms = tuple(MECHANISMS)

    def __init__(self) -> None:
        self._last: tuple[JsonObject, dpc.Tally, dpc.Law] | None = None

    def law(self, problem: JsonObject) -> tuple[int, list[int]]:
        _, law = self._evaluate_problem(problem)
        if "seats" not in problem:
            return law.bits, law.cells
        return law.bits, list(map(law.get_cell, _list_outcomes(problem)))

    def draw(self, problem: JsonObject, words: Sequence[int]) -> list[int]:
        indices = {outcome: index for index, outcome in enumerate(_list_outcomes(problem))}
        tally, law = self._evaluate_problem(problem)
        winners = list(map(law.winner_for, words))
        # `dpc.draw` has a path of its own, which rebuilds the table for a word near a boundary.
        if words and "seats" not in problem and law.bits <= _MAX_REBUILT_BITS:
            winners[0] = find_winner(tally, law.parameters, words[0])
        return [indices[tuple(winner) if "seats" in problem else winner] for winner in winners]

    def sample(self, problem: JsonObject, n: int) -> list[int]:
        (_, law), outcomes = self._evaluate_problem(problem), _list_outcomes(problem)
        if n == 1:
            winner = tuple(law.draw()) if "seats" in problem else law.draw()
            return [int(outcome == winner) for outcome in outcomes]
        counts = law.counts(n)
        return [counts.get(outcome, 0) for outcome in outcomes]

    def bulk(self, problem: JsonObject, words: Sequence[int]) -> list[int]:
        return self._draw_in_bulk(*self.law(problem), words)

    def _evaluate_problem(self, problem: JsonObject) -> tuple[dpc.Tally, dpc.Law]:
        if self._last is None or self._last[0] != problem:
            parameters = {name: problem[name] for name in _PARAMETERS if name in problem}
            tally = _count_ballots(problem)
            self._last = problem, tally, dpc.law(tally, **parameters)
        return self._last[1:]


class ProductionSelection(_ProductionBase):
    """The table behind `dpc.select`."""

    target = "selection"
    features = ("pure_dp",)
    mechanisms = tuple(SELECTION_MECHANISMS)

    def law(self, problem: JsonObject) -> tuple[int, list[int]]:
        table = self._compute_table(problem)
        return table.bits, list(table.cells)

    def draw(self, problem: JsonObject, words: Sequence[int]) -> list[int]:
        return list(map(self._compute_table(problem).get_index, words))

    def sample(self, problem: JsonObject, n: int) -> list[int]:
        if n == 1:
            winner = dpc.select(**problem)
            return [int(index == winner) for index in range(len(problem["scores"]))]
        return self._compute_table(problem).count_draws(n)

    def bulk(self, problem: JsonObject, words: Sequence[int]) -> list[int]:
        return self._draw_in_bulk(*self.law(problem), words)

    def _compute_table(self, problem: JsonObject) -> Table:
        scores = list(map(_convert_to_native, map(parse_number, problem["scores"])))
        return compute_selection_table(**{**problem, "scores": scores})


PRODUCTION_SUBJECTS = {"condorcet": Production, "selection": ProductionSelection}


def _list_outcomes(problem: JsonObject) -> Sequence[Any]:
    names: list[str] = problem["candidates"]
    if "seats" not in problem:
        return names
    return list((permutations if problem.get("ordered") else combinations)(names, problem["seats"]))


def _count_ballots(problem: JsonObject) -> dpc.Tally:
    """Each kind of input has its own fast paths, so the problem chooses among them."""
    counters = list(_list_counters(problem))
    if len(problem["ballots"]) not in _BALLOT_COUNTS_FOR_ALL_INPUTS:
        return counters[zlib.crc32(ascii(problem).encode()) % len(counters)]()
    first, *others = (count() for count in counters)
    if any((other.margins, other.total) != (first.margins, first.total) for other in others):
        raise AssertionError("the same ballots give different margins in another kind of input")
    return first


def _list_counters(problem: JsonObject) -> Iterator[Callable[[], dpc.Tally]]:
    yield partial(dpc.tally, problem)
    ballots, names = problem["ballots"], problem["candidates"]
    fields = {field for ballot in ballots for field in ballot} - {"ranking"}
    if len(fields) != 1 or not all(len(ballot) == 2 for ballot in ballots):
        return
    field = fields.pop()
    options: JsonObject = {
        name: problem[name] for name in ("unranked", "max_weight") if name in problem
    }
    values = {text: _convert_to_native(parse_number(text)) for text in {b[field] for b in ballots}}
    amounts = [values[ballot[field]] for ballot in ballots]
    rankings = [ballot["ranking"] for ballot in ballots]

    def count_ballots(source: Any, amounts: Any) -> dpc.Tally:
        is_unit = field == "count" and set(values.values()) == {1}
        keywords = options if is_unit else {f"{field}s": amounts, **options}
        return dpc.tally(source, candidates=names, **keywords)

    yield partial(count_ballots, rankings, amounts)
    if (half := len(ballots) // 2) > 0:
        parts = (slice(half), slice(half, None))
        yield lambda: dpc.Tally.__add__(
            *(count_ballots(rankings[part], amounts[part]) for part in parts)
        )
    # Beside names that are numbers, an integer is read as a name and not as an index.
    has_numeric_name = any(name.strip().lstrip("+-").isdigit() for name in names)
    if not has_numeric_name and all(len(ranking) == len(names) for ranking in rankings):
        indices = {name: index for index, name in enumerate(names)}
        types = set(map(type, amounts))
        is_native = types == {float} or (types == {int} and max(amounts) < 2**63)
        yield lambda: count_ballots(
            np.array([[indices[name] for name in ranking] for ranking in rankings]),
            np.array(amounts) if is_native else amounts,
        )


def _convert_to_native(value: Fraction) -> Fraction | int | float:
    """An int, or a float whose binary value and shortest decimal both equal `value`."""
    if value.denominator == 1:
        return value.numerator
    is_short = max(abs(value.numerator), value.denominator) < 2**53
    return (
        float(value)
        if is_short and Fraction(repr(float(value))) == value == float(value)
        else value
    )
