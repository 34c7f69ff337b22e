"""The exponential mechanism on maximin scores: W(a) = e^(β/2 · min over b ≠ a of d(a, b))."""

from fractions import Fraction

from ..election import Margins, get_opponent_margins
from ..intervals import Interval, IntervalArithmetic
from ..scores import enclose_exponential
from .base import Mechanism, ProgressCallback


class Maximin(Mechanism):
    name = "maximin"
    is_condorcet_consistent = True
    supports_seats = True
    enclose_from_losses = staticmethod(enclose_exponential)

    def get_sensitivity(self, m: int) -> int:
        return 2

    def get_exponent_unit(self, beta: Fraction, scaled_total: int | Fraction) -> Fraction:
        return beta / (2 * scaled_total)

    def compute_loss_exponents(self, margins: Margins) -> list[int]:
        return [-min(get_opponent_margins(margins, a)) for a in range(len(margins))]

    def enclose_distribution(
        self,
        margins: Margins,
        unit: Fraction,
        arithmetic: IntervalArithmetic,
        on_progress: ProgressCallback,
    ) -> list[Interval]:
        losses = self.compute_loss_exponents(margins)
        probabilities = []
        for probability in self.enclose_from_losses(losses, unit, arithmetic):
            probabilities.append(probability)
            on_progress(len(probabilities))
        return probabilities
