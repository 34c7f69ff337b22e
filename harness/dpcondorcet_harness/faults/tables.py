"""Faults in rounding the weights to a table."""

from flint import fmpq, fmpz

from .base import BaseSampler
from .honest import AtTheEdge
from .registry import register_fault
from .stages import round_to_53_bits


@register_fault("float-law")
class FloatLaw(BaseSampler):
    """The distribution is rounded to floats."""

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        return super().compute_cells([round_to_53_bits(fmpq(w)).p for w in weights], bits)


@register_fault("too-few-bits")
class TooFewBits(BaseSampler):
    """K is r + 2, without ⌈log2 m⌉."""

    def compute_bits(self, outcome_count: int) -> int:
        if self.problem.epsilon is None:
            return self.problem.precision + 2
        return super().compute_bits(outcome_count)


@register_fault("drops-rare-candidates")
class DropsRareCandidates(BaseSampler):
    """Every probability below 2^-r is dropped, however many there are."""

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        threshold = 0 if self.problem.epsilon else sum(weights) >> self.problem.precision
        threshold = min(threshold, max(weights))
        return super().compute_cells([w if w >= threshold else fmpz(0) for w in weights], bits)


@register_fault("cells-fall-short")
class CellsFallShort(BaseSampler):
    """Each cell is rounded down, and the words left over select no candidate."""

    def compute_cells(self, weights: list[fmpz], bits: int) -> list[int]:
        return [int((weight << bits) // sum(weights)) for weight in weights]


@register_fault("just-over-the-edge")
class JustOverTheEdge(AtTheEdge):
    """The table is 1.001 × 2^-r from the distribution."""

    thousandths = 1001
