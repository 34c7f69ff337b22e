from fractions import Fraction
from math import lcm
from random import Random

import pytest

from dpcondorcet_reference import Election, count_ballots


def count_pairs(m, ballots):
    def compare_ranks(first, second):
        return 0 if None in (first, second) else (first < second) - (first > second)

    return [
        [sum(w * compare_ranks(ranks[a], ranks[b]) for ranks, w in ballots) for b in range(m)]
        for a in range(m)
    ]


def test_packed_counters_match_pairwise_comparison():
    rng = Random(1)
    for _ in range(400):
        m = rng.randint(2, 7)
        rank_choices = rng.choice(([0, 1], range(-3, 300), [None, 0, 1, 2], [None]))
        weights = [0, 1, 1, 2**16 - 1, 2**31, 10**40, Fraction(1, 6), Fraction(7, 2**70 + 1)]
        weight_choices = rng.sample(weights, 3)
        ballots = [
            (rng.choices(rank_choices, k=m), rng.choice(weight_choices))
            for _ in range(rng.randint(0, 12))
        ]
        election = count_ballots(range(m), iter(ballots))
        margins = [[election.get_margin(a, b) for b in range(m)] for a in range(m)]
        assert margins == count_pairs(m, ballots)
        assert election.total == sum(weight for _, weight in ballots)
        assert election.denominator == lcm(*(weight.denominator for _, weight in ballots))


def test_blocks_match_single_ballots():
    rng = Random(2)
    for _ in range(200):
        m, blocks, ballots = rng.randint(2, 7), [], []
        for weight in rng.choices([1, 3, 2**14, Fraction(1, 6)], k=3):
            rows = [rng.choices([0, 1, 64, 126, 127], k=m) for _ in range(rng.randint(0, 9))]
            blocks.append((b"".join(map(bytes, rows)), weight))
            ballots += [(row, weight) for row in rows]
        election = count_ballots(range(m), blocks)
        margins = [[election.get_margin(a, b) for b in range(m)] for a in range(m)]
        assert margins == count_pairs(m, ballots)
        assert election.total == sum(weight for _, weight in ballots)


@pytest.mark.parametrize("block", [bytes([0, 128]), bytes([0, 1, 0])])
def test_malformed_block_is_an_error(block):
    with pytest.raises(ValueError, match="2 ranks below 128"):
        count_ballots("AB", [(block, 1)])


@pytest.mark.parametrize("total", [2**bits + step for bits in (16, 32, 64) for step in (-1, 0, 1)])
def test_counters_do_not_carry_at_field_capacity(total):
    election = count_ballots("ABC", [((0, 1, 2), total - 1), ((0, 1, 2), 1)])
    expected = [[0, total, total], [-total, 0, total], [-total, -total, 0]]
    assert election == Election("ABC", expected, total, 1)


def test_tie_between_fractional_sums_is_exact():
    weights = Fraction(1, 10), Fraction(2, 10), Fraction(3, 10)
    election = count_ballots("AB", zip([(0, 1), (0, 1), (1, 0)], weights, strict=True))
    assert election == Election("AB", [[0, 0], [0, 0]], 6, 10)
    assert election.find_condorcet_winner() is None


def test_margin_of_one_vote_makes_a_condorcet_winner():
    assert count_ballots("AB", [((1, 0), 1)]).find_condorcet_winner() == 1
