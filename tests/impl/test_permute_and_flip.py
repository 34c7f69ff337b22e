from fractions import Fraction
from itertools import permutations
from math import factorial
from random import Random
from unittest.mock import Mock

import pytest
from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

import dpcondorcet as dpc
from dpcondorcet.mechanisms import MECHANISMS, permute_and_flip
from support import LIBRARY, generate_margins


def simulate_all_orders(q):
    """Visit the candidates in every order, accepting each with its probability q."""
    probabilities = [arb(0)] * len(q)
    for order in permutations(range(len(q))):
        remaining = arb(1) / factorial(len(q))
        for index in order:
            probabilities[index] += remaining * q[index]
            remaining *= 1 - q[index]
    return probabilities


def integrate_definition(losses, rate):
    q = {loss: (-arb(rate * (loss - min(losses)))).exp() for loss in set(losses)}
    product = arb_poly([1])
    for loss in losses:
        product *= arb_poly([1, -q[loss]])
    probabilities = {}
    for loss, value in q.items():
        coefficient = integral = arb(0)
        for degree in range(len(losses)):  # synthetic division by 1 − q·t
            coefficient = product[degree] + value * coefficient
            integral += coefficient / (degree + 1)
        probabilities[loss] = value * integral
    return [probabilities[loss] for loss in losses]


def test_table_matches_the_process_over_all_orders():
    rng = Random(1)
    for _ in range(150):
        m, total, precision = rng.randint(2, 5), rng.choice((1, 9, 2**70)), rng.choice((1, 40, 300))
        margins = generate_margins(rng, m, total)
        beta = Fraction(rng.randint(1, 99), 7) * Fraction(2) ** rng.choice((-90, -3, 0, 3, 6))
        tally = dpc.Tally(range(m), margins, total)
        law = dpc.law(tally, beta=beta, mechanism="permute-and-flip", precision=precision)
        scores = [min(row[:a] + row[a + 1 :]) for a, row in enumerate(margins)]
        rate = fmpq(*beta.as_integer_ratio()) / (2 * total)
        with ctx.workprec(500):
            expected = simulate_all_orders([arb(rate * (s - max(scores))).exp() for s in scores])
            for cell, probability in zip(law.cells, expected, strict=True):
                assert abs(cell - probability * 2**law.bits) < 1.5


@pytest.mark.parametrize(
    ("count", "max_loss", "rate", "resolution", "method"),
    [
        (48, 30, fmpq(1, 1000), 140, "direct"),
        (30, 10**4, fmpq(1, 4), 20, "direct"),
        (70, 50, fmpq(1, 40), 140, "direct"),
        (120, 300, fmpq(1, 90), 10_000, "direct"),
        (300, 100, fmpq(1, 2), 140, "plain"),
        (400, 10**3, fmpq(1, 9), 8, "plain"),
        (600, 12, fmpq(1, 5), 10, "deflated"),
        (500, 40, fmpq(1, 60), 140, "deflated"),
        (500, 40, fmpq(1, 10), 140, "deflated"),
        (400, 60, fmpq(1, 10**30), 240, "complemented"),
        (400, 60, fmpq(1, 10**5), 30, "complemented"),
        (200, 2**80, fmpq(1, 2**2000), 2100, "complemented"),
    ],
)
def test_intervals_contain_the_integral_on_every_path(
    count, max_loss, rate, resolution, method, monkeypatch
):
    methods = ["direct"]
    integrate_series = permute_and_flip._integrate_series

    def record_method(roots, counts, moments, accuracy_bits, error_bits, *rest):
        methods.append("deflated" if rest else "complemented" if moments[1] < 0 else "plain")
        return integrate_series(roots, counts, moments, accuracy_bits, error_bits, *rest)

    monkeypatch.setattr(permute_and_flip, "_integrate_series", record_method)
    rng = Random(count)
    losses = [rng.randint(0, max_loss) for _ in range(count)]
    with ctx.workprec(53):
        weights = MECHANISMS["permute-and-flip"].compute_loss_weights(losses, rate, resolution)
    assert methods[-1] == method
    with ctx.workprec(2 * resolution + 3 * count + 500):
        intervals = [weights.intervals[index] for index in weights.interval_indices]
        expected = integrate_definition(losses, rate)
        best = losses.index(min(losses))
        for interval, probability in zip(intervals, expected, strict=True):
            assert (interval / intervals[best]).overlaps(probability / expected[best])
        assert sum(intervals).rad() * 2**resolution < sum(intervals)


@pytest.mark.parametrize("degree", [2, 5, 12])
@pytest.mark.parametrize("limit", [0.05, 0.3, 1])
def test_truncation_bounds_hold_where_truncation_dominates(degree, limit):
    levels, counts, rate = [0, 1, 3, 9], [1, 9, 20, 30], fmpq(1, 2)
    losses = [level for level, count in zip(levels, counts, strict=True) for _ in range(count)]
    with ctx.workprec(400):
        expected = dict(zip(losses, integrate_definition(losses, rate), strict=True))
        q = [(-arb(rate * level)).exp() for level in levels]
        deflated = permute_and_flip._integrate_deflated(q, counts, limit, degree, 200)
        moments = [arb(1) / (j + 1) for j in range(24 + degree)]
        plain = permute_and_flip._integrate_series(q, counts, moments, 200, 200)
        for integrals in (deflated, plain):
            for level, value, integral in zip(levels, q, integrals, strict=True):
                assert integral.is_finite()
                assert (value * integral).contains(expected[level])


def test_precision_is_sufficient_across_regimes():
    rng = Random(2)
    for _ in range(120):
        count = rng.choice((2, 48, 49, 65, 200, 700))
        spread, power = rng.choice((1, 5, 60, 2**40)), rng.choice((1, 1, 4))
        losses = [int(spread * rng.random() ** power + 0.5) for _ in range(min(count, 60))]
        rate = fmpq(rng.randint(1, 9), spread) * fmpq(2) ** rng.choice(
            (-1200, -20, -5, -3, 0, 4, 9)
        )
        resolution = rng.choice((8, 60, 150))
        with ctx.workprec(53):
            intervals, _, counts, _ = MECHANISMS["permute-and-flip"].compute_loss_weights(
                rng.choices(losses, k=count), rate, resolution
            )
            total = sum(interval * n for interval, n in zip(intervals, counts, strict=True))
            assert total.rad() * 2 ** (resolution + 1) < total


def test_default_mechanism_depends_on_the_noise_parameter_and_seats():
    def get_default(source=LIBRARY, **arguments):
        return dpc.law(dpc.tally(source), **arguments).parameters.mechanism

    assert get_default(epsilon=1) == get_default(epsilon=1, seats=1) == "permute-and-flip"
    assert get_default(beta=1) == "exp"
    assert get_default(epsilon=1, seats=2) == get_default(beta=1, seats=2) == "maximin"
    stored = {"candidates": ["A", "B"], "ballots": [{"ranking": ["A"]}], "epsilon": "1"}
    assert get_default(stored) == "exp"
    assert get_default(stored, epsilon=1) == "permute-and-flip"
    assert get_default({**stored, "mechanism": "lap"}, epsilon=1) == "lap"


def test_omitted_candidates_widen_the_other_intervals():
    losses, rate = [0, 2**40, *[23 * 2**40] * 5], fmpq(1, 2**40)
    with ctx.workprec(53):
        intervals = MECHANISMS["permute-and-flip"].compute_loss_weights(losses, rate, 8).intervals
    assert intervals[2].mid() == 0
    with ctx.workprec(300):
        expected = integrate_definition(losses, rate)
        assert (intervals[1] / intervals[0]).contains(expected[1] / expected[0])


@pytest.mark.parametrize(
    ("levels", "rate", "uses_chirps"),
    [
        ([3, 5, 9, 11, 17], fmpq(1, 4), True),
        ([0, 1, 2, 7], fmpq(1, 10**9), True),
        ([0, 1, 2, 700], fmpq(1, 10**9), False),
        ([0, 1, 2, 7], fmpq(90), False),
    ],
)
def test_multipoint_evaluation_equals_horners_rule(levels, rate, uses_chirps):
    with ctx.workprec(300):
        q = [arb(rate * (levels[0] - level)).exp() for level in levels]
        polynomial = arb_poly([arb(-2) ** j / 7 for j in range(len(levels))])
        spy = Mock(wraps=polynomial)
        values = permute_and_flip._evaluate_multipoint(spy, q, levels, rate, 300)
        assert spy.evaluate.called != uses_chirps
        for value, point in zip(values, q, strict=True):
            assert value.overlaps(polynomial(point))
            assert value.rad() < 2.0**-280


@pytest.mark.parametrize("accuracy_bits", [-12, 0, 200])
def test_fixed_point_moments_contain_the_integrals(accuracy_bits):
    """The error is that of the floors at a low accuracy, and that of the roots at a high one."""
    counts, roots = [1, 4, 30], [fmpq(1), fmpq(2, 3), fmpq(1, 7)]
    with ctx.workprec(60):
        q = [arb(root, 2.0**-40) + 2.0**-41 for root in roots]
        moments = permute_and_flip._integrate_repeated_factors(q, counts, accuracy_bits)
    product = fmpq_poly([1, -roots[1]]) ** 3 * fmpq_poly([1, -roots[2]]) ** 29
    with ctx.workprec(400):
        for j in range(3):
            assert moments[j].contains(arb(product.left_shift(j).integral()(1)))
