"""Bulk draws from the system's randomness, against float samplers on a fast generator."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.stats import chisquare
from scipy.stats.sampling import DiscreteAliasUrn

import dpcondorcet as dpc

from .tables import generate_tally
from .timing import Row, time_function

DRAW_COUNT = 10**7


def measure_ratios() -> Iterator[Row]:
    for m, beta, target in ((10, 100, 3), (1000, "1/10", 1)):
        law, rng = dpc.law(generate_tally(m), beta=beta), np.random.default_rng()
        p = np.array(law.probabilities)
        samplers = {
            "ours": partial(law.sample, DRAW_COUNT),
            "numpy's choice": partial(rng.choice, m, DRAW_COUNT, p=p),
            "scipy's alias urn": partial(DiscreteAliasUrn(p, random_state=rng).rvs, DRAW_COUNT),
        }
        for sample in samplers.values():
            assert chisquare(np.bincount(sample(), minlength=m), p * DRAW_COUNT).pvalue > 1e-9
        times = {name: time_function(sample) for name, sample in samplers.items()}
        our_seconds, peer = times.pop("ours"), min(times, key=times.__getitem__)
        yield Row(f"10^7 draws, m = {m:,}", peer, our_seconds, times[peer], target)
