"""An election as its margins: the weight that ranks a over b, less that for b over a."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

Margins = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Election:
    """Margins and total weight as integer multiples of 1/denominator (the theorem's step 1)."""

    candidates: Sequence[Hashable]
    scaled_margins: Margins
    scaled_total: int
    denominator: int

    @property
    def total(self) -> Fraction:
        return Fraction(self.scaled_total, self.denominator)

    def get_margin(self, a: int, b: int) -> Fraction:
        return Fraction(self.scaled_margins[a][b], self.denominator)

    def find_condorcet_winner(self) -> int | None:
        for a, row in enumerate(self.scaled_margins):
            if all(margin > 0 for b, margin in enumerate(row) if b != a):
                return a
        return None


def get_opponent_margins(margins: Margins, a: int) -> list[int]:
    """The m − 1 margins of candidate a."""
    return [*margins[a][:a], *margins[a][a + 1 :]]
