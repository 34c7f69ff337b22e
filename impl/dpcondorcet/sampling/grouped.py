"""A table whose entries are groups of equally likely outcomes.

The j-th of a group's n outcomes owns the words from ⌊c·j/n⌋ up to ⌊c·(j+1)/n⌋ of the group's
cell c. An outcome's position is the pair (group, j).
"""

from collections.abc import Sequence
from itertools import pairwise

from .table import Table
from .weights import Integer


class GroupedTable(Table):
    def __init__(self, bits: int, weights: Sequence[Integer], sizes: Sequence[int]) -> None:
        super().__init__(bits, weights)
        self.sizes = sizes

    def locate_word(self, word: int) -> tuple[int, int]:
        """The position of the outcome that `word` selects."""
        group = self.get_index(word)
        start, cell = self.get_word_range(group)
        return group, ((int(word) - start + 1) * self.sizes[group] - 1) // cell

    def get_outcome_cell(self, group: int, offset: int) -> int:
        cell, size = self.get_word_range(group)[1], self.sizes[group]
        return cell * (offset + 1) // size - cell * offset // size

    def expand_groups(self) -> Table:
        """The same partition of the words with one entry for each outcome."""
        cells = [
            upper - lower
            for cell, size in zip(self.cells, self.sizes, strict=True)
            for lower, upper in pairwise(cell * offset // size for offset in range(size + 1))
        ]
        return Table(self.bits, cells)
