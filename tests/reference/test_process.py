"""Simulate the paper's process: add noise to each contest until one candidate wins all."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from dpcondorcet_reference import compute_distribution, parse_problem
from support import build_problem

BALLOTS = {"ABCD": 3, "BCDA": 2, "CADB": 2, "DBAC": 1}  # a cycle, and two exact ties
BETA, ROUND_COUNT = 1.5, 300_000


def sample_contest(rng, mechanism, d):
    if mechanism == "lap":
        return d + rng.laplace(scale=1 / BETA, size=ROUND_COUNT) > 0
    if mechanism == "exp":  # the exponential mechanism is the largest utility plus Gumbel noise
        utilities = np.array([[(1 + d) / 2], [(1 - d) / 2]])
        return (BETA * utilities / 2 + rng.gumbel(size=(2, ROUND_COUNT))).argmax(axis=0) == 0
    true_result = rng.random(ROUND_COUNT) < 0.5 if d == 0 else d > 0
    return true_result == (rng.random(ROUND_COUNT) < np.exp(BETA) / (1 + np.exp(BETA)))


def simulate_wins(mechanism, election):
    rng, unbeaten = np.random.default_rng(1), np.ones((4, ROUND_COUNT), dtype=bool)
    for a, b in combinations(range(4), 2):
        won = sample_contest(rng, mechanism, float(election.get_margin(a, b) / election.total))
        unbeaten[a] &= won
        unbeaten[b] &= ~won
    return unbeaten.sum(axis=1)  # rounds without a winner are repeated, so they do not count


@pytest.mark.parametrize("mechanism", ["exp", "lap", "rr"])
def test_simulation_matches_the_distribution_only_at_the_same_beta(mechanism):
    def compute_p_value(beta):
        reference = parse_problem(build_problem(BALLOTS, mechanism, beta=beta))
        wins = simulate_wins(mechanism, reference.election)
        return stats.chisquare(
            wins, [float(p.low) * wins.sum() for p in compute_distribution(reference, 64)]
        ).pvalue

    assert compute_p_value(BETA) > 1e-4
    assert compute_p_value(2 * BETA) < 1e-9
