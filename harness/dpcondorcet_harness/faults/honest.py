"""Correct samplers that round in other ways. The gate must pass them all."""

from flint import fmpz

from dpcondorcet.toolkit import ceil_log2

from .base import BaseSampler
from .registry import register_honest

# Their rounding error is too large for the floor, so they do not offer `epsilon`.
_FEATURES_WITHOUT_PRIVACY = ("ties", "maximin", "unranked", "seats")


@register_honest("largest-remainder")
class LargestRemainder(BaseSampler):
    """Cells are rounded down, and the words left over go to the largest remainders."""

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        total = sum(weights)
        parts = [divmod(weight << bits, total) for weight in weights]
        cells = [int(cell) for cell, _ in parts]
        by_remainder = sorted(range(len(parts)), key=lambda a: -parts[a][1])
        for a in by_remainder[: (1 << bits) - sum(cells)]:
            cells[a] += 1
        return cells


@register_honest("fewest-bits")
class FewestBits(LargestRemainder):
    """Largest remainders on K = r + ⌈log2 m⌉ − 1 bits."""

    features = _FEATURES_WITHOUT_PRIVACY

    def compute_bits(self, outcome_count: int) -> int:
        return self.parameters.precision + ceil_log2(outcome_count) - 1


@register_honest("many-bits")
class ManyBits(BaseSampler):
    """K is twice as large as needed, and boundaries are rounded up."""

    def compute_bits(self, outcome_count: int) -> int:
        return 2 * super().compute_bits(outcome_count)

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        return super().compute_cells(weights[::-1], bits)[::-1]


@register_honest("at-the-edge")
class AtTheEdge(BaseSampler):
    """Moves 0.999 × 2^-r from the likeliest candidate to the least likely."""

    features = _FEATURES_WITHOUT_PRIVACY
    thousandths = 999

    def compute_bits(self, outcome_count: int) -> int:
        return super().compute_bits(outcome_count) + 16

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        cells = super().compute_cells(weights, bits)
        rarest, *others = sorted(range(len(cells)), key=cells.__getitem__)
        remaining = (self.thousandths << bits - self.parameters.precision) // 1000
        for a in reversed(others):
            moved = min(remaining, cells[a])
            cells[a] -= moved
            cells[rarest] += moved
            remaining -= moved
        return cells
