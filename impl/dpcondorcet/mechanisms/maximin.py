"""The exponential mechanism on maximin scores: W(a) = e^(λ/2 · the smallest margin of a)."""

from collections.abc import Sequence

from flint import arb, fmpq

from ..sampling.weights import WeightIntervals
from .base import ScoreMechanism
from .decay import (
    Decay,
    compute_cutoff_level,
    compute_exponential_weights,
    compute_working_precision,
    make_error_interval,
)


class Maximin(ScoreMechanism):
    name = "maximin"
    selection_name = "exponential"
    color = "#009E73"
    supports_seats = True

    def compute_loss_weights(
        self, losses: Sequence[int], rate: fmpq, resolution: int
    ) -> WeightIntervals:
        return WeightIntervals(compute_exponential_weights(losses, rate, resolution))

    def compute_group_weights(
        self, scores: Sequence[int], sizes: Sequence[int], rate: fmpq, resolution: int
    ) -> WeightIntervals:
        decay = Decay(rate, compute_working_precision(resolution, len(scores)))
        negligible_bits = resolution + len(scores).bit_length() + 3
        max_loss = compute_cutoff_level(rate, negligible_bits + max(sizes).bit_length())
        losses = [loss for score in scores if (loss := scores[0] - score) <= max_loss]
        decays = decay.compute_values(losses)
        weights = [value * size for value, size in zip(decays, sizes, strict=False)]
        weights += [make_error_interval(negligible_bits)] * (len(scores) - len(losses))
        return WeightIntervals(weights)

    def compute_winner_bound(self, outcome_count: int, exponent: arb) -> arb:
        # The winner scores at least the lead, and every other outcome at most minus the lead.
        return 1 / (1 + (outcome_count - 1) * (-2 * exponent).exp())
