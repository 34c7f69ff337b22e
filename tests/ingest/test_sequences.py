"""Lists and arrays."""

import numpy as np
import pytest

import dpcondorcet as dpc

ABC = ["A", "B", "C"]
ORDERS = [[0, 1, 2], [0, 1, 2], [1, 0, 2]]
MARGINS = [[0, 1, 3], [-1, 0, 3], [-3, -3, 0]]


@pytest.mark.parametrize(
    ("source", "options", "candidates"),
    [
        (ORDERS, {}, [0, 1, 2]),
        (ORDERS, {"candidates": ABC}, ABC),
        (iter([("A", "B"), ("a", None, "b", "C"), ["B", {"A"}]]), {}, ABC),
        ([[1, 2], [2, 1]], {"candidates": ["1", "2", "3"], "counts": (2, 1)}, ["1", "2", "3"]),
        (list(np.array(ORDERS)), {}, [0, 1, 2]),
        (np.array(ORDERS, np.uint8), {}, [0, 1, 2]),
        (np.array(ORDERS, np.uint64) + 1, {}, [1, 2, 3]),
        (np.array(ORDERS) * 10**9, {}, [0, 10**9, 2 * 10**9]),
        (np.asfortranarray(ORDERS)[:, :2], {"candidates": ABC}, ABC),
        (np.array(ORDERS[1:]), {"counts": np.array([2, 1])}, [0, 1, 2]),
        (np.array(ABC)[ORDERS], {}, ABC),
    ],
)
def test_rankings_in_any_container(source, options, candidates):
    tally = dpc.tally(source, **options)
    assert (tally.candidates, tally.margins, tally.total) == (candidates, MARGINS, 3)
    assert list(map(type, tally.candidates)) == list(map(type, candidates))


@pytest.mark.parametrize("width", [3, 6])
def test_array_with_repeats_matches_lists(width):
    array = np.random.default_rng(width).integers(0, 6, (20_000, width))
    rows, counts = np.unique(array, axis=0, return_counts=True)
    tied_form = [[[candidate] for candidate in row] for row in rows.tolist()]
    assert dpc.tally(array) == dpc.tally(tied_form, counts=counts)


def test_only_candidates_or_array_shape_declares_the_list():
    assert not dpc.tally(ORDERS).provenance.is_declared
    assert not dpc.tally(np.array(ORDERS) + 1).provenance.is_declared
    assert dpc.tally(np.array(ORDERS)).provenance.is_declared
    assert dpc.tally(ORDERS, candidates=ABC).provenance.is_declared


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "no ballots"),
        (7, {}, "holds no ballots"),
        ([ABC, "ABC"], {}, "ballot 2: .*got a str"),
        ([{"A": 2, "B": 1}], {}, "got a dict"),
        ([[["A", ["B"]]]], {}, "neither a name"),
        ([ABC, ["D"]], {"candidates": ABC}, "ballot 2: 'D' is not"),
        (np.array([[0, 1], [0, 3]]), {"candidates": ABC}, "ballot 2: '3' is not"),
        (np.array([[0, 1], [0, -1]]), {}, "ballot 2: -1 is not"),
        ([ABC, ABC], {"weights": [1, 0]}, "ballot 2: the weight is 0"),
        ([ABC, ABC], {"counts": [1]}, "one number for each"),
        ([ABC], {"weights": [1, 1]}, "one number for each"),
        ([[1, 0], [True, 0]], {}, "ballot 2: .*True or False"),
        ([[1, 0], [1, [2, False]]], {}, "ballot 2: .*True or False"),
        ([["A", 1], ["A", np.True_]], {"candidates": ABC}, "ballot 2: .*True or False"),
        (np.array([[True, False]]), {}, "True or False"),
        ([ABC], {"counts": [True]}, "ballot 1: the count"),
        ([["X"], ["Y"]], {"candidates": ABC, "ignore_unlisted": True}, "every name"),
        ([ABC], {"scores": True}, "does not apply"),
        ([ABC], {"unranked": "first"}, "'last' or 'ignored'; got 'first'"),
    ],
)
def test_invalid_objects_are_rejected(source, options, message):
    with pytest.raises(dpc.InputError, match=message):
        dpc.tally(source, **options)
