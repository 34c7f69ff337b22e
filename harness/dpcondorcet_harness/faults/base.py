"""A correct sampler whose steps from the weights to the winner can each be overridden."""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import msgspec
from flint import fmpz

from dpcondorcet.toolkit import (
    MECHANISMS,
    BulkSampler,
    DrawParameters,
    mix_with_uniform,
    quantize_cdf,
)

from ..records.counterexamples import JsonObject
from ..records.problems import CondorcetProblem
from ..targets.condorcet import FEATURES
from .stages import Weights, WeightStages


class OrderedTable(NamedTuple):
    bits: int
    cells: list[int]
    word_order: Sequence[int]


class BaseSampler:
    name = "base"
    features: Sequence[str] = FEATURES
    mechanisms: Sequence[str] = tuple(MECHANISMS)
    problem: CondorcetProblem
    parameters: DrawParameters
    """Those of the current request."""
    _last: tuple[CondorcetProblem, OrderedTable] | None = None

    def compute_weights(self, problem: CondorcetProblem) -> Weights:
        return _compute_correct_weights(problem)

    def compute_bits(self, outcome_count: int) -> int:
        return self.parameters.compute_bits(outcome_count)

    def apply_floor(self, weights: list[fmpz]) -> list[fmpz]:
        return mix_with_uniform(weights, self.parameters.precision)

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        return quantize_cdf(weights, bits)

    def compute_table(self, problem: CondorcetProblem) -> OrderedTable:
        self.problem = problem
        self.parameters, weights, word_order = self.compute_weights(problem)
        if problem.epsilon is not None:
            weights = self.apply_floor(weights)
        bits = self.compute_bits(len(weights))
        return OrderedTable(bits, self.compute_cells(weights, bits), word_order)

    def get_table(self, problem: CondorcetProblem, op: str) -> OrderedTable:
        if self._last is None or self._last[0] != problem:
            self._last = problem, self.compute_table(problem)
        return self._last[1]

    def locate_word(self, boundaries: Sequence[int], word: int) -> int:
        return bisect_right(boundaries, word)

    def select_outcomes(self, table: OrderedTable, words: Sequence[int]) -> list[int]:
        boundaries = list(accumulate(table.cells[outcome] for outcome in table.word_order))
        return [table.word_order[self.locate_word(boundaries, word)] for word in words]

    def count_draws(self, table: OrderedTable, n: int) -> list[int]:
        return BulkSampler(table.bits, table.cells).count_draws(n, os.urandom)

    def law(self, problem: JsonObject) -> tuple[int, list[int]]:
        return self._parse_and_get_table(problem, "law")[:2]

    def draw(self, problem: JsonObject, words: Sequence[int]) -> list[int]:
        return self.select_outcomes(self._parse_and_get_table(problem, "draw"), words)

    def sample(self, problem: JsonObject, n: int) -> list[int]:
        return self.count_draws(self._parse_and_get_table(problem, "sample"), n)

    def _parse_and_get_table(self, document: JsonObject, op: str) -> OrderedTable:
        return self.get_table(msgspec.convert(document, CondorcetProblem), op)


class StagedSampler(WeightStages, BaseSampler):
    """For faults in the computation of the weights."""


class WordSampler(BaseSampler):
    """For faults in the random words: `sample` passes each word through the draw."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        size = bits // 8 + 1
        pool = os.urandom(n * size)
        starts = range(0, n * size, size)
        return [int.from_bytes(pool[i : i + size]) >> 8 * size - bits for i in starts]

    def count_draws(self, table: OrderedTable, n: int) -> list[int]:
        counts = Counter(self.select_outcomes(table, self.generate_words(table.bits, n)))
        return [counts[outcome] for outcome in range(len(table.cells))]


@lru_cache(maxsize=1 << 15)
def _compute_correct_weights(problem: CondorcetProblem) -> Weights:
    """Shared by all samplers whose fault, if any, is in a later step."""
    return WeightStages().compute_weights(problem)
