"""Softmax weights passed to `random.choices`, as a subject of the gate."""

import math
import platform
import random

from selection_protocol import serve


def select_indices(generator, n, scores, epsilon, sensitivity, mechanism):
    best_score = max(scores)
    weights = [math.exp(epsilon * (score - best_score) / (2 * sensitivity)) for score in scores]
    return generator.choices(range(len(scores)), weights, k=n)


def sample(n, **problem):
    return select_indices(random.Random(), n, **problem)


def draw(variates, **problem):
    generator = random.Random()
    generator.random = iter(variates).__next__
    return select_indices(generator, len(variates), **problem)


serve("softmax with random.choices", platform.python_version(), ["exponential"], sample, draw)
