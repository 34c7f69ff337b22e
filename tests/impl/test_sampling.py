import io
import math
import os
import secrets
from collections import Counter
from itertools import accumulate
from random import Random
from unittest.mock import Mock

import numpy as np
import pytest
from scipy import stats

import dpcondorcet as dpc
from dpcondorcet.sampling import bulk
from dpcondorcet.sampling.bulk import BlockSampler, BulkSampler
from dpcondorcet.sampling.table import Table
from support import LIBRARY, generate_margins


@pytest.fixture
def law():
    return dpc.law(dpc.tally(LIBRARY), beta=10, precision=8)


def test_every_word_selects_the_owner_of_its_cell(law):
    winners = [law.winner_for(word) for word in range(2**law.bits)]
    entries = zip(law.candidates, law.cells, strict=True)
    assert winners == [name for name, cell in entries for _ in range(cell)]


@pytest.mark.parametrize("word", [-1, 2**12])
def test_word_out_of_range_is_rejected(law, word):
    with pytest.raises(dpc.InputError, match="out of range"):
        law.winner_for(word)


def test_draw_requests_exactly_k_bits_once(law, monkeypatch):
    requests = []
    monkeypatch.setattr(secrets, "randbits", lambda bits: requests.append(bits) or 2**bits - 1)
    assert (law.draw(), requests) == ("Station Road", [12])


def test_only_equal_seeds_repeat_a_sample(law):
    def sample_with_seed(seed):
        return law.sample(200, seed).tolist()

    assert sample_with_seed(5) == sample_with_seed(5) != sample_with_seed(-5)
    assert sample_with_seed(None) != sample_with_seed(None)
    assert len({law.draw(seed=7) for _ in range(30)}) == 1
    assert len({law.draw(seed=seed) for seed in range(200)}) > 2


@pytest.mark.parametrize(
    "cells", [[3, 0, 5], [0, 1, 0, 200, 55, 0], [1, 2**15 - 21, *[1] * 20, 2**15 - 3, 3]]
)
def test_bulk_draws_on_every_prefix_give_the_cells(cells):
    bits = sum(cells).bit_length() - 1
    size = 1 if len(cells) <= 20 else 2
    every_prefix = io.BytesIO(np.arange(256**size).astype(f">u{size}").tobytes())
    wins = Counter(BulkSampler(bits, cells).sample(256**size, every_prefix.read).tolist())
    assert [wins[a] for a in range(len(cells))] == [cell * 256**size >> bits for cell in cells]


@pytest.mark.parametrize("bits", [9, 17, 24, 25, 32, 33, 39, 40, 41, 48, 49, 55, 56, 130])
@pytest.mark.parametrize("m", [3, 20, 21])
def test_bulk_draws_read_more_bytes_near_a_boundary(bits, m):
    """Many words at once, each stage's bytes served in the order in which they are requested."""
    rng = Random(bits)
    # Some boundaries are close together, so that one prefix holds several.
    boundaries = sorted(rng.getrandbits(rng.choice((bits, bits // 2))) | 1 for _ in range(m - 1))
    cells = np.diff(np.array([0, *boundaries, 2**bits], dtype=object)).tolist()
    table, width = Table(bits, cells), bits // 8 + 8
    near_words = [
        b + step for b in accumulate(cells) for k in range(bits) for step in (-(2**k), 2**k - 1)
    ]
    words = [word for word in rng.sample(near_words, len(near_words)) if not word >> bits]
    padded = [(word << 8 * width - bits).to_bytes(width) for word in words]

    def get_undecided_words(size):
        low = max(bits - 8 * size, 0)
        ends = ((word >> low << low, word | 2**low - 1) for word in words)
        return [
            p
            for p, end in zip(padded, ends, strict=True)
            if len(set(map(table.get_index, end))) > 1
        ]

    first = 1 if m <= 20 else 2
    source = io.BytesIO(
        b"".join(p[:first] for p in padded)
        + b"".join(p[first : first + 2] for p in get_undecided_words(first))
        + b"".join(p[first + 2 : -(-bits // 8)] for p in get_undecided_words(first + 2))
    )
    assert table.bulk_sampler.sample(len(words), source.read).tolist() == list(
        map(table.get_index, words)
    )
    assert source.read() == b""


def test_many_draws_fit_the_table(law):
    n = 300_001  # more than one chunk
    counts = law.counts(n, seed=1)
    assert list(counts.values()) == np.bincount(law.sample(n, seed=1)).tolist()
    assert stats.chisquare(list(counts.values()), np.array(law.probabilities) * n).pvalue > 1e-4


def test_counts_include_candidates_with_no_wins():
    tally = dpc.tally([["A", "B"]])
    assert dpc.draw(tally, beta=10**6, draws=1) == {"A": 1, "B": 0}
    assert len(dpc.law(tally, beta=1).sample(0)) == 0
    with pytest.raises(dpc.InputError, match="number of draws"):
        dpc.draw(tally, beta=1, draws=0)


def test_zero_draws_give_zero_counts(law):
    assert law.counts(0) == dict.fromkeys(law.candidates, 0)


def test_counts_are_integers_and_report_progress(law, monkeypatch):
    reports = []
    monkeypatch.setattr(bulk, "report_progress", lambda *progress: reports.append(progress))
    assert set(map(type, law.counts(300_000, seed=1).values())) == {int}
    assert reports == [("Drawing", 2**18, 300_000), ("Drawing", 300_000, 300_000)]


def test_draw_passes_every_argument_to_law():
    tally = dpc.tally([["A", "B", "C"]], weights=[3], candidates=["A", "B", "C"])
    arguments = {"mechanism": "lap", "precision": 1, "max_weight": 4}
    one, shared = (dpc.law(tally, epsilon=epsilon, **arguments) for epsilon in (5000, 5))
    assert dpc.draw(tally, epsilon=5000, draws=1000, seed=1, **arguments) == shared.counts(
        1000, seed=1
    )
    for seed in range(40):
        assert dpc.draw(tally, epsilon=5000, seed=seed, **arguments) == one.draw(seed)


@pytest.mark.parametrize("bits", [3, 130, 10_000])
def test_cells_ranges_and_lookups_agree_with_the_definition(bits):
    rng = Random(bits)
    for length in (2, bits, 2 * bits + 50):
        for weights in (
            [2**length] * 4,
            [rng.getrandbits(length) * (i % 3) + i % 2 for i in range(9)],
        ):
            table, start = Table(bits, weights), 0
            for index, cumulative in enumerate(accumulate(weights)):
                end = (cumulative << bits) // sum(weights)
                assert table.get_word_range(index) == (start, table.cells[index])
                assert table.cells[index] == end - start
                if end > start:
                    assert table.get_index(start) == table.get_index(end - 1) == index
                start = end


def test_bulk_draws_reach_indices_beyond_int16():
    assert set(Table(4, [0] * 40_000 + [16]).sample_indices(9).tolist()) == {40_000}


@pytest.mark.parametrize(
    ("cells", "length"), [([1, 3], 8), ([3, 0, 5, 1, 7], 4), ([1] * 20 + [236], 2)]
)
def test_blocks_on_every_word_give_independent_draws_with_the_cells(cells, length):
    bits = 16 // length
    every_word = io.BytesIO(np.arange(2**16).astype(">u2").tobytes())
    indices = BlockSampler(bits, cells, length).sample(length * 2**16 - 1, every_word.read)
    blocks = np.append(indices, len(cells) - 1).reshape(-1, length)
    assert every_word.read() == b""
    for block, count in Counter(map(tuple, blocks.tolist())).items():
        assert count == math.prod(cells[index] for index in block)


@pytest.mark.parametrize(("m", "bytes_per_draw"), [(2, 0.3), (6, 0.6), (30, 1.1)])
def test_unseeded_draws_use_blocks_and_fit_the_table(m, bytes_per_draw, monkeypatch):
    law, n = dpc.law(dpc.Tally(range(m), generate_margins(Random(m), m, 9), 9), beta="1/9"), 600_001
    source = Mock(side_effect=Random(m).randbytes)
    monkeypatch.setattr(os, "urandom", source)
    for counts in (np.bincount(law.sample(n)), list(law.counts(n).values())):
        assert stats.chisquare(counts, np.array(law.probabilities) * n).pvalue > 1e-4
    assert sum(call.args[0] for call in source.call_args_list) < 2 * n * bytes_per_draw


def test_seeded_draws_never_use_blocks(law):
    expected = BulkSampler(law.bits, law.cells).sample(600_000, Random("1").randbytes)
    assert np.array_equal(law.sample(600_000, seed=1), expected)
