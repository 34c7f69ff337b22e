"""The long format: one row per voter and candidate. A voter's rows together are one ballot."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....election.weights import Rational, RationalArray
from ....support.errors import InputError
from ...core.batch import BallotBatch, MarkBatch
from ...core.candidate_registry import SKIPPED
from ...core.context import ReadContext
from ...core.token_cache import TokenCache
from ..cells import check_not_error, is_missing_marker
from ..rows import RowBatch
from ..schema import TableSchema
from .base import LayoutParser
from .numbers import (
    RANK_OR_SCORE_ADVICE,
    CellValueError,
    convert_to_ranks,
    is_direction_stated,
    parse_rank_cell,
)


@dataclass(repr=False)
class _Marks(BallotBatch):
    """Parsed rows that are not yet grouped by voter."""

    voters: NDArray[Any]
    codes: NDArray[Any]
    numbers: NDArray[Any]

    def __len__(self) -> int:
        return len(self.codes)


class _Numbering:
    """Assigns increasing integers, not necessarily consecutive, to distinct keys."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self._counter = count()

    def get_numbers(self, keys: Any) -> NDArray[np.int64]:
        return np.fromiter(map(self.numbers.setdefault, keys, self._counter), np.int64)


class LongParser(LayoutParser):
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        super().__init__(schema, context)
        self._voters, self._rank_values = _Numbering(), _Numbering()
        self._name_codes = TokenCache(self.get_name_code)
        self._rank_cells = TokenCache(lambda cell: parse_rank_cell(cell, context.options))
        self._parts: list[_Marks] = []

    def parse_ballots(self, rows: RowBatch) -> BallotBatch:
        voters, names, ranks = (rows.encode_columns([column]) for column in self.columns)
        if set(map(type, voters.values + names.values + ranks.values)) != {str}:
            raise InputError("a cell of the long format must not hold a list")
        voter_ids = list(map(str.strip, voters.values))
        # Rows without an id would be merged into one ballot.
        for voter_id in (each for each in voter_ids if not each[-1:].isdecimal()):
            check_not_error(voter_id)
            if not voter_id or (not voter_id.istitle() and is_missing_marker(voter_id)):
                raise InputError("the voter's id is missing; fill it in on every row")
        try:
            numbers = self._rank_cells.parse_tokens(ranks.values)
        except CellValueError as error:
            raise InputError(f"the rank {error}") from None
        return _Marks(
            self._voters.get_numbers(voter_ids)[voters.indices[0]],
            self._name_codes.parse_to_array(names.values).astype(np.int16)[names.indices[0]],
            self._rank_values.get_numbers(numbers)[ranks.indices[0]],
        )

    def emit_batch(self, batch: BallotBatch, rows: RowBatch) -> Iterator[BallotBatch]:
        assert isinstance(batch, _Marks)
        self._parts.append(batch)
        return iter(())

    def finish_table(self) -> Iterator[BallotBatch]:
        if not self._parts:
            return
        voters, codes, numbers = (
            np.concatenate([getattr(part, name) for part in self._parts])
            for name in ("voters", "codes", "numbers")
        )
        order = np.argsort(voters, kind="stable")
        starts = np.flatnonzero(np.diff(voters[order], prepend=-1))
        ranks = self._convert_ranks(numbers[order])
        is_unranked = ranks == np.iinfo(ranks.dtype).max
        batch = MarkBatch(
            np.where(is_unranked, SKIPPED, codes[order]),
            np.diff(starts, append=len(order)),
            np.where(is_unranked, 1, ranks),
        )
        batch.counts = self._collect_amounts([p.counts for p in self._parts], order, batch, "count")
        batch.weights = self._collect_amounts(
            [p.weights for p in self._parts], order, batch, "weight"
        )
        yield batch

    def _convert_ranks(self, numbers: NDArray[Any]) -> NDArray[Any]:
        values, options = list(self._rank_values.numbers), self.context.options
        largest = max((value for value in values if isinstance(value, Decimal)), default=0)
        candidate_count = len(self.candidates.names) + len(self.candidates.dropped_names)
        if largest > candidate_count and not is_direction_stated(options):
            raise InputError(
                f"a rank exceeds the number of candidates, {candidate_count}; "
                + RANK_OR_SCORE_ADVICE
            )
        keys = np.fromiter(self._rank_values.numbers.values(), np.int64)
        return np.asarray(convert_to_ranks(values, options.scores)[keys.searchsorted(numbers)])

    def _collect_amounts(
        self, parts: list[RationalArray | None], order: NDArray[Any], batch: MarkBatch, role: str
    ) -> RationalArray | None:
        """Return each voter's count or weight, which must be equal on all of the voter's rows."""
        if all(part is None for part in parts):
            return None
        values: list[Rational] = []
        for part, marks in zip(parts, self._parts, strict=True):
            values += [1] * len(marks) if part is None else part.to_values()
        amounts = np.array(values, object)[order]
        first_amounts = amounts[batch.lengths.cumsum() - batch.lengths]
        if (first_amounts.repeat(batch.lengths) != amounts).any():
            raise InputError(f"the {role} differs between the rows of one voter; make it the same")
        return RationalArray.from_values(first_amounts.tolist())
