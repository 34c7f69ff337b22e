"""The Tally: the exact margins of an election, with their provenance."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.rationals import Number, format_exact, make_fraction, parse_positive
from .candidates import CandidateMerger, validate_candidates
from .defaults import ParameterDefaults, merge_defaults
from .margin_input import parse_margins
from .margins import MarginMatrix
from .names import Candidate
from .provenance import Provenance, merge_provenance
from .summary import ReadSummary

# int64 while the total is below INT64_TOTAL, and Python integers otherwise.
IntegerMatrix: TypeAlias = NDArray[Any]


class Tally:
    """The exact pairwise margins of an election. Confidential.

    `margins[a][b]` is the weight that ranks a over b minus the weight that ranks b over a, and
    `total` is the weight of all ballots. Integer margins are assumed to count voters of weight 1.
    A data frame of margins is matched to `candidates` by its labels.
    """

    def __init__(
        self,
        candidates: Iterable[Candidate],
        margins: Sequence[Sequence[Any]] | NDArray[Any],
        total: Number,
    ) -> None:
        names = validate_candidates(candidates)
        matrix = parse_margins(names, margins, parse_positive(total, "the total"))
        provenance = Provenance(largest_weight=None if matrix.denominator == 1 else Fraction(0))
        self._set_fields(names, matrix, provenance, ParameterDefaults(), ReadSummary())
        # Only ballots determine the margins against a candidate who is not on the list.
        self._is_from_ballots = False

    @classmethod
    def from_matrix(
        cls,
        candidates: Sequence[Candidate],
        matrix: MarginMatrix,
        provenance: Provenance,
        defaults: ParameterDefaults,
        summary: ReadSummary,
    ) -> "Tally":
        """Wrap margins that this package counted, without validating them."""
        tally = cls.__new__(cls)
        matrix = matrix.convert_to_python_integers()
        tally._set_fields(candidates, matrix, provenance, defaults, summary)
        tally._is_from_ballots = True
        return tally

    def _set_fields(
        self,
        candidates: Sequence[Candidate],
        matrix: MarginMatrix,
        provenance: Provenance,
        defaults: ParameterDefaults,
        summary: ReadSummary,
    ) -> None:
        self._candidates = tuple(candidates)
        self._matrix = matrix
        self.scaled_margins: IntegerMatrix = matrix.entries[1:, 1:].copy()
        self.scaled_margins.setflags(write=False)
        self.scaled_total = matrix.total
        self.denominator = matrix.denominator
        self.provenance = provenance
        self.defaults = defaults
        self.summary = summary

    @property
    def candidates(self) -> list[Candidate]:
        return list(self._candidates)

    @property
    def margins(self) -> list[list[int | Fraction]]:
        rows: list[list[Any]] = self.scaled_margins.tolist()
        if self.denominator != 1:
            for index, row in enumerate(rows):
                row[:index] = [-earlier_row[index] for earlier_row in rows[:index]]
                row[index:] = map(self.convert_to_votes, row[index:])
        return rows

    @property
    def total(self) -> int | Fraction:
        return self.convert_to_votes(self.scaled_total)

    def convert_to_votes(self, units: int) -> int | Fraction:
        """Return the value of an entry of `scaled_margins`."""
        value = make_fraction(int(units), self.denominator)
        return value.numerator if value.denominator == 1 else value

    @property
    def condorcet_winner(self) -> Candidate | None:
        """The candidate who beats every other, if there is one."""
        win_counts = (self.scaled_margins > 0).sum(axis=1)
        index = int(win_counts.argmax())
        return self._candidates[index] if win_counts[index] == len(win_counts) - 1 else None

    def to_json(self) -> dict[str, Any]:
        is_small = self.denominator == 1 and self.scaled_total < 2**63
        format_margin: Any = str if is_small else format_exact
        return {
            "candidates": self.candidates,
            "total": format_exact(self.total),
            "margins": [list(map(format_margin, row)) for row in self.margins],
            "condorcet_winner": self.condorcet_winner,
        }

    def __add__(self, other: "Tally") -> "Tally":
        if not isinstance(other, Tally):
            return NotImplemented
        # A declared list is merged first, so that its spellings decide which names are equal.
        parts = sorted((self, other), key=lambda part: not part.provenance.is_declared)
        merger = CandidateMerger()
        index_lists = [merger.add_list(p._candidates, p.provenance.is_declared) for p in parts]
        names, order = merger.get_candidates()
        matrices = []
        for part, indices in zip(parts, index_lists, strict=True):
            row_by_index = {index: row for row, index in enumerate(indices, 1)}
            rows = [row_by_index.get(index, 0) for index in order]
            if 0 in rows and not part._is_from_ballots:
                name = quote_text(names[rows.index(0)])
                raise InputError(
                    f"margins counted elsewhere have no entry for {name}; add tallies that have "
                    "the same candidates"
                )
            matrices.append(part._matrix.select_rows(rows))
        result = Tally.from_matrix(
            names,
            matrices[0].add_matrix(matrices[1]),
            merge_provenance([self.provenance, other.provenance]),
            merge_defaults([self.defaults, other.defaults]),
            ReadSummary(self.summary.sources + other.summary.sources),
        )
        result._is_from_ballots = self._is_from_ballots and other._is_from_ballots
        return result

    def __radd__(self, other: int) -> "Tally":
        """Support `sum`, which starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        """Compare the candidates, their order, the margins and the total."""
        if not isinstance(other, Tally):
            return NotImplemented
        if self._candidates != other._candidates or self.total != other.total:
            return False
        if self.denominator == other.denominator:
            return np.array_equal(self.scaled_margins, other.scaled_margins)
        return self.margins == other.margins

    def __repr__(self) -> str:
        return "<Tally: confidential>"
