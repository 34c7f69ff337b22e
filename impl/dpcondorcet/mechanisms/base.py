"""What every mechanism defines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from ..sampling.weights import WeightIntervals

# int64, or Python integers where int64 could overflow.
IntegerArray: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Factors:
    """The factors h(a, b) in [1/2, 1] of the theorem's W(a) = e^-(rate · loss(a)) · Π_b h(a, b)."""

    compute_levels: Callable[[IntegerArray], IntegerArray]
    """Each contest's integer level. The diagonal gives every row the same 1/2, which cancels."""
    compute_divisor: Callable[[arb], arb]
    """1/h from the decay e^-(rate · level)."""


class Mechanism(ABC):
    name: ClassVar[str]
    color: ClassVar[str]
    """For plots, from the Okabe-Ito palette, which suits the common color vision deficiencies."""
    beta_divisor: ClassVar[int]
    """The rate, which is the exponent per unit of margin, is β / beta_divisor."""
    uses_signs_only: ClassVar[bool] = False
    """Whether a contest counts as −1, 0 or 1 in place of its margin."""
    supports_seats: ClassVar[bool] = False
    factors: ClassVar[Factors | None] = None

    @abstractmethod
    def get_sensitivity(self, candidate_count: int) -> int:
        """ε/λ: how far one ballot can change ln p(a), per unit of λ. See docs/privacy.md."""

    @abstractmethod
    def compute_losses(self, margins: IntegerArray) -> IntegerArray:
        """Each candidate's integer loss. Times the rate, it is the theorem's exponent E(a)."""

    @abstractmethod
    def compute_weight_intervals(
        self, margins: IntegerArray, rate: fmpq, resolution: int
    ) -> WeightIntervals:
        """Set the working precision and return each candidate's weight.

        The radii sum to less than 2^-resolution of the total weight.
        """

    def compute_group_weights(
        self, scores: Sequence[int], sizes: Sequence[int], rate: fmpq, resolution: int
    ) -> WeightIntervals:
        """If `supports_seats`: the total weight of each group of outcomes, by descending score."""
        raise NotImplementedError

    @abstractmethod
    def compute_winner_bound(self, outcome_count: int, exponent: arb) -> arb:
        """A lower bound on the probability of a Condorcet winner; `exponent` is rate · lead."""


class ScoreMechanism(Mechanism):
    """A mechanism for selection by score, applied to each candidate's smallest margin."""

    selection_name: ClassVar[str]
    """Its name in `select`, where the scores are given."""
    beta_divisor = 2

    @abstractmethod
    def compute_loss_weights(
        self, losses: Sequence[int], rate: fmpq, resolution: int
    ) -> WeightIntervals:
        """As `compute_weight_intervals`, from the negated scores."""

    def get_sensitivity(self, candidate_count: int) -> int:
        return 2

    def compute_losses(self, margins: IntegerArray) -> IntegerArray:
        losses: IntegerArray = -margins.min(axis=1)
        # The diagonal's 0 hides only the positive minimum of a Condorcet winner, who is the one
        # candidate without a defeat if there is such a winner.
        best = losses.argmin()
        if losses[best] == 0:
            losses[best] = -np.partition(margins[best], 1)[1]
        return losses

    def compute_weight_intervals(
        self, margins: IntegerArray, rate: fmpq, resolution: int
    ) -> WeightIntervals:
        return self.compute_loss_weights(self.compute_losses(margins).tolist(), rate, resolution)
