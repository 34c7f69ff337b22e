"""EXP: a contest with margin w is won with probability g(w) = 1 / (1 + e^(−λw/2))."""

import numpy as np
from flint import arb

from .base import Factors
from .pairwise import PairwiseMechanism


class Exp(PairwiseMechanism):
    name = "exp"
    color = "#0072B2"
    beta_divisor = 2
    factors = Factors(np.abs, arb(1).__add__)

    def get_contest_sensitivities(self) -> tuple[int, int]:
        # A ballot changes w by at most 2. ln g has slope at most λ/2, and the log-odds are λw/2.
        return 1, 1
