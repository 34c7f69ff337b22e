"""Every path of the arithmetic, against the reference."""

import random
from fractions import Fraction

import numpy as np
import pytest

import dpcondorcet as dpc
from dpcondorcet.election import counter, pairwise
from dpcondorcet.ingest.core import batch
from dpcondorcet.ingest.readers import sequences
from ingest.support import Election, compute_expected_margins, generate_groups, get_margins

WEIGHTS = {
    "one": lambda rng: 1,
    "counts": lambda rng: rng.randrange(1, 1000),
    "near the end of int64": lambda rng: rng.randrange(2**43, 2**46),
    "long": lambda rng: rng.randrange(2**62, 2**200),
    "two limbs": lambda rng: rng.randrange(2**62, 2**80),
    "beyond the limbs": lambda rng: rng.randrange(2**300),
    "few denominators": lambda rng: Fraction(rng.randrange(1, 9), rng.randrange(1, 9)),
    "many denominators": lambda rng: Fraction(1, rng.randrange(2**90, 2**100)),
}


def check_margins(m, ballots, unranked, declared=True):
    names = list(range(m))
    tally = dpc.tally(
        [groups for groups, _ in ballots],
        weights=[weight for _, weight in ballots],
        unranked=unranked,
        candidates=names if declared else None,
    )
    assert get_margins(tally) == compute_expected_margins(Election(names, ballots), unranked)
    assert {type(value) for value in tally.scaled_margins.tolist()[0]} == {int}


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("unranked", ["last", "ignored"])
@pytest.mark.parametrize("n", [1, 16, 17, 64, 65, 200])
def test_margins_match_reference_at_each_batch_size(weight, unranked, n):
    rng = random.Random(n)
    ballots = [(generate_groups(rng, 5, ties=True), WEIGHTS[weight](rng)) for _ in range(n)]
    check_margins(5, ballots, unranked)


@pytest.mark.parametrize("weight", ["counts", "long"])
@pytest.mark.parametrize("unranked", ["last", "ignored"])
def test_sparse_path_matches_reference(weight, unranked, monkeypatch):
    monkeypatch.setattr(pairwise, "_MaskSummer", None)
    rng = random.Random(3)
    ballots = []
    for _ in range(25):
        few = rng.sample(range(rng.choice([8, 70])), 5)
        groups = [[few[c] for c in group] for group in generate_groups(rng, 5, ties=True)]
        ballots.append((groups, WEIGHTS[weight](rng)))
    check_margins(70, ballots, unranked)


@pytest.mark.parametrize("weight", ["counts", "long"])
@pytest.mark.parametrize("unranked", ["last", "ignored"])
@pytest.mark.parametrize(
    "last_ballot", [[], [[[0], [1, 2], *([c] for c in range(3, 45))]], [[[9]]]]
)
def test_permutation_path_matches_reference(weight, unranked, last_ballot, monkeypatch):
    monkeypatch.setattr(pairwise, "_COMPARISONS_PER_STEP", 5000)
    rng = random.Random(5)
    orders = [[[c] for c in rng.sample(range(45), 45)] for _ in range(20)] + last_ballot
    check_margins(45, [(order, WEIGHTS[weight](rng)) for order in orders], unranked)


@pytest.mark.parametrize("first", [0, 250, -3, 2**31 - 3, 2**40])
@pytest.mark.parametrize("step", [1, 7, 2**15])
@pytest.mark.parametrize("last_mark_tied", [False, True])
def test_integer_names_at_any_offset_and_step(first, step, last_mark_tied):
    rng, names = random.Random(7), [first + step * c for c in range(6)]
    orders = [rng.sample(range(6), rng.randrange(2, 7)) for _ in range(40)]
    lists = [[names[c] for c in order] for order in orders]
    if last_mark_tied:
        lists[-1][-1] = [lists[-1][-1]]
    ballots = [([[c] for c in order], 1) for order in orders]
    assert get_margins(dpc.tally(lists, candidates=names)) == compute_expected_margins(
        Election(names, ballots), "last"
    )


@pytest.mark.parametrize("m", [254, 255, 256])
def test_ranks_at_the_uint8_boundary(m):
    order = list(range(m))
    margins = dpc.tally([order, order[:-1]], candidates=[*order, m]).margins
    assert (margins[m - 2][m - 1], margins[m - 1][m], margins[0][m]) == (2, 1, 2)


@pytest.mark.parametrize("weight", [*WEIGHTS, "past int64 only together"])
@pytest.mark.parametrize("declared", [True, False])
def test_buffered_batches_match_reference(weight, declared, monkeypatch):
    monkeypatch.setattr(sequences, "_LISTS_PER_BATCH", 2)
    rng = random.Random(6)
    generate_weight = WEIGHTS.get(weight, lambda rng: 2**49)
    ballots = [
        (generate_groups(rng, min(30, 2 + i), True), generate_weight(rng)) for i in range(60)
    ]
    check_margins(30, [*ballots, ([[c] for c in range(30)], 1)], "last", declared)


def test_small_batches_are_buffered_before_counting(monkeypatch):
    widths = []

    def count_wins(ranks, *arguments):
        widths.append(ranks.shape[1])
        return pairwise.count_wins(ranks, *arguments)

    monkeypatch.setattr(sequences, "_LISTS_PER_BATCH", 2)
    monkeypatch.setattr(counter, "count_wins", count_wins)
    assert dpc.tally([list(range(9))] * 45).margins[0][8] == 45
    assert widths == [20, 20, 5]


@pytest.mark.parametrize("weight", WEIGHTS)
def test_candidates_first_seen_in_a_later_batch(weight, monkeypatch):
    monkeypatch.setattr(sequences, "_LISTS_PER_BATCH", 7)
    monkeypatch.setattr(sequences, "_ROWS_PER_BATCH", 7)
    monkeypatch.setattr(batch, "_CELLS_PER_MATRIX", 40)
    rng = random.Random(4)
    ballots = [(generate_groups(rng, 1 + i // 10, True), WEIGHTS[weight](rng)) for i in range(80)]
    check_margins(8, [*ballots, ([[7]], 1)], "last", declared=False)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("scale", [1, 1e-9, 1e9, 1e-30])
def test_float_weights_are_their_shortest_decimals(dtype, scale):
    rng = np.random.default_rng(1)
    rankings = rng.permuted(np.tile(np.arange(4), (5000, 1)), axis=1)
    weights = (rng.uniform(0.001, 30, len(rankings)) * scale).astype(dtype)
    tally = dpc.tally(rankings, weights=weights)
    exact = dpc.tally(rankings, weights=[Fraction(str(weight)) for weight in weights])
    assert (tally, tally.denominator) == (exact, exact.denominator)
    assert tally.provenance.largest_weight == Fraction(str(weights.max()))


@pytest.mark.parametrize("tie_probability", [0.002, 1])
@pytest.mark.parametrize("tie_type", [list, tuple, set, np.array])
def test_occasional_ties_in_lists_match_reference(tie_probability, tie_type, monkeypatch):
    monkeypatch.setattr(sequences, "_LISTS_PER_BATCH", 100)
    rng, names = random.Random(8), list("ABCDEF")
    ballots = [(generate_groups(rng, 6, rng.random() < tie_probability), 1) for _ in range(1500)]
    rankings = [
        [
            names[group[0]] if len(group) == 1 else tie_type([names[c] for c in group])
            for group in groups
        ]
        for groups, _ in ballots
    ]
    assert get_margins(dpc.tally(rankings)) == compute_expected_margins(Election(names, ballots))


def test_counts_whose_sum_overflows_int64():
    counts = np.full(5000, 2**52)
    assert dpc.tally([["A", "B"]] * 5000, counts=counts, weights=counts).total == 5000 * 2**104
