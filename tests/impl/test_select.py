import itertools
from decimal import Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from flint import arb, ctx, fmpq

import dpcondorcet as dpc
from dpcondorcet.mechanisms import SELECTION_MECHANISMS
from dpcondorcet.toolkit import compute_selection_table


def compute_cells(scores, epsilon=1, sensitivity=1, **arguments):
    table = compute_selection_table(scores, epsilon=epsilon, sensitivity=sensitivity, **arguments)
    return table.cells


@pytest.mark.parametrize(
    ("mechanism", "compute_expected"),
    [("exponential", lambda q: q / (1 + q)), ("permute-and-flip", lambda q: q / 2)],
)
def test_two_scores_match_the_closed_form(mechanism, compute_expected):
    cells = compute_cells(["-1/3", "5/2"], "3/4", "7/5", mechanism=mechanism, precision=200)
    with ctx.workprec(300):
        q = (-arb(fmpq(3, 4) * fmpq(17, 6) / (2 * fmpq(7, 5)))).exp()
        assert abs(arb(cells[0]) / sum(cells) - compute_expected(q)) < arb(2) ** -200


@pytest.mark.parametrize("mechanism", SELECTION_MECHANISMS)
def test_neighbouring_scores_are_pure_dp_as_computed(mechanism):
    rng = Random(mechanism)
    # The first two gaps are where float64 samplers reach probability 0.
    for gap in (73, 74, *range(0, 40, 3), 1490, 10**400):
        scores = [gap, *(rng.randint(-2, 2) for _ in range(rng.randint(1, 3)))]
        for precision in (1, 10, 53):
            cells = compute_cells(scores, mechanism=mechanism, precision=precision)
            for changes in itertools.product((-1, 1), repeat=len(scores)):
                neighbour = [score + change for score, change in zip(scores, changes, strict=True)]
                other = compute_cells(neighbour, mechanism=mechanism, precision=precision)
                with ctx.workprec(200):
                    assert all(a < arb.const_e() * b for a, b in zip(cells, other, strict=True))


def test_equal_scores_of_any_type_give_the_same_table():
    expected = compute_cells([6, -1, 0], sensitivity=2)
    for scores in (
        [3.0, -0.5, -0.0],
        ("3", Fraction(-1, 2), Decimal(0)),
        np.array([3, -0.5, 0], dtype=np.float32),
        iter([np.int8(3), np.float16(-0.5), 0]),
    ):
        assert compute_cells(scores) == expected


def test_floats_have_their_exact_binary_value():
    assert compute_cells([2.0**70, 2.0**70 + 2**18], sensitivity=2**18) == compute_cells([0, 1])
    assert compute_cells([0.0, 0.1], sensitivity=0.1) == compute_cells([0, 1])


@pytest.mark.parametrize("mechanism", SELECTION_MECHANISMS)
def test_select_returns_a_python_index(mechanism):
    arguments = {"epsilon": 1, "sensitivity": 1, "mechanism": mechanism}
    index = dpc.select(np.array([-1e308, 1e308, 5e-324]), **arguments)
    assert (type(index), index) == (int, 1)
    assert dpc.select([7], **arguments) == 0
    assert dpc.select([0] * 40_000 + [10**4], **arguments) == 40_000
    assert {dpc.select([0, 0, 1], seed=seed, **arguments) for seed in range(60)} == {0, 1, 2}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": []}, "scores is empty"),
        ({"scores": "12"}, "got a str"),
        ({"scores": {0: 1}}, "got a dict"),
        ({"scores": np.zeros((2, 2))}, "one dimension; got 2"),
        ({"scores": [1, float("nan")]}, r"scores\[1\] is 'nan'"),
        ({"scores": [None]}, r"scores\[0\] must be a number"),
        ({"scores": itertools.count()}, "limit of 1,000,000"),
        ({"scores": [Fraction(1, 2**600_000), Fraction(1, 3**400_000)]}, "common denominator"),
        ({"scores": [0] * 30_000, "precision": 10**5}, "lower the precision"),
        ({"sensitivity": 0}, "sensitivity is 0"),
        ({"epsilon": -1}, "epsilon is -1"),
        ({"mechanism": "exp"}, "exponential, permute-and-flip; got 'exp'"),
    ],
)
def test_invalid_arguments_are_named(arguments, message):
    with pytest.raises(dpc.InputError, match=message):
        dpc.select(**{"scores": [1, 2], "epsilon": 1, "sensitivity": 1, **arguments})
