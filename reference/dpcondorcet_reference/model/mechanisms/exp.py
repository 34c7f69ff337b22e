"""EXP: g(d) = 1 / (1 + e^(−βd/2)).

With u = e^(−β|d|/2), that is 1 / (1 + u) for d ≥ 0 and u / (1 + u) for d < 0.
"""

from fractions import Fraction

from ..intervals import Interval
from .pairwise import PairwiseMechanism


class Exp(PairwiseMechanism):
    name = "exp"

    def get_sensitivity(self, m: int) -> int:
        return 2 * m - 3

    def get_exponent_unit(self, beta: Fraction, scaled_total: int | Fraction) -> Fraction:
        return beta / (2 * scaled_total)

    def get_loss(self, margin: int) -> int:
        return max(-margin, 0)

    def get_level(self, margin: int) -> int:
        return abs(margin)

    def compute_factor(self, u: Interval) -> Interval:
        return 1 / (1 + u)
