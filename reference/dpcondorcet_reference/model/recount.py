"""Ballots to margins, with the standard library alone.

Let n(a, b) be the weight of the ballots that rank a at least as high as b. Ties cancel in the
margin n(a, b) − n(b, a). Row a of n is one integer with n(a, b) in its b-th field, so a ballot
takes one addition for each candidate that it ranks. No counter exceeds the total weight, and the
fields are kept wide enough for the total, so none carries into the next.
"""

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from math import gcd
from operator import sub
from typing import Any

from .election import Election

# One entry per candidate. A smaller rank is better, and None is compared with no other candidate.
Ranks = Sequence[int | None]


def count_ballots(
    candidates: Sequence[Hashable], ballots: Iterable[tuple[Ranks, Fraction | int]]
) -> Election:
    """The election of the given (ranks, weight) pairs. No weight may be negative.

    Ranks of type `bytes` are a block of many ballots of that weight: m ranks below 128 for each.
    """
    counters = _PackedCounters(len(candidates))
    total, denominator = 0, 1
    for ranks, weight in ballots:
        if denominator % weight.denominator:
            factor = weight.denominator // gcd(denominator, weight.denominator)
            total, denominator = total * factor, denominator * factor
            counters.widen_fields(total)
            counters.rows = [row * factor for row in counters.rows]
        scaled_weight = weight.numerator * (denominator // weight.denominator)
        if isinstance(ranks, bytes):
            total += scaled_weight * (len(ranks) // len(candidates))
            counters.widen_fields(total)
            counters.add_block(ranks, scaled_weight)
        else:
            total += scaled_weight
            counters.widen_fields(total)
            counters.add_ballot(ranks, scaled_weight)

    rows = counters.unpack_rows()
    columns = zip(*rows, strict=True)
    margins = [list(map(sub, row, column)) for row, column in zip(rows, columns, strict=True)]
    return Election(candidates, margins, total, denominator)


class _PackedCounters:
    def __init__(self, candidate_count: int) -> None:
        self.indices = range(candidate_count)
        self.rows = [0] * candidate_count
        self._set_field_size(2)

    def _set_field_size(self, field_bytes: int) -> None:
        self.field_bytes = field_bytes
        self._capacity = (1 << 8 * field_bytes) - 1
        self.offsets = [8 * field_bytes * b for b in self.indices]
        self.ones = self._pack_row([1] * len(self.indices))

    def add_ballot(self, ranks: Sequence[Any], weight: int) -> None:
        rows, offsets = self.rows, self.offsets
        # `remaining` holds the weight in the field of each compared candidate not yet visited.
        if None in ranks:
            order = [a for a in self.indices if ranks[a] is not None]
            remaining = sum(weight << offsets[a] for a in order)
        else:
            order, remaining = list(self.indices), self.ones * weight
        order.sort(key=ranks.__getitem__)
        rank = None
        for a in order:
            if ranks[a] != rank:
                rank, not_higher = ranks[a], remaining
                if rank == ranks[order[-1]]:
                    break  # the candidates of the last rank would add only ties
            rows[a] += not_higher
            remaining -= weight << offsets[a]

    def add_block(self, ranks: bytes, weight: int) -> None:
        """Compare two candidates on all ballots at once, with one byte for each ballot."""
        m = len(self.indices)
        if len(ranks) % m or not ranks.isascii():
            raise ValueError(f"a block must hold {m} ranks below 128 for each ballot")
        high_bits = int.from_bytes(b"\x80" * (len(ranks) // m))
        columns = [int.from_bytes(ranks[a::m]) for a in self.indices]
        for a, column in enumerate(columns):
            # 128 + rank(b) − rank(a) fits a byte, and has its high bit set if rank(a) ≤ rank(b).
            complement = high_bits - column
            counts = [((complement + other) & high_bits).bit_count() for other in columns]
            self.rows[a] += self._pack_row(count * weight for count in counts)

    def widen_fields(self, total: int) -> None:
        """Make the capacity at least `total`. Fields at least double, so this is rare."""
        if total > self._capacity:
            rows = self.unpack_rows()
            self._set_field_size(max(2 * self.field_bytes, total.bit_length() // 8 + 1))
            self.rows = list(map(self._pack_row, rows))

    def _pack_row(self, counts: Iterable[int]) -> int:
        fields = [count.to_bytes(self.field_bytes, "little") for count in counts]
        return int.from_bytes(b"".join(fields), "little")

    def unpack_rows(self) -> list[list[int]]:
        size = self.field_bytes
        fields = [slice(b * size, (b + 1) * size) for b in self.indices]
        contents = (row.to_bytes(len(fields) * size, "little") for row in self.rows)
        return [[int.from_bytes(data[field], "little") for field in fields] for data in contents]
