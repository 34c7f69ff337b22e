"""Candidate lists: validation, and the merging of several lists into one."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..support.errors import InputError
from ..support.limits import MAX_CANDIDATES
from ..support.rationals import parse_integer
from .names import Candidate, NameIndex, get_sort_key


def check_candidate_count(candidate_count: int) -> None:
    if candidate_count > MAX_CANDIDATES:
        raise InputError(
            f"the number of candidates exceeds the limit of {MAX_CANDIDATES:,}; select those who "
            "stood with --candidates and --ignore-unlisted"
        )


def parse_candidate_count(text: str) -> int:
    return parse_integer(text, "the number of candidates", 2, MAX_CANDIDATES)


def validate_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the caller's candidates as a list of at least two distinct names."""
    if isinstance(candidates, str | bytes) or not hasattr(candidates, "__iter__"):
        raise InputError(
            f'candidates must be a list such as ["Ash", "Birch"]; got a {type(candidates).__name__}'
        )
    names = []
    for name in candidates:
        names.append(name.item() if isinstance(name, np.generic) else name)
        check_candidate_count(len(names))
    if isinstance(candidates, set | frozenset):
        names.sort(key=get_sort_key)
    if len(NameIndex(names)) < 2:
        raise InputError("there are fewer than two candidates; list at least two")
    return names


class CandidateMerger:
    """The union of several candidate lists. Declared lists must be equal up to order."""

    def __init__(self) -> None:
        self._names = NameIndex()
        self._declared_names: dict[int, Candidate] = {}
        self._last_list: tuple[Sequence[Candidate], bool, list[int]] | None = None

    def __len__(self) -> int:
        return len(self._names)

    def add_list(self, names: Sequence[Candidate], is_declared: bool) -> list[int]:
        """Return the index of each name in the union."""
        if self._last_list is not None and self._last_list[:2] == (names, is_declared):
            return self._last_list[2]
        matches = [self._names.find_index(name) for name in names]
        match_counts = Counter(matches)
        indices = [
            self._names.add_name(name)
            if index is None or (name not in self._names.indices and match_counts[index] > 1)
            else index
            for name, index in zip(names, matches, strict=True)
        ]
        check_candidate_count(len(self._names))
        if is_declared:
            self._declared_names = self._declared_names or dict(zip(indices, names, strict=True))
            if self._declared_names.keys() != set(indices):
                raise InputError(
                    "the tallies declare different candidates; count them all with one list "
                    "from --candidates (candidates= in Python)"
                )
        self._last_list = names, is_declared, indices
        return indices

    def get_candidates(self) -> tuple[list[Candidate], list[int]]:
        """Return the declared names followed by the others, sorted, and the index of each."""
        undeclared = [
            (index, name)
            for name, index in self._names.indices.items()
            if index not in self._declared_names
        ]
        undeclared.sort(key=lambda entry: get_sort_key(entry[1]))
        entries = [*self._declared_names.items(), *undeclared]
        return [name for _, name in entries], [index for index, _ in entries]
