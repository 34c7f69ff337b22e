import json
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pytest

import dpcondorcet as dpc
from dpcondorcet.mechanisms import MECHANISMS
from dpcondorcet.selection.planning import Scenario
from support import invoke_cli

LANDSLIDE = 10**6


def compute_probability(upper, mechanism, epsilon, seats=1, ordered=False):
    """The probability that the first `seats` candidates win, from the margins' upper triangle."""
    tally = dpc.Tally(range(len(upper)), upper - upper.T, LANDSLIDE)
    law = dpc.law(tally, epsilon=epsilon, mechanism=mechanism, seats=seats, ordered=ordered)
    return Fraction(law.get_cell(range(seats)), 2**law.bits)


def run_plan(*arguments):
    return json.loads(invoke_cli("plan", "--json", *arguments).stdout)


@pytest.mark.parametrize(
    ("mechanism", "seats", "ordered"),
    [*((name, 1, False) for name in MECHANISMS), ("maximin", 2, False), ("maximin", 2, True)],
)
def test_search_finds_no_election_below_the_bound(mechanism, seats, ordered):
    rng = Random(mechanism)
    for m in (3, 4, 6) if seats > 1 else (2, 3, 4, 6):
        lead, epsilon = rng.randint(1, 12), Fraction(rng.randint(2, 12), 4)
        bound = Scenario(m, seats, ordered).compute_probability_bound(mechanism, epsilon, lead)
        upper, lowest = np.triu(np.full((m, m), 3 * lead), 1), 1
        for _ in range(300):
            proposal = upper.copy()
            a, b = rng.choice(list(combinations(range(m), 2)))
            size = rng.choice((0, 0, 1, rng.randint(0, 30), LANDSLIDE - lead))
            is_constrained = a < seats and (ordered or b >= seats)
            proposal[a, b] = lead + size if is_constrained else size * rng.choice((1, -1))
            probability = compute_probability(proposal, mechanism, epsilon, seats, ordered)
            assert probability >= bound - Fraction(1, 2**127)
            if probability <= lowest:
                upper, lowest = proposal, probability
        if seats == 1:  # the search also shows that the bound cannot be raised
            assert float(lowest) == pytest.approx(float(bound), rel=0.02)


def test_exp_bound_is_attained_by_one_strong_rival():
    upper = np.triu(np.full((23, 23), LANDSLIDE), 1)
    upper[0, 1:] = 140
    bound = Scenario(23).compute_probability_bound("exp", Fraction(1), 140)
    assert round(float(bound), 3) == 0.106
    assert float(compute_probability(upper, "exp", 1)) == pytest.approx(float(bound))


@pytest.mark.parametrize(("m", "seats"), [(2, 1), (7, 1), (2000, 1), (9, 4), (2000, 1000)])
def test_reported_lead_and_epsilon_are_minimal(m, seats):
    compute_bound = Scenario(m, seats).compute_probability_bound
    arguments = "--candidates", m, "--seats", seats
    for entry in run_plan(*arguments, "--epsilon", "1/3")["leads"]:
        name, epsilon, lead = entry["mechanism"], Fraction(1, 3), entry["lead"]
        if name == "rr":
            assert lead is None
            continue
        probability = Fraction(entry["chance"])
        assert compute_bound(name, epsilon, lead - 1) < probability <= entry["chance_reached"]
    for entry in run_plan(*arguments, "--lead", 40)["epsilons"]:
        name, epsilon = entry["mechanism"], Fraction(entry["epsilon"])
        probability = Fraction(entry["chance"])
        assert compute_bound(name, epsilon * Fraction(999, 1000), 40) < probability
        assert compute_bound(name, epsilon, 40) >= probability


def test_plan_lists_the_mechanisms_that_support_the_seats():
    def get_mechanisms(*arguments):
        return {entry["mechanism"] for entry in run_plan("--candidates", 5, *arguments)["leads"]}

    assert get_mechanisms() == set(MECHANISMS)
    assert get_mechanisms("--seats", 5, "--ordered") == {"maximin"}


def test_plan_handles_extreme_arguments(tmp_path):
    arguments = "plan", "--candidates", 2, "--plot", tmp_path / "plan.png"
    epsilons = "--epsilon", "1e-400", "--epsilon", "1e400"
    rows = invoke_cli(*arguments, *epsilons, "--chance", 0.9).stdout.splitlines()
    assert "over 1e+12" in rows[4]
    assert rows[5].split()[2:] == ["1"] * len(MECHANISMS)
    rows = invoke_cli(*arguments, "--lead", 10**12, "--chance", 0.4).stdout.splitlines()
    assert rows[4].split()[2:] == ["any"] * len(MECHANISMS)
