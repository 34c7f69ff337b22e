"""The reference's view of one selection problem, its neighbour relation and its axioms."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random

from msgspec.structs import replace

import dpcondorcet_reference as reference
from dpcondorcet.toolkit import format_exact
from dpcondorcet_reference import Bounds

from ...checks.interfaces import Dominance, Path, Promotion, Renaming
from ...records.problems import Number, Problem, SelectionProblem, parse_number

MOVE = "each score moved by at most the sensitivity"
_GUARD_BITS = 24


class SelectionOracle:
    def __init__(self, problem: SelectionProblem) -> None:
        self.problem = problem
        self._distributions: dict[int, list[Bounds]] = {}

    @cached_property
    def model(self) -> reference.SelectionProblem:
        return reference.parse_selection_problem(self.problem.to_json())

    @cached_property
    def scores(self) -> list[Fraction]:
        return list(map(parse_number, self.problem.scores))

    @cached_property
    def sensitivity(self) -> Fraction:
        return parse_number(self.problem.sensitivity)

    def validate_problem(self) -> None:
        _ = self.model

    def compute_distribution(self, bits: int | None = None) -> list[Bounds]:
        bits = bits or self.problem.precision + _GUARD_BITS
        if bits not in self._distributions:
            self._distributions[bits] = reference.compute_selection_distribution(self.model, bits)
        return self._distributions[bits]

    def get_outcome_name(self, outcome: int) -> str:
        return f"index {outcome}"

    def get_word_order(self) -> Sequence[int]:
        return range(self.problem.outcome_count)

    def get_features(self) -> set[str]:
        return set()

    def list_numbers(self) -> Sequence[Number]:
        return (*self.problem.scores, self.problem.epsilon, self.problem.sensitivity)

    def describe_move(self, neighbour: Problem) -> str | None:
        if (
            not isinstance(neighbour, SelectionProblem)
            or replace(neighbour, scores=self.problem.scores) != self.problem
            or len(neighbour.scores) != len(self.scores)
        ):
            return None
        pairs = zip(map(parse_number, neighbour.scores), self.scores, strict=True)
        return MOVE if all(abs(old - new) <= self.sensitivity for old, new in pairs) else None

    def build_path(self) -> Path:
        """Starts with all scores 0, and moves each by the sensitivity at each step."""

        def clip_scores(step: int) -> SelectionProblem:
            limit = step * self.sensitivity
            return self._replace_scores([max(-limit, min(score, limit)) for score in self.scores])

        return Path(math.ceil(max(map(abs, self.scores)) / self.sensitivity), clip_scores)

    def rotate_candidates(self) -> Renaming:
        *others, last = self.problem.scores
        return Renaming(
            replace(self.problem, scores=(last, *others)), [*range(1, len(self.scores)), 0]
        )

    def split_ballots(self, fraction: Fraction) -> None:
        return None

    def promote_candidate(self, rng: Random) -> Promotion:
        scores, index = list(self.scores), rng.randrange(len(self.scores))
        scores[index] += self.sensitivity
        return Promotion(self._replace_scores(scores), index, f"Raising the score of index {index}")

    def list_dominances(self) -> Sequence[Dominance]:
        ascending = sorted(range(len(self.scores)), key=self.scores.__getitem__)
        return [
            Dominance([better], [worse], f"Index {better} has at least the score of index {worse}")
            for worse, better in pairwise(ascending)
        ]

    def find_condorcet_winner(self) -> None:
        return None

    def _replace_scores(self, scores: Sequence[Fraction]) -> SelectionProblem:
        return replace(self.problem, scores=tuple(map(format_exact, scores)))


get_oracle = lru_cache(maxsize=1 << 15)(SelectionOracle)
