"""RR: g(d) = e^β / (1 + e^β) for d > 0, 1/2 for d = 0, and 1 / (1 + e^β) for d < 0.

With u = e^-β, that is 1 / (1 + u) for a win and u / (1 + u) for a defeat. A tie has level 0.
"""

from fractions import Fraction

from ..intervals import Interval
from .pairwise import PairwiseMechanism


class RandomizedResponse(PairwiseMechanism):
    name = "rr"
    signs_only = True
    is_condorcet_consistent = True

    def get_sensitivity(self, m: int) -> int:
        return 1 if m == 2 else 2 * (m - 1)

    def get_exponent_unit(self, beta: Fraction, scaled_total: int | Fraction) -> Fraction:
        return beta

    def get_loss(self, margin: int) -> int:
        return int(margin < 0)

    def get_level(self, margin: int) -> int:
        return int(margin != 0)

    def compute_factor(self, u: Interval) -> Interval:
        return 1 / (1 + u)
