"""One source's candidate list, and the integer code of each mark on a ballot."""

import re
from collections.abc import Sequence

from ...election.candidates import check_candidate_count
from ...election.names import Candidate, NameIndex, get_sort_key, normalize_name
from ...support.errors import InputError
from ...support.escaping import quote_text, truncate_text
from .notation import CONTAINER_LITERAL, EMAIL_ADDRESS, split_notation
from .options import ReadOptions

# Codes of marks that name no candidate. Candidates have the codes from FIRST_CANDIDATE on.
SKIPPED, UNLISTED, OVERVOTE, FIRST_CANDIDATE = range(4)

_MAX_DROPPED_NAMES = 1000
_MASKED_ADDRESS = "(an e-mail address)"
_RANK_LIKE = re.compile(r"[-+]?[\d.,]++\s?(?:st|nd|rd|th)?")


class UnlistedNameError(InputError):
    """A name is not on the closed list. `describe_unlisted` gives the full message."""

    def __init__(self, name: Candidate) -> None:
        super().__init__(f"{quote_text(name)} is not a listed candidate")
        self.name = name


class CandidateRegistry:
    """The caller's list if there is one, else the header's, else the names on the ballots."""

    def __init__(self, options: ReadOptions) -> None:
        self.is_given = options.candidates is not None
        # The caller's list is shared by all sources, and never extended.
        self.names = NameIndex() if options.candidates is None else options.candidates
        self.is_closed = self.is_given
        """Whether a ballot is prevented from adding a name."""
        self.origin = "option" if self.is_given else "header"
        self.drops_unlisted = options.ignore_unlisted
        self.dropped_names: dict[str, None] = {}
        self.has_listed_mark = False
        self._checks_notation = not options.format_1
        self._header_count = len(self.names)
        self._reserved_count = 0
        self._reserved_codes: dict[int, int] | None = None

    @property
    def is_declared(self) -> bool:
        return self.origin in ("option", "header")

    @property
    def code_count(self) -> int:
        return FIRST_CANDIDATE + max(len(self.names), self._reserved_count)

    def get_code(self, name: Candidate) -> int:
        """Return the code of a name on a ballot."""
        index = self.names.find_index(name)
        if index is not None:
            self.has_listed_mark = True
            return FIRST_CANDIDATE + index
        if isinstance(name, str) and CONTAINER_LITERAL.match(name):
            raise InputError(
                f"{quote_text(name)} is a Python list or set saved as text, not a name; pass the "
                "data frame or profile itself to dpcondorcet.tally, or save it as Parquet"
            )
        if self.is_closed or (self.drops_unlisted and self._header_count):
            self._check_not_notation(name)
            return self.drop_name(name)
        self.origin = "ballots"
        return FIRST_CANDIDATE + self._add_name(
            normalize_name(name) if isinstance(name, str) else name
        )

    def drop_name(self, name: Candidate) -> int:
        if EMAIL_ADDRESS.search(str(name)):
            name = _MASKED_ADDRESS  # It is probably a voter's, from a metadata column.
        if not self.drops_unlisted:
            raise UnlistedNameError(name)
        if len(self.dropped_names) < _MAX_DROPPED_NAMES:
            self.dropped_names[truncate_text(str(name).strip(), 200)] = None
        return UNLISTED

    def declare_names(self, names: Sequence[Candidate], close: bool = True) -> list[int]:
        """Return the codes of the names that a header lists."""
        self.is_closed |= close
        if not self.is_given:
            self._header_count += len(names)
            return [FIRST_CANDIDATE + self._add_name(name) for name in names]
        indices = [self.names.find_index(name) for name in names]
        listed_indices = [index for index in indices if index is not None]
        self.has_listed_mark |= bool(listed_indices)
        if len(set(listed_indices)) < len(listed_indices):
            raise InputError(
                "two of the file's candidates match one name in --candidates; list both"
            )
        return [
            self.drop_name(name) if index is None else FIRST_CANDIDATE + index
            for name, index in zip(names, indices, strict=True)
        ]

    def adopt_names(self, names: Sequence[Candidate], origin: str) -> list[int]:
        """Like `declare_names`, for a list that may have been collected from the ballots."""
        if not self.is_given:
            self.origin = origin
        return self.declare_names(names, close=False)

    def reserve_codes(self, candidate_count: int) -> range:
        """Return codes for candidates whose names follow the ballots. See `name_reserved`."""
        check_candidate_count(candidate_count)
        self._reserved_count = candidate_count
        return range(FIRST_CANDIDATE, FIRST_CANDIDATE + candidate_count)

    def name_reserved(self, names: Sequence[str], codes: Sequence[int]) -> None:
        self._reserved_codes = dict(zip(self.declare_names(names), codes, strict=True))

    def get_candidates(self) -> tuple[list[Candidate], Sequence[int]]:
        """Return the candidates, and the row of each in the rank matrices (0 if it has none)."""
        indices = self.names.indices
        if self.origin != "ballots" and self._reserved_codes is None:
            return list(indices), range(1, len(indices) + 1)
        names = sorted(indices, key=get_sort_key) if self.origin == "ballots" else list(indices)
        codes = [FIRST_CANDIDATE + indices[name] for name in names]
        if self._reserved_codes is not None:
            codes = [self._reserved_codes.get(code, OVERVOTE) for code in codes]
        return names, [code - OVERVOTE for code in codes]

    def describe_unlisted(self, name: Candidate) -> str:
        if name == _MASKED_ADDRESS:
            return "a ballot cell holds an e-mail address; check the row, or give --columns"
        message = f"{quote_text(name)} is not a listed candidate"
        has_numeric_names = any(_RANK_LIKE.fullmatch(str(known)) for known in self.names.indices)
        if isinstance(name, str) and _RANK_LIKE.fullmatch(name.strip()) and not has_numeric_names:
            return (
                f"{message} but a number; if the numbers are ranks, put the candidates' names "
                "above their columns, or give --no-header --format candidate-columns"
            )
        message += f" (the nearest is {quote_text(self.names.find_nearest(name))})"
        if not self.has_listed_mark:
            return f"{message}, and no name so far is; check --candidates against the input"
        return f"{message}; correct it, or if it is a write-in, drop it with --ignore-unlisted"

    def _add_name(self, name: Candidate) -> int:
        check_candidate_count(len(self.names) + 1)
        return self.names.add_name(name)

    def _check_not_notation(self, name: Candidate) -> None:
        """Dropping "1: Ash" or "Ash, Birch" as unlisted would discard votes for listed names."""
        if self._checks_notation and isinstance(name, str):
            parts = split_notation(name)
            matches = [part in self.names for part in parts]
            # In "bob,Ash", an unsplit column precedes the name.
            has_prefix = len(parts) > 1 and matches[-1] and re.search(r"[,;\t]\S", name)
            if (parts and all(matches)) or has_prefix:
                shown = _MASKED_ADDRESS if EMAIL_ADDRESS.search(name) else name
                raise InputError(
                    f"{quote_text(shown)} contains listed names but is not one; write one name for "
                    "each rank, and typed ballots as A > B = C * 3"
                )


def disambiguate_names(names: Sequence[str]) -> list[str]:
    """Numbered candidates may share a name or lack one. Their number then distinguishes them."""
    normalized = [normalize_name(name) for name in names]
    seen: set[str] = set()
    for index, name in enumerate(normalized):
        if not name or name in seen:
            normalized[index] = f"{name} ({index + 1})" if name else str(index + 1)
        seen.add(name)
    return normalized
