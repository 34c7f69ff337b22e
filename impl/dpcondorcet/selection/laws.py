"""The exact distribution of a draw: a table, and the outcomes that its entries stand for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..election.names import Candidate
from ..sampling.grouped import GroupedTable
from ..sampling.randomness import Seed, create_byte_source, generate_word, read_bits
from ..sampling.table import Table, parse_draw_count
from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.limits import MAX_BULK_OUTCOMES
from ..support.progress import track_progress
from ..support.rationals import format_exact, make_fraction
from .outcomes import Outcome, OutcomeSpace
from .parameters import DrawParameters

LIKELIEST_OUTCOME_COUNT = 10


class ScoreGroup(NamedTuple):
    """The `size` outcomes that have one score, and the `cell` words that they share."""

    score: Fraction
    size: int
    cell: int


class Law:
    """How many of the 2^bits words select each outcome. Confidential; each draw spends ε again.

    An outcome is a candidate, or a list of candidates if `seats` was given.
    """

    def __init__(
        self, candidates: Sequence[Candidate], parameters: DrawParameters, table: Table
    ) -> None:
        self._candidates = candidates
        self.parameters = parameters
        self.table = table

    def __repr__(self) -> str:
        return f"<Law: {self.parameters}, {self.bits} bits; confidential>"

    @property
    def bits(self) -> int:
        return self.table.bits

    @property
    def candidates(self) -> list[Candidate]:
        return list(self._candidates)

    @property
    def cells(self) -> list[int]:
        """The number of words that elect each candidate."""
        return list(self.table.cells)

    @property
    def probabilities(self) -> list[float]:
        """`cells` as floats, for display. A probability below 10^-323 becomes 0."""
        word_count = 1 << self.bits
        return [cell / word_count for cell in self.cells]

    @property
    def seat_probabilities(self) -> list[float]:
        """Each candidate's probability of a seat, for display."""
        return self.probabilities

    def get_cell(self, outcome: Any) -> int:
        """The number of words that select `outcome`."""
        return self.table.get_word_range(self._parse_outcome(outcome)[0])[1]

    def winner_for(self, word: int) -> Any:
        """The outcome that a word of `bits` bits selects."""
        winner = self._candidates[self.table.get_index(word)]
        return winner if self.parameters.seats is None else [winner]

    def draw(self, seed: Seed = None) -> Any:
        """One outcome, from exactly `bits` bits of the system's randomness unless seeded."""
        return self.winner_for(generate_word(self.bits, seed))

    def sample(self, n: int, seed: Seed = None) -> NDArray[np.int16]:
        """n outcomes as indices into `candidates`; with `seats`, one row for each outcome."""
        indices = self.table.sample_indices(n, seed)
        return indices if self.parameters.seats is None else indices[:, None]

    def counts(self, n: int, seed: Seed = None) -> dict[Any, int]:
        """How many of n draws select each candidate; with `seats`, each drawn tuple of them."""
        counts = zip(self._candidates, self.table.count_draws(n, seed), strict=True)
        if self.parameters.seats is None:
            return dict(counts)
        return {(candidate,): count for candidate, count in counts if count}

    def to_json(self) -> dict[str, Any]:
        return {
            "candidates": self.candidates,
            **self.parameters.to_json(),
            "bits": self.bits,
            **self._describe_table(),
        }

    def _describe_table(self) -> dict[str, Any]:
        return {"cells": list(map(hex, self.cells)), "probabilities": self.probabilities}

    @cached_property
    def _index_by_candidate(self) -> dict[Candidate, int]:
        return {candidate: index for index, candidate in enumerate(self._candidates)}

    def _parse_outcome(self, outcome: Any) -> list[int]:
        seats = self.parameters.seats or 1
        is_list = isinstance(outcome, Iterable) and not isinstance(outcome, str | bytes)
        if self.parameters.ordered and isinstance(outcome, set | frozenset):
            raise InputError("an ordered outcome must be a list, best first; got a set")
        indices = []
        for name in outcome if is_list else [outcome]:
            if not isinstance(name, str | int | np.integer) or name not in self._index_by_candidate:
                raise InputError(f"the outcome names {quote_text(name)}, which is not a candidate")
            indices.append(self._index_by_candidate[name])
        if not len(indices) == len(set(indices)) == seats:
            raise InputError(
                f"the outcome must name {seats} distinct candidates; got {len(indices)} names, "
                f"{len(set(indices))} of them distinct"
            )
        return indices


class CommitteeLaw(Law):
    """A Law for two or more seats. Its table has one entry for each distinct score."""

    table: GroupedTable

    def __init__(
        self,
        candidates: Sequence[Candidate],
        parameters: DrawParameters,
        table: GroupedTable,
        space: OutcomeSpace,
        score_denominator: int,
    ) -> None:
        super().__init__(candidates, parameters, table)
        self.space = space
        self._score_denominator = score_denominator

    @property
    def cells(self) -> list[int]:
        raise AttributeError(
            "a Law for several seats has no cells or probabilities for single candidates; use "
            "get_cell(outcome), groups or seat_probabilities"
        )

    @property
    def outcome_count(self) -> int:
        return self.space.cumulative_sizes[-1]

    @property
    def groups(self) -> list[ScoreGroup]:
        """The table, by descending score."""
        scores = (make_fraction(score, self._score_denominator) for score in self.space.scores)
        return list(map(ScoreGroup, scores, self.space.sizes, self.table.cells))

    @property
    def seat_probabilities(self) -> list[float]:
        # A distribution that is constant on each group is a mixture of the uniform distributions
        # on the unions of the first groups.
        cells, space = self.table.cells, self.space
        next_groups = zip([*cells[1:], 0], [*space.sizes[1:], 1], strict=True)
        mixture_weights = [
            (cell * next_size - next_cell * size) * total / (size * next_size << self.bits)
            for cell, size, total, (next_cell, next_size) in zip(
                cells, space.sizes, space.cumulative_sizes, next_groups, strict=True
            )
        ]
        probabilities = space.compute_seat_probabilities(mixture_weights)
        return [min(max(probability, 0.0), 1.0) for probability in probabilities]

    def get_likeliest(
        self, count: int = LIKELIEST_OUTCOME_COUNT
    ) -> list[tuple[list[Candidate], int]]:
        """The `count` outcomes with the highest scores, each with its number of words."""
        return [
            (
                self._get_names(self.space.get_outcome(*position)),
                self.table.get_outcome_cell(*position),
            )
            for position in islice(self._iter_positions(), count)
        ]

    def get_cell(self, outcome: Any) -> int:
        return self.table.get_outcome_cell(*self.space.locate_outcome(self._parse_outcome(outcome)))

    def winner_for(self, word: int) -> list[Candidate]:
        return self._get_names(self.space.get_outcome(*self.table.locate_word(word)))

    def sample(self, n: int, seed: Seed = None) -> NDArray[np.int16]:
        if self.outcome_count > MAX_BULK_OUTCOMES:
            positions, indices = self._draw_positions(n, seed), None
        else:
            indices = self._outcome_table.sample_indices(n, seed)
            is_drawn = np.bincount(indices, minlength=self.outcome_count) > 0
            positions = list(compress(self._iter_positions(), is_drawn))
            indices = (is_drawn.cumsum(dtype=np.int32) - 1)[indices]
        outcome_by_position = self._decode_positions(positions)
        rows = np.array([outcome_by_position[position] for position in positions], dtype=np.int16)
        rows = rows.reshape(len(positions), self.parameters.seats or 1)
        return rows if indices is None else rows[indices]

    def counts(self, n: int, seed: Seed = None) -> dict[Any, int]:
        if self.outcome_count > MAX_BULK_OUTCOMES:
            counts = dict(Counter(self._draw_positions(n, seed)))
        else:
            all_counts = zip(
                self._iter_positions(), self._outcome_table.count_draws(n, seed), strict=True
            )
            counts = {position: count for position, count in all_counts if count}
        outcomes = self._decode_positions(counts)
        # The table's order would reveal how the outcomes' scores compare.
        positions = sorted(counts, key=outcomes.__getitem__)
        return {tuple(self._get_names(outcomes[p])): counts[p] for p in positions}

    def _describe_table(self) -> dict[str, Any]:
        return {
            "outcome_count": hex(self.outcome_count),
            "groups": [
                {"score": format_exact(score), "size": hex(size), "cell": hex(cell)}
                for score, size, cell in self.groups
            ],
            "seat_probabilities": self.seat_probabilities,
            "likeliest": [
                {"winners": winners, "probability": cell / (1 << self.bits)}
                for winners, cell in self.get_likeliest()
            ],
        }

    @cached_property
    def _outcome_table(self) -> Table:
        return self.table.expand_groups()

    def _iter_positions(self) -> Iterator[tuple[int, int]]:
        sizes = self.space.sizes
        return ((group, offset) for group, size in enumerate(sizes) for offset in range(size))

    def _draw_positions(self, n: int, seed: Seed) -> list[tuple[int, int]]:
        draw_count, source = parse_draw_count(n), create_byte_source(seed)
        if draw_count > MAX_BULK_OUTCOMES:
            raise InputError(
                f"the number of draws is {draw_count:,}; with more than {MAX_BULK_OUTCOMES:,} "
                f"possible outcomes, the limit is {MAX_BULK_OUTCOMES:,}"
            )
        draws = track_progress(range(draw_count), "Drawing")
        return [self.table.locate_word(read_bits(source, self.bits)) for _ in draws]

    def _decode_positions(self, positions: Iterable[tuple[int, int]]) -> dict[Any, Outcome]:
        distinct = track_progress(list(set(positions)), "Listing outcomes")
        return {position: self.space.get_outcome(*position) for position in distinct}

    def _get_names(self, outcome: Outcome) -> list[Candidate]:
        return [self._candidates[index] for index in outcome]
