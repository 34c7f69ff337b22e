from fractions import Fraction
from itertools import permutations
from math import factorial
from random import Random

import pytest
from flint import arb, arb_poly, ctx, fmpq

from dpcondorcet_reference import (
    MECHANISMS,
    SELECTION_MECHANISMS,
    Election,
    Problem,
    compute_distribution,
    compute_outcome_distribution,
    compute_selection_distribution,
    get_mechanism,
    parse_problem,
    parse_selection_problem,
)
from support import (
    assert_encloses,
    build_problem,
    build_reference_problem,
    compute_arb_distribution,
    generate_margins,
)


def build_margin_problem(mechanism, margins, total, beta):
    return build_reference_problem(margins, total, mechanism=mechanism, beta=beta, precision=1)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_bounds_enclose_the_definition_in_arb(mechanism):
    rng = Random(mechanism)
    for _ in range(150):
        m, bits = rng.choice((2, 3, 4, 9, 40)), rng.randint(1, 300)
        total = rng.choice((2, 1000, 2**32, 10**30))
        margins = generate_margins(rng, m, total if m < 40 else 1)
        beta = Fraction(rng.randint(1, 999), 7) * Fraction(2) ** rng.randint(-12, 5)
        bounds = compute_distribution(build_margin_problem(mechanism, margins, total, beta), bits)
        with ctx.workprec(1200):
            assert_encloses(bounds, compute_arb_distribution(mechanism, margins, total, beta), bits)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_bounds_enclose_the_definition_across_the_negligible_weight_cutoff(mechanism):
    margins = [[0, 0, 1, 2], [0, 0, 1, 1], [-1, -1, 0, 1], [-2, -1, -1, 0]]
    for beta in map(Fraction, range(10, 420, 3)):
        bounds = compute_distribution(build_margin_problem(mechanism, margins, 2, beta), 16)
        with ctx.workprec(2000):
            assert_encloses(bounds, compute_arb_distribution(mechanism, margins, 2, beta), 16)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_two_candidates_match_the_closed_form(mechanism):
    problem = parse_problem(build_problem({"AB": 3, "BA": 1}, mechanism, beta=3))
    with ctx.workprec(600):
        beta, d = arb(3), arb(1) / 2
        loser = {
            "lap": (-beta * d).exp() / 2,
            "exp": (1 - (beta * d / 4).tanh()) / 2,
            "rr": (1 - (beta / 2).tanh()) / 2,
            "maximin": (1 - (beta * d / 2).tanh()) / 2,
            "permute-and-flip": (-beta * d).exp() / 2,
        }[mechanism]
        assert_encloses(compute_distribution(problem, 200), [1 - loser, loser], 200)


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("beta", ["1e-400", "1", "1e11", "1e400"])
@pytest.mark.parametrize("names", ["ABC", "ABCD", "ABCDEFG"])
def test_symmetric_cycle_is_uniform(mechanism, beta, names):
    ballots = {names[i:] + names[:i]: 1 for i in range(len(names))}
    problem = parse_problem(build_problem(ballots, mechanism, beta=beta))
    for low, high in compute_distribution(problem, 100):
        assert low <= Fraction(1, len(names)) <= high <= low + Fraction(1, 2**100)


def test_chain_is_geometric_under_exp():
    bounds = compute_distribution(parse_problem(build_problem({"ABCDE": 1}, "exp", beta=2)), 100)
    with ctx.workprec(400):
        weights = [arb(-index).exp() for index in range(5)]
        assert_encloses(bounds, [weight / sum(weights) for weight in weights], 100)


def test_many_ties_do_not_reduce_precision():
    """Each tied candidate's product is near 2^-m, and the last one's decay is negligible."""
    margins = [[0] * 190 + [1] for _ in range(190)] + [[-1] * 190 + [0]]
    bounds = compute_distribution(build_margin_problem("lap", margins, 1, 10**6), 8)
    assert sum(high - low for low, high in bounds) <= Fraction(1, 2**8)


def test_large_product_offsets_small_decay():
    """Candidate 0 has a decay near 2^-147 and a product 2^147 times that of the others."""
    m = 150
    margins = [[0] * m for _ in range(m)]
    for b in range(1, m):
        margins[0][b] = -102 if b == 1 else 5
        margins[b][0] = -margins[0][b]
    bounds = compute_distribution(build_margin_problem("lap", margins, 102, 102), 8)
    with ctx.workprec(1200):
        balls = compute_arb_distribution("lap", margins, 102, Fraction(102))
        assert balls[0] > 0.01
        assert_encloses(bounds, balls, 8)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_bounds_stay_between_zero_and_one(mechanism):
    problem = parse_problem(build_problem({"AB": 1}, mechanism, beta="1e400"))
    winner, loser = compute_distribution(problem, 20)
    assert (winner.high, loser.low) == (1, 0)
    assert compute_outcome_distribution(problem, 20) == [winner, loser]


def test_unknown_mechanism_is_an_error():
    problem = Problem(Election("AB", [[0, 1], [-1, 0]], 1, 1), "borda", 1, Fraction(1), None)
    with pytest.raises(ValueError, match=r"^mechanism must be one of exp, .*; got 'borda'$"):
        compute_distribution(problem, 8)


@pytest.mark.parametrize("name", MECHANISMS)
def test_registry_flags_describe_the_distribution(name):
    def compute_lower_bounds(margins):
        bounds = compute_distribution(build_margin_problem(name, margins, 50, 5), 64)
        return [low for low, _ in bounds]

    narrow_winner = compute_lower_bounds([[0, 1, 1], [-1, 0, 50], [-1, -50, 0]])
    same_signs = compute_lower_bounds([[0, 3, 3], [-3, 0, 1], [-3, -1, 0]])
    mechanism = get_mechanism(name)
    assert mechanism.is_condorcet_consistent == (narrow_winner[0] == max(narrow_winner))
    assert mechanism.signs_only == (narrow_winner == same_signs)
    assert mechanism.in_paper == mechanism.has_factors == (name in ("exp", "lap", "rr"))


def enumerate_permute_and_flip(acceptance):
    """Run the mechanism on every visiting order."""
    probabilities = [arb(0)] * len(acceptance)
    for order in permutations(range(len(acceptance))):
        reach_probability = arb(1) / factorial(len(acceptance))
        for index in order:
            probabilities[index] += reach_probability * acceptance[index]
            reach_probability *= 1 - acceptance[index]
    return probabilities


def build_selection_problem(scores, mechanism, epsilon=1, sensitivity=1):
    parameters = {"epsilon": str(epsilon), "sensitivity": str(sensitivity), "precision": 40}
    scores = list(map(str, scores))
    return parse_selection_problem({"scores": scores, "mechanism": mechanism, **parameters})


@pytest.mark.parametrize("mechanism", SELECTION_MECHANISMS)
def test_selection_matches_enumeration(mechanism):
    rng = Random(mechanism)
    for _ in range(120):
        scale, bits = rng.choice((1, 10, 1000)), rng.randint(1, 200)
        scores = [
            Fraction(rng.randint(-3, 3) * scale, rng.randint(1, 3))
            for _ in range(rng.randint(1, 6))
        ]
        epsilon, sensitivity = Fraction(rng.randint(1, 9), 4), Fraction(rng.randint(1, 9), 5)
        problem = build_selection_problem(scores, mechanism, epsilon, sensitivity)
        with ctx.workprec(800):
            exponents = [epsilon * (score - max(scores)) / (2 * sensitivity) for score in scores]
            weights = [arb(fmpq(*x.as_integer_ratio())).exp() for x in exponents]
            if mechanism == "exponential":
                expected = [weight / sum(weights) for weight in weights]
            else:
                expected = enumerate_permute_and_flip(weights)
            assert_encloses(compute_selection_distribution(problem, bits), expected, bits)


def test_permute_and_flip_matches_the_integral_at_2000_candidates():
    rng = Random(1)
    scores = [0, -2, -9, *(rng.choice((0, -2, -9)) for _ in range(1997))]
    bounds = compute_selection_distribution(build_selection_problem(scores, "permute-and-flip"), 64)
    with ctx.workprec(3000):
        acceptance = {score: (arb(score) / 2).exp() for score in scores}
        expected = {}
        for score, q in acceptance.items():
            product = arb_poly([q])
            for other, other_q in acceptance.items():
                product *= arb_poly([1, -other_q]) ** (scores.count(other) - (other == score))
            expected[score] = product.integral()(arb(1))
        assert_encloses(bounds, [expected[score] for score in scores], 64)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_progress_is_reported_for_each_candidate(mechanism):
    done_counts = []
    compute_distribution(parse_problem(build_problem({"ABC": 1}, mechanism)), 8, done_counts.append)
    assert done_counts == [1, 2, 3]
