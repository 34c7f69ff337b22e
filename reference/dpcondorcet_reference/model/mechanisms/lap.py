"""LAP: g(d) = e^(βd) / 2 for d ≤ 0, and 1 − e^(−βd) / 2 for d > 0.

For d ≤ 0 the level is 0, so u = 1 and h = 1/2.
"""

from fractions import Fraction

from ..intervals import Interval
from .pairwise import PairwiseMechanism


class Lap(PairwiseMechanism):
    name = "lap"

    def get_sensitivity(self, m: int) -> int:
        return 2 if m == 2 else 4 * (m - 1)

    def get_exponent_unit(self, beta: Fraction, scaled_total: int | Fraction) -> Fraction:
        return beta / scaled_total

    def get_loss(self, margin: int) -> int:
        return max(-margin, 0)

    def get_level(self, margin: int) -> int:
        return max(margin, 0)

    def compute_factor(self, u: Interval) -> Interval:
        return 1 - u / 2
