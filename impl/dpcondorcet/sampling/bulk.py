"""Many draws at once, each reading only as many bytes of its word as decide the result."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.progress import report_progress
from .randomness import ByteSource, read_bits

_CHUNK_SIZE = 1 << 18
# Up to this many entries, few enough one-byte prefixes contain a boundary to save time overall.
_MAX_ONE_BYTE_ENTRIES = 20
_SECOND_STAGE_BYTES = 2
# With more blocks, too many two-byte prefixes contain a boundary.
_MAX_BLOCK_COUNT = 10_000
# Up to this word length, one block's cell takes as long to compute as this many draws save.
_MAX_BLOCK_WORD_BITS, _DRAWS_PER_BLOCK_CELL = 256, 400

_Boundaries = tuple[NDArray[np.int64], NDArray[np.int64]]


class BulkSampler:
    """Draws indices with exactly the distribution of the table's lookup on a uniform word."""

    def __init__(self, bits: int, cells: Sequence[int]) -> None:
        self._bits = bits
        self._boundaries = list(accumulate(cells))
        self._dtype = np.int16 if len(cells) < 2**15 else np.int32
        self._first_stage_bytes = 1 if len(cells) <= _MAX_ONE_BYTE_ENTRIES else 2
        self._prefix_bytes = self._first_stage_bytes + _SECOND_STAGE_BYTES
        self._second_stage_boundaries = self._round_boundaries(self._prefix_bytes)
        self._two_byte_lookup = self._build_lookup(2)
        if self._first_stage_bytes == 1:
            self._one_byte_lookup = self._build_lookup(1).astype(np.int8).tobytes()

    def sample(self, draw_count: int, source: ByteSource) -> NDArray[Any]:
        indices = np.empty(draw_count, dtype=self._dtype)
        for start in range(0, draw_count, _CHUNK_SIZE):
            self._fill_chunk(indices[start : start + _CHUNK_SIZE], source)
        return indices

    def count_draws(self, draw_count: int, source: ByteSource) -> list[int]:
        """How many draws select each index, in memory that does not grow with `draw_count`."""
        counts = np.zeros(len(self._boundaries), dtype=np.int64)
        for start in range(0, draw_count, _CHUNK_SIZE):
            indices = self.sample(min(_CHUNK_SIZE, draw_count - start), source)
            counts += np.bincount(indices, minlength=len(counts))
            report_progress("Drawing", start + len(indices), draw_count)
        result: list[int] = counts.tolist()
        return result

    def _fill_chunk(self, indices: NDArray[Any], source: ByteSource) -> None:
        prefix_bytes = source(len(indices) * self._first_stage_bytes)
        prefixes = np.frombuffer(prefix_bytes, dtype=f">u{self._first_stage_bytes}")
        if self._first_stage_bytes == 1:
            indices[:] = np.frombuffer(prefix_bytes.translate(self._one_byte_lookup), np.int8)
        else:
            self._two_byte_lookup.take(prefixes, out=indices, mode="wrap")
        undecided = (indices < 0).nonzero()[0]

        extended = prefixes.take(undecided).astype(np.int64) << 8 * _SECOND_STAGE_BYTES
        suffix_bytes = source(len(undecided) * _SECOND_STAGE_BYTES)
        extended |= np.frombuffer(suffix_bytes, dtype=f">u{_SECOND_STAGE_BYTES}")
        if self._first_stage_bytes == 1:
            indices[undecided] = entries = self._two_byte_lookup.take(extended >> 8)
            remaining = (entries < 0).nonzero()[0]
            undecided, extended = undecided[remaining], extended[remaining]

        floors, ceilings = self._second_stage_boundaries
        entries = (~indices[undecided]).astype(np.intp)
        # A prefix seldom contains more than one boundary, so one step avoids most searches.
        entries += extended >= ceilings[entries]
        to_search = (extended >= ceilings[entries]).nonzero()[0]
        entries[to_search] = ceilings.searchsorted(extended[to_search], side="right")
        indices[undecided] = entries

        # A prefix is still undecided only if a boundary has lower bits, so some bits remain.
        remaining_bits = self._bits - 8 * self._prefix_bytes
        for i in (extended >= floors[entries]).nonzero()[0]:
            word = int(extended[i]) << remaining_bits | read_bits(source, remaining_bits)
            indices[undecided[i]] = bisect_right(self._boundaries, word)

    def _build_lookup(self, byte_count: int) -> NDArray[Any]:
        """The index i of each prefix's first word; ~i if the prefix extends past that cell."""
        floors, ceilings = self._second_stage_boundaries
        shift = 8 * (self._prefix_bytes - byte_count)
        floors, ceilings = floors >> shift, -(-ceilings >> shift)
        lookup: NDArray[Any] = np.arange(len(floors), dtype=self._dtype).repeat(
            np.diff(ceilings, prepend=0)
        )
        split_prefixes = floors[floors < ceilings]
        lookup[split_prefixes] = ~lookup[split_prefixes]
        return lookup

    def _round_boundaries(self, byte_count: int) -> _Boundaries:
        """The boundaries as prefixes of `byte_count` bytes, rounded down and rounded up."""
        floors = [boundary << 8 * byte_count >> self._bits for boundary in self._boundaries]
        ceilings = [-(-boundary << 8 * byte_count >> self._bits) for boundary in self._boundaries]
        return np.array(floors, dtype=np.int64), np.array(ceilings, dtype=np.int64)


class BlockSampler(BulkSampler):
    """The same distribution from fewer bytes: one lookup gives `block_length` independent draws.

    A block of indices is one entry of the product table, whose cell is the product of their cells.
    """

    def __init__(self, bits: int, cells: Sequence[int], block_length: int) -> None:
        super().__init__(bits, cells)
        block_cells = reduce(np.kron, [np.array(cells, dtype=object)] * block_length).tolist()
        self._product_sampler = BulkSampler(bits * block_length, block_cells)
        grid = np.indices([len(cells)] * block_length, dtype=self._dtype)
        self._blocks = grid.reshape(block_length, -1).T.copy()

    def _fill_chunk(self, indices: NDArray[Any], source: ByteSource) -> None:
        entries = self._product_sampler.sample(-(-len(indices) // self._blocks.shape[1]), source)
        indices[:] = self._blocks.take(entries, axis=0, mode="wrap").ravel()[: len(indices)]


def choose_block_length(bits: int, entry_count: int, draw_count: int) -> int:
    """The fastest block length; 1 if `draw_count` is too small to make a product table useful."""
    max_block_count = min(_MAX_BLOCK_COUNT, draw_count // _DRAWS_PER_BLOCK_CELL)
    lengths = (8, 4, 2) if bits <= _MAX_BLOCK_WORD_BITS else ()
    return next((length for length in lengths if entry_count**length <= max_block_count), 1)
