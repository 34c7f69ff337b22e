"""A single draw from the coarse table gives the winner that the table gives to the same word."""

import secrets
from itertools import accumulate
from random import Random
from unittest.mock import patch

import pytest

import dpcondorcet as dpc
from dpcondorcet.mechanisms import MECHANISMS
from dpcondorcet.selection import elections
from support import LIBRARY, generate_margins


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("precision", [1, 6, 12, 13, 128])
@pytest.mark.parametrize("noise", [{"epsilon": "1/3"}, {"epsilon": 40}, {"beta": 7}])
def test_words_at_every_distance_from_a_boundary_select_the_winner_of_the_table(
    mechanism, precision, noise
):
    tally = dpc.Tally(range(5), generate_margins(Random(precision), 5, 9), 9)
    law = dpc.law(tally, mechanism=mechanism, precision=precision, **noise)
    distances = [1, *(2**law.bits >> shift for shift in range(2, min(law.bits, 24)))]
    for boundary in accumulate(law.cells, initial=0):
        for word in (boundary + step for d in distances for step in (-d, d - 1)):
            if not word >> law.bits:
                assert elections.find_winner(tally, law.parameters, word) == law.winner_for(word)


def test_seeded_draws_equal_those_of_the_table_and_seldom_compute_it():
    tally = dpc.Tally(range(200), generate_margins(Random(1), 200, 99), 99)
    expected = list(map(dpc.law(tally, epsilon="1/10").draw, range(100)))
    with patch.object(
        elections, "compute_distribution", wraps=elections.compute_distribution
    ) as spy:
        assert [dpc.draw(tally, epsilon="1/10", seed=seed) for seed in range(100)] == expected
    assert spy.call_count <= 3


@pytest.mark.parametrize("offset", [0, 2**132], ids=["table", "coarse table"])
def test_draw_requests_one_word_of_k_bits(offset, monkeypatch):
    tally, requests = dpc.tally(LIBRARY), []
    law = dpc.law(tally, epsilon="1/50")
    word = law.cells[0] + offset
    monkeypatch.setattr(secrets, "randbits", lambda bits: requests.append(bits) or word)
    assert (dpc.draw(tally, epsilon="1/50"), requests) == (law.candidates[1], [law.bits])
