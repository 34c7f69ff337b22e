"""LAP: a contest with margin w is won with probability g(w), the Laplace CDF at λw."""

import numpy as np
from flint import arb

from .base import Factors
from .pairwise import PairwiseMechanism

_TWO = arb(2)


class Lap(PairwiseMechanism):
    name = "lap"
    color = "#E69F00"
    beta_divisor = 1
    factors = Factors(lambda margins: np.maximum(margins, 0), lambda decay: _TWO / (_TWO - decay))

    def get_contest_sensitivities(self) -> tuple[int, int]:
        # A ballot changes w by at most 2, and ln g has slope at most λ.
        return 2, 4
