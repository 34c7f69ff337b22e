"""RR: a contest's result is kept with probability e^λ / (1 + e^λ), whatever its margin."""

import numpy as np
from flint import arb

from .base import Factors
from .pairwise import PairwiseMechanism


class RandomizedResponse(PairwiseMechanism):
    name = "rr"
    color = "#CC79A7"
    beta_divisor = 1
    uses_signs_only = True
    factors = Factors(np.abs, arb(1).__add__)

    def get_contest_sensitivities(self) -> tuple[int, int]:
        # ln g has a range of λ, and the log-odds are λ · sign(w).
        return 1, 2

    def compute_winner_bound(self, outcome_count: int, exponent: arb) -> arb:
        # The worst case is a transitive tournament, whose weights are 1, e^-λ, e^-2λ and so on.
        return (-exponent).expm1() / (-exponent * outcome_count).expm1()
