"""The table: a partition of the 2^K words into consecutive cells, one for each entry."""

import operator
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from flint import fmpz
from numpy.typing import NDArray

from ..support.errors import InputError
from ..support.limits import MAX_DRAWS, MAX_TABLE_BITS
from ..support.progress import track_progress
from ..support.rationals import parse_integer
from .bulk import BlockSampler, BulkSampler, choose_block_length
from .randomness import Seed, create_byte_source, generate_word
from .weights import Integer

_MIN_RECIPROCAL_BITS = 10_000
_GUARD_BITS = 32


def ceil_log2(value: int | Fraction) -> int:
    """The least k with value ≤ 2^k, for a value of at least 1."""
    return _ceil_log2_ratio(value.numerator, value.denominator)


def _ceil_log2_ratio(numerator: int, denominator: int) -> int:
    return int((fmpz(numerator) - 1) // denominator).bit_length()


def compute_theorem_bits(precision: int, outcome_count: int) -> int:
    """K for a table without a floor: step 5 of the theorem."""
    return precision + ceil_log2(outcome_count) + 2


def compute_private_bits(precision: int, outcome_count: int, epsilon: Fraction) -> int:
    """The least K with 2 · 2^-K ≤ η = (γ/N) · ε/(2+ε), where γ = 2^-(precision+1)."""
    numerator, denominator = epsilon.numerator, epsilon.denominator
    scaled_count = outcome_count * (2 * denominator + numerator)
    return precision + 2 + _ceil_log2_ratio(scaled_count, numerator)


def quantize_cdf(weights: Sequence[Integer], bits: int) -> list[int]:
    """Step 5 of the theorem: the cells between the boundaries ⌊2^K · F(i)⌋."""
    return list(Table(bits, weights).cells)


def _divide_by_reciprocal(weights: Iterable[Integer], total: Integer, bits: int) -> Iterator[int]:
    """⌊2^bits · weight / total⌋ for weights up to `total`, mostly by one short multiplication."""
    precision = bits + _GUARD_BITS
    length = total.bit_length()
    dropped_bits = max(length - precision, 0)
    reciprocal = (fmpz(1) << length + precision) // total
    for weight in weights:
        # In units of 2^-precision: truncating the weight loses less than 2, and truncating the
        # reciprocal and the product less than 1 each.
        lower_bound = (weight >> dropped_bits) * reciprocal >> length - dropped_bits
        quotient = lower_bound >> _GUARD_BITS
        is_exact = quotient == lower_bound + 4 >> _GUARD_BITS
        yield int(quotient if is_exact else (weight << bits) // total)


def check_table_size(entry_count: int, bits: int) -> None:
    if entry_count * bits > MAX_TABLE_BITS:
        raise InputError(
            f"the table can have {entry_count:,} entries of {bits:,} bits, past the limit of "
            f"{MAX_TABLE_BITS:,} bits in all; lower the precision or raise epsilon"
        )


def parse_draw_count(value: Any, minimum: int = 0) -> int:
    return parse_integer(value, "the number of draws", minimum, MAX_DRAWS)


class Table:
    """Maps the K-bit word U to the index i with B(i−1) ≤ U < B(i), where B(i) = ⌊2^K · F(i)⌋.

    F is the cumulative distribution of the integer weights. Weights that sum to 2^K are the cells.
    """

    def __init__(self, bits: int, weights: Sequence[Integer]) -> None:
        self.bits = bits
        self._cumulative_weights = list(accumulate(weights))
        self._block_samplers: dict[int, BlockSampler] = {}

    @cached_property
    def cells(self) -> Sequence[int]:
        """The number of words that select each entry."""
        bits, total = self.bits, self._cumulative_weights[-1]
        cumulative = track_progress(self._cumulative_weights, "Quantizing")
        if bits < _MIN_RECIPROCAL_BITS:
            boundaries = [int((weight << bits) // total) for weight in cumulative]
        else:
            boundaries = list(_divide_by_reciprocal(cumulative, total, bits))
        return tuple(map(operator.sub, boundaries, [0, *boundaries]))

    def get_word_range(self, index: int) -> tuple[int, int]:
        """The first word of an entry's cell, and the size of the cell."""
        cumulative, bits = self._cumulative_weights, self.bits
        start = int((cumulative[index - 1] << bits) // cumulative[-1]) if index else 0
        return start, int((cumulative[index] << bits) // cumulative[-1]) - start

    def get_index(self, word: int) -> int:
        """The entry that `word` selects."""
        word = operator.index(word)
        if word >> self.bits:
            raise InputError(f"word is out of range; it must be from 0 to 2^{self.bits} − 1")
        # B(i) > U exactly when F(i) ≥ (U + 1) / 2^K, so no boundary needs to be computed.
        threshold = -(-(word + 1) * self._cumulative_weights[-1] >> self.bits)
        return bisect_left(self._cumulative_weights, threshold)

    def draw_index(self, seed: Seed = None) -> int:
        return self.get_index(generate_word(self.bits, seed))

    @cached_property
    def bulk_sampler(self) -> BulkSampler:
        return BulkSampler(self.bits, self.cells)

    def sample_indices(self, draw_count: int, seed: Seed = None) -> NDArray[Any]:
        draw_count = parse_draw_count(draw_count)
        return self._get_sampler(draw_count, seed).sample(draw_count, create_byte_source(seed))

    def count_draws(self, draw_count: int, seed: Seed = None) -> list[int]:
        """How many of `draw_count` draws select each entry."""
        draw_count = parse_draw_count(draw_count)
        return self._get_sampler(draw_count, seed).count_draws(draw_count, create_byte_source(seed))

    def _get_sampler(self, draw_count: int, seed: Seed) -> BulkSampler:
        """A seed gives the same draws in every release, so seeded draws never use blocks."""
        length = choose_block_length(self.bits, len(self.cells), draw_count)
        if seed is not None or length == 1:
            return self.bulk_sampler
        if length not in self._block_samplers:
            self._block_samplers[length] = BlockSampler(self.bits, self.cells, length)
        return self._block_samplers[length]
