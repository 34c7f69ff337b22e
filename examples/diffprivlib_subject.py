"""diffprivlib's `Exponential` as a subject of the gate; with --permute-and-flip, `PermuteAndFlip`.

diffprivlib 0.6.6 needs an environment with an older scikit-learn; see docs/libraries.md.
"""

import sys

import diffprivlib
import numpy as np
from diffprivlib.mechanisms import Exponential, PermuteAndFlip
from selection_protocol import serve

MECHANISMS = {"exponential": Exponential, "permute-and-flip": PermuteAndFlip}


class FixedRandomState(np.random.RandomState):
    """Supplies `Exponential.randomise` with given uniform variates, one for each call."""

    def __init__(self, variates):
        super().__init__()
        self.random = iter(variates).__next__


def sample(n, scores, epsilon, sensitivity, mechanism, random_state=None):
    selector = MECHANISMS[mechanism](
        epsilon=epsilon, sensitivity=sensitivity, utility=scores, random_state=random_state
    )
    return [selector.randomise() for _ in range(n)]


def draw(variates, **problem):
    return sample(len(variates), random_state=FixedRandomState(variates), **problem)


if "--permute-and-flip" in sys.argv:  # it uses many variates for one draw, so it has no `draw`
    serve("diffprivlib PermuteAndFlip", diffprivlib.__version__, ["permute-and-flip"], sample)
else:
    serve("diffprivlib Exponential", diffprivlib.__version__, ["exponential"], sample, draw)
