"""Softmax probabilities passed to numpy's `Generator.choice`, as a subject of the gate."""

import numpy as np
from selection_protocol import serve


class FixedGenerator(np.random.Generator):
    """Supplies `choice` with given uniform variates."""

    def __init__(self, variates):
        super().__init__(np.random.PCG64())
        self.variates = variates

    def random(self, size):
        return np.reshape(self.variates, size)


def select_indices(generator, n, scores, epsilon, sensitivity, mechanism):
    weights = np.exp(epsilon * (np.array(scores) - max(scores)) / (2 * sensitivity))
    return generator.choice(len(scores), size=n, p=weights / weights.sum()).tolist()


def sample(n, **problem):
    return select_indices(np.random.default_rng(), n, **problem)


def draw(variates, **problem):
    return select_indices(FixedGenerator(variates), len(variates), **problem)


serve("softmax with numpy", np.__version__, ["exponential"], sample, draw)
