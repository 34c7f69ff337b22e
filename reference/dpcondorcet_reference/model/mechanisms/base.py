"""What every mechanism defines.

Margins w are scaled integers, and the theorem's normalised margin is d = w / scaled_total. Every
exponent is an integer multiple of one rational `unit`, so exponents are compared exactly.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

from ..election import Margins
from ..intervals import Interval, IntervalArithmetic

# Receives the number of candidates that are done.
ProgressCallback = Callable[[int], None]


class Mechanism(ABC):
    name: str
    in_paper = False
    """The paper defines it, and the theorem covers it."""
    has_factors = False
    """A weight is a product with one factor per contest."""
    signs_only = False
    """It depends on the signs of the margins, and not on their sizes."""
    is_condorcet_consistent = False
    """No candidate is more probable than a Condorcet winner."""
    supports_seats = False
    """Its exponent unit also weights the sets and sequences of `outcomes.py`."""

    @abstractmethod
    def get_sensitivity(self, m: int) -> int:
        """ε/λ: the most that one ballot changes ln p(a), in units of the noise per vote λ."""

    @abstractmethod
    def get_exponent_unit(self, beta: Fraction, scaled_total: int | Fraction) -> Fraction:
        """The rational of which every exponent is an integer multiple."""

    @abstractmethod
    def compute_loss_exponents(self, margins: Margins) -> list[int]:
        """Each E(a) / unit, where a's weight is e^-E(a) times its factors, if it has any."""

    @abstractmethod
    def enclose_distribution(
        self,
        margins: Margins,
        unit: Fraction,
        arithmetic: IntervalArithmetic,
        on_progress: ProgressCallback,
    ) -> list[Interval]:
        """Each p(a)."""
