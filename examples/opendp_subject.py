"""OpenDP's `make_noisy_max` as a subject of the gate. It takes no random source, so no `draw`."""

from importlib.metadata import version

import opendp.prelude as dp
from selection_protocol import serve

dp.enable_features("contrib")

# The privacy measure determines which mechanism make_noisy_max implements.
MEASURES = {
    "exponential": dp.zero_concentrated_divergence(),
    "permute-and-flip": dp.max_divergence(),
}


def sample(n, scores, epsilon, sensitivity, mechanism):
    measurement = dp.m.make_noisy_max(
        dp.vector_domain(dp.atom_domain(T=float, nan=False)),
        dp.linf_distance(T=float),
        MEASURES[mechanism],
        scale=2 * sensitivity / epsilon,
    )
    return [measurement(scores) for _ in range(n)]


serve("OpenDP make_noisy_max", version("opendp"), list(MEASURES), sample)
