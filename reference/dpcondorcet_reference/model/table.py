"""An integer table: the assignment of the 2^bits words to outcomes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from .bounds import make_dyadic
from .outcomes import Outcome
from .problem import Problem


class Table(NamedTuple):
    """Entry i owns the next cells[i] words.

    An entry is one outcome or, with `sizes`, a group of sizes[i] outcomes. In a group of n
    outcomes and c words, outcome j owns the words from ⌊c·j/n⌋ up to, but excluding, ⌊c·(j+1)/n⌋.
    """

    bits: int
    cells: Sequence[int]
    sizes: Sequence[int] | None = None

    def get_sizes(self) -> Sequence[int]:
        return [1] * len(self.cells) if self.sizes is None else self.sizes

    def get_probabilities(self) -> list[Fraction]:
        """The probability of each entry."""
        return [make_dyadic(cell, self.bits) for cell in self.cells]

    def iter_word_counts(self) -> Iterator[list[tuple[int, int]]]:
        """For each entry, pairs (a word count, the number of its outcomes with that count)."""
        for cell, size in zip(self.cells, self.get_sizes(), strict=True):
            quotient, remainder = divmod(cell, size)
            pairs = [(quotient, size - remainder), (quotient + 1, remainder)]
            yield pairs if remainder else pairs[:1]

    def locate_word(self, word: int) -> tuple[int, int]:
        """The index of the entry that owns `word`, and the offset j of its outcome."""
        for index, (cell, size) in enumerate(zip(self.cells, self.get_sizes(), strict=True)):
            if 0 <= word < cell:
                return index, ((word + 1) * size - 1) // cell  # the last j with ⌊c·j/n⌋ ≤ word
            word -= cell
        raise ValueError("word must be at least 0 and below the sum of the cells")


def select_outcome(problem: Problem, table: Table, word: int) -> Outcome:
    """The candidate indices that `word` selects."""
    index, offset = table.locate_word(word)
    return problem.outcome_space.get_outcome(index, offset) if problem.has_groups else (index,)
