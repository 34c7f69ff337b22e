from fractions import Fraction

import numpy as np
import pytest

import dpcondorcet as dpc

AB = ["A", "B"]


@pytest.mark.parametrize(
    ("candidates", "margins", "total", "message"),
    [
        (AB, [[0, 1], [1, 0]], 3, "not minus"),
        (AB, [[1, 1], [-1, 0]], 3, "not minus"),
        (AB, [[0, 4], [-4, 0]], 3, "larger than the total"),
        (AB, np.array([[0, -(2**63)], [-(2**63), 0]]), 3, "larger than the total"),
        (AB, np.array([[0, 1], [255, 0]], np.uint8), 300, "not minus"),
        (AB, [[0, 0], [0, 0]], 0, "above 0"),
        (AB, [[0, 1], [-1]], 3, "2 rows of 2"),
        (AB, [[0, float("nan")], [0, 0]], 3, "a margin"),
        (["A"], [[0]], 3, "fewer than two"),
        (["A", "A"], [[0, 0], [0, 0]], 3, "two candidates are named"),
        ("AB", [[0, 0], [0, 0]], 3, "must be a list"),
        (range(2001), [], 3, "2,000"),
    ],
)
def test_constructor_validates_margins(candidates, margins, total, message):
    with pytest.raises(dpc.InputError, match=message):
        dpc.Tally(candidates, margins, total)


@pytest.mark.parametrize("margin", [1, 2**63 + 1, Fraction(1, 3), 10**5000], ids=range(4))
def test_json_round_trips_exactly(margin):
    tally = dpc.Tally(AB, [[0, margin], [-margin, 0]], 2 * margin)
    written = tally.to_json()
    assert dpc.Tally(written["candidates"], written["margins"], written["total"]) == tally
    assert (tally.margins[0][1], written["condorcet_winner"]) == (margin, "A")


def test_fractional_margins_need_max_weight():
    assert dpc.draw(dpc.Tally(AB, [[0, 1], [-1, 0]], 1), epsilon=99) == "A"
    weighted = dpc.Tally(AB, [[0, 0.5], [-0.5, 0]], 1)
    with pytest.raises(dpc.InputError, match="max-weight"):
        dpc.law(weighted, epsilon=1)
    assert dpc.draw(weighted, epsilon=999, max_weight=1) == "A"


def test_tally_is_immutable_and_its_repr_hides_margins():
    tally = dpc.tally([AB], counts=[731])
    tally.candidates.clear()
    assert tally.candidates == AB
    with pytest.raises(ValueError, match="read-only"):
        tally.scaled_margins[0, 1] = 0
    assert "731" not in repr(tally)


def test_sums_match_names_and_stay_exact():
    first = dpc.tally([["A", "B"]], weights=["1/3"])
    second = dpc.tally([["C", "b"]], counts=[2**70])
    assert sum([first, second]) == dpc.tally([AB, ["C", "B"]], weights=["1/3", 2**70])
    declared = dpc.tally([AB], candidates=AB)
    assert (declared + dpc.tally([AB], candidates=AB[::-1])).margins == [[0, 2], [-2, 0]]


def test_sum_has_the_provenance_of_its_least_private_part():
    bounded = dpc.tally([AB], candidates=AB, weights=[2], max_weight=3)
    both = (bounded + dpc.tally([AB], candidates=AB)).provenance
    assert (both.is_declared, both.largest_weight, both.max_weight) == (True, 2, 3)
    both = (bounded + dpc.tally([AB], weights=[2.5])).provenance
    assert (both.is_declared, both.largest_weight, both.max_weight) == (False, 2.5, None)


def test_sum_rejects_incompatible_candidate_lists():
    with pytest.raises(dpc.InputError, match="different candidates"):
        dpc.tally([AB], candidates=AB) + dpc.tally([AB], candidates=[*AB, "C"])
    with pytest.raises(dpc.InputError, match="have no entry for 'C'"):
        dpc.Tally(AB, [[0, 1], [-1, 0]], 1) + dpc.tally([["A", "C"]])
