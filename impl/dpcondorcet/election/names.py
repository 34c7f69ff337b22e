"""Candidate names: their normal forms, and lookup by an inexact spelling."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from typing import Literal, TypeAlias

from ..support.errors import InputError
from ..support.escaping import quote_text

Candidate: TypeAlias = Hashable

# Word processors insert curly quotes, and pasted text contains invisible characters.
_PLAIN_CHARACTERS = str.maketrans("‘’“”", "''\"\"", "\ufeff\u200b\u200e\u200f\u00ad")
# Every character that is or decomposes to a combining mark is in this class.
_MARK_RUN = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")


def normalize_unicode(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Normalise in linear time. `unicodedata` is quadratic in a run of combining marks."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, part) for part in _MARK_RUN.split(text))


def normalize_name(name: str) -> str:
    """Return the form in which a name from a file is reported."""
    return normalize_unicode("NFC", name.strip("\ufeff\u200b").strip().replace("\xa0", " "))


def normalize_spelling(name: str) -> str:
    """Remove differences of spacing, quote style and Unicode form, but not of letter case."""
    if not name.isascii():
        name = normalize_unicode("NFC", name.translate(_PLAIN_CHARACTERS))
    return " ".join(name.split())


def fold_name(name: str) -> str:
    """Remove differences of letter case, spacing and Unicode form."""
    return normalize_spelling(normalize_unicode("NFKC", name).casefold())


def get_sort_key(name: Candidate) -> tuple[int, int, str]:
    """Order numbers by value, followed by all other names by their text."""
    if isinstance(name, int):
        return 0, name, ""
    text = str(name)
    if text.isdecimal() and len(text) < 20:
        return 0, int(text), text
    return 1, 0, fold_name(text)


class NameIndex:
    """Distinct names, each found by its exact spelling or by an unambiguous inexact one."""

    def __init__(self, names: Iterable[Candidate] = ()) -> None:
        self.indices: dict[Candidate, int] = {}
        # None marks a key that several names share.
        self._by_spelling: dict[str, int | None] = {}
        self._by_folded_name: dict[str, int | None] = {}
        self._unfolded_names: list[str | int] = []
        for name in names:
            self.add_name(name)

    def __len__(self) -> int:
        return len(self.indices)

    def __contains__(self, name: Candidate) -> bool:
        return self.find_index(name) is not None

    def add_name(self, name: Candidate) -> int:
        index = len(self.indices)
        try:
            if self.indices.setdefault(name, index) != index:
                raise InputError(f"two candidates are named {quote_text(name)}; rename one")
        except TypeError:
            raise InputError(
                f"a candidate must be a string or an integer; got {quote_text(name)}"
            ) from None
        if isinstance(name, str | int):
            self._unfolded_names.append(name)
        return index

    def find_index(self, name: Candidate) -> int | None:
        index = self.indices.get(name)
        if index is not None or not isinstance(name, str) or not self.indices:
            return index
        # Folding is deferred, since most inputs use the exact spellings.
        while self._unfolded_names:
            known_name = self._unfolded_names.pop()
            for table, key in (
                (self._by_spelling, normalize_spelling(str(known_name))),
                (self._by_folded_name, fold_name(str(known_name))),
            ):
                table[key] = None if key in table else self.indices[known_name]
        folded_match = self._by_folded_name.get(fold_name(name))
        return self._by_spelling.get(normalize_spelling(name), folded_match)

    def differs_in_case(self, name: str) -> bool:
        """Return whether `name` matches a known name only if letter case is ignored."""
        if name in self.indices or name not in self:
            return False
        return normalize_spelling(name) not in self._by_spelling

    def find_nearest(self, name: Candidate) -> Candidate:
        import difflib

        by_key = {fold_name(str(known)[:80]): known for known in self.indices}
        return by_key[difflib.get_close_matches(fold_name(str(name)[:80]), by_key, 1, cutoff=0)[0]]
