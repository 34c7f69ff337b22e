"""Ballots repeat a few tokens many times, so each distinct token is parsed once."""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import count
from operator import iadd, itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import InputError

# Tokens need not repeat, and memory must not grow with the file.
_MAX_TOKEN_COUNT, _MAX_TOKEN_LENGTH = 1 << 16, 200
_SAMPLE_SIZE = 2048


class TokenCache:
    """Memoises `parse_token`. A whole batch is looked up without a Python loop."""

    def __init__(self, parse_token: Callable[[Any], Any]) -> None:
        self._parse_token = parse_token
        self.results: dict[Any, Any] = {}
        self._has_long_token = False

    def __getitem__(self, token: Any) -> Any:
        try:
            return self.results[token]
        except KeyError:
            self._add_tokens([token])
            return self.results[token]

    def _add_tokens(self, tokens: Sequence[Any]) -> None:
        if self._has_long_token or len(self.results) > _MAX_TOKEN_COUNT:
            self.results, self._has_long_token = {}, False
        errors = []
        for token in dict.fromkeys(tokens):
            if token not in self.results:
                try:
                    self.results[token] = self._parse_token(token)
                except InputError as error:
                    # The advice for an unlisted name depends on whether other names are listed.
                    errors.append(error)
                    if len(errors) > 8:
                        break
                self._has_long_token |= isinstance(token, str) and len(token) > _MAX_TOKEN_LENGTH
        if errors:
            raise errors[0]

    def parse_tokens(self, tokens: Sequence[Any]) -> Sequence[Any]:
        # The first few ballots usually contain every token.
        for sample in tokens[:_SAMPLE_SIZE], tokens:
            try:
                return select_items(self.results, tokens)
            except KeyError:
                self._add_tokens(sample)
        return select_items(self.results, tokens)

    def parse_to_array(self, tokens: Sequence[Any]) -> NDArray[Any]:
        return pack_integers(self.parse_tokens(tokens))


def select_items(container: Any, keys: Sequence[Any]) -> Sequence[Any]:
    return itemgetter(*keys)(container) if len(keys) > 1 else [container[key] for key in keys]


def pack_integers(values: Sequence[int]) -> NDArray[np.int32]:
    """Convert small integers to an array, several times faster than `np.array` does."""
    try:
        return np.frombuffer(bytearray(values), np.uint8).astype(np.int32)
    except ValueError:
        return np.frombuffer(struct.Struct(f"{len(values)}i").pack(*values), np.int32)


def flatten_rows(rows: Iterable[Iterable[Any]]) -> list[Any]:
    return reduce(iadd, rows, [])


def factorize_values(values: Sequence[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    """Return the distinct values, and the index of each value among them."""
    # A number is assigned at a value's first lookup, so one pass suffices.
    indices: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = pack_integers(select_items(indices, values))
    return list(indices), codes
