"""Rankings as Python sequences: names from best to worst, with a nested collection for a tie."""

import struct
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import compress, count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import InputError
from .batch import TIED, MarkBatch, build_ordered_batch
from .candidate_registry import FIRST_CANDIDATE, SKIPPED, CandidateRegistry
from .token_cache import TokenCache, flatten_rows, pack_integers, select_items

_TIE_TYPES = (list, tuple, set, frozenset, np.ndarray)
_BLOCK_SIZE = 1024
_BOOLEAN_TYPES = {bool, np.bool_}
_INVALID_MARK = (
    "the ranking contains something that is neither a name nor a list of tied names; write one "
    'such as ["A", ["B", "C"]]'
)


class RankingParser:
    def __init__(self, candidates: CandidateRegistry) -> None:
        self._candidates = candidates
        self._codes = TokenCache(self._parse_mark)
        listed_types = set(map(type, candidates.names.indices))
        self._has_integer_names = any(issubclass(each, int) for each in listed_types)
        self._allows_booleans = bool in listed_types
        self._has_container_names = any(issubclass(each, _TIE_TYPES) for each in listed_types)
        self._is_tie_type = TokenCache(lambda each: int(issubclass(each, _TIE_TYPES)))
        self._expects_ties = False

    def parse_rankings(self, rankings: Sequence[Any]) -> MarkBatch:
        if not set(map(type, rankings)) <= {list, tuple}:
            rankings = [_convert_to_list(ranking) for ranking in rankings]
        lengths, marks = pack_integers(list(map(len, rankings))), flatten_rows(rankings)
        if not self._expects_ties:
            with suppress(TypeError):
                return MarkBatch(self._encode_names(marks), lengths)
        try:
            return self._parse_with_ties(marks, lengths)
        except TypeError:
            raise InputError(_INVALID_MARK) from None

    def _parse_with_ties(self, marks: list[Any], lengths: NDArray[Any]) -> MarkBatch:
        """Encode the tied names apart from the others, then interleave the codes."""
        blocks, positions, ties = [], list[int](), list[Any]()
        for start in range(0, len(marks) or 1, _BLOCK_SIZE):
            block = marks[start : start + _BLOCK_SIZE]
            try:
                blocks.append(self._encode_names(block))
            except TypeError:  # Only the blocks that contain a tie pay for the search.
                positions += map(start.__add__, self._extract_ties(block, ties))
                blocks.append(self._encode_names(block))
        self._expects_ties = bool(positions)
        has_arrays = np.ndarray in self._is_tie_type.results
        members = flatten_rows(map(list, ties) if has_arrays else ties)
        tie_sizes, member_codes = pack_integers(list(map(len, ties))), self._encode_names(members)
        sizes = np.ones(len(marks), np.intp)
        sizes[positions] = tie_sizes
        codes = np.concatenate(blocks, dtype=np.int32).repeat(sizes)
        offsets = np.concatenate(([0], sizes.cumsum()))
        index_in_tie = np.arange(len(members)) - (tie_sizes.cumsum() - tie_sizes).repeat(tie_sizes)
        targets = offsets[positions].repeat(tie_sizes) + index_in_tie
        codes[targets] = member_codes | (index_in_tie > 0) * TIED
        return build_ordered_batch(codes, np.diff(offsets[lengths.cumsum()], prepend=0))

    def _extract_ties(self, marks: list[Any], ties: list[Any]) -> list[int]:
        """Move the ties from `marks` to `ties`, leaving None, and return their positions."""
        positions = list(compress(count(), self._is_tie_type.parse_tokens(list(map(type, marks)))))
        if self._has_container_names:
            positions = [each for each in positions if not self._is_listed(marks[each])]
        ties += select_items(marks, positions)
        deque(map(marks.__setitem__, positions, repeat(None)), 0)
        return positions

    def _is_listed(self, mark: Any) -> bool:
        with suppress(TypeError):
            return mark in self._candidates.names.indices
        return False

    def _encode_names(self, marks: list[Any]) -> NDArray[Any]:
        """Raise TypeError if a mark is not a name."""
        # True equals 1 and False equals 0, so only the marks with those values need a type check.
        if marks and type(marks[0]) is int:
            with suppress(TypeError, struct.error):
                numbers = pack_integers(marks)
                self._check_types(select_items(marks, np.flatnonzero(numbers <= 1).tolist()))
                return self.encode_numbers(numbers, int(numbers.min()), int(numbers.max()))
        codes = self._codes.parse_to_array(marks)
        if 0 in self._codes.results or 1 in self._codes.results:
            self._check_types(marks)
        return codes

    def _check_types(self, marks: Sequence[Any]) -> None:
        if not self._allows_booleans and not _BOOLEAN_TYPES.isdisjoint(map(type, marks)):
            raise InputError("the ranking contains True or False, which is not a candidate")

    def encode_numbers(self, numbers: NDArray[Any], low: int, high: int) -> NDArray[Any]:
        """Return the codes of marks that are integers from `low` to `high`."""
        if high - low >= 1 << 16 or high >= 2**63:
            return self._codes.parse_to_array(numbers.tolist())
        offsets = np.subtract(numbers, low, dtype=np.intp, casting="unsafe")
        used_offsets = np.flatnonzero(np.bincount(offsets))
        codes = np.zeros(high - low + 1, np.int16)
        codes[used_offsets] = self._codes.parse_to_array((used_offsets + low).tolist())
        return np.asarray(codes.take(offsets))

    def _parse_mark(self, name: Any) -> int:
        if isinstance(name, np.generic):
            name = name.item()
        self._check_types([name])
        if name in self._candidates.names.indices:
            return self._candidates.get_code(name)
        if isinstance(name, _TIE_TYPES):
            raise TypeError
        if is_missing(name) or (isinstance(name, str) and not name.strip()):
            return SKIPPED
        if isinstance(name, float) and name.is_integer():
            name = int(name)
        return (
            self._parse_number(name) if isinstance(name, int) else self._candidates.get_code(name)
        )

    def _parse_number(self, number: int) -> int:
        """An integer is a name if the candidates are numbers, and otherwise an index into them."""
        candidates, names = self._candidates, self._candidates.names.indices
        if not -(2**63) <= number < 2**63:
            raise InputError("a candidate's number must fit in 64 bits")
        if not candidates.is_closed or self._has_integer_names:
            if number < 0 and not candidates.is_closed:
                raise InputError(
                    f"{number} is not a candidate's number; omit unranked candidates, or drop "
                    "the padding with candidates= and ignore_unlisted=True"
                )
            return candidates.get_code(number)
        if 0 <= number < len(names) and not all(str(name).isdecimal() for name in names):
            candidates.has_listed_mark = True
            return FIRST_CANDIDATE + number
        if str(number) in candidates.names:
            return candidates.get_code(str(number))
        return candidates.drop_name(number)


def is_missing(value: Any) -> bool:
    """Return whether `value` is None, NaN or one of pandas' missing values."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _convert_to_list(ranking: Any) -> list[Any]:
    if not isinstance(ranking, str | bytes | Mapping | set | frozenset):
        with suppress(TypeError):
            return list(ranking)
    raise InputError(
        f"a ranking must be a list of names from best to worst; got a {type(ranking).__name__}"
    )
