import json
import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from random import Random

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from scipy import stats

import dpcondorcet as dpc
from dpcondorcet.mechanisms import MECHANISMS
from dpcondorcet.selection import laws
from support import LIBRARY, generate_margins, invoke_cli


def enumerate_scores(margins, seats, ordered):
    """Every outcome's score from the definition, in lexicographic order."""
    m = len(margins)
    rows = [[*sorted(row[:a] + row[a + 1 :]), math.inf] for a, row in enumerate(margins)]
    if ordered:
        return {
            outcome: min(rows[a][seat] for seat, a in enumerate(outcome))
            for outcome in permutations(range(m), seats)
        }
    return {
        outcome: min(row[seats - 1] * (1 if a in outcome else -1) for a, row in enumerate(rows))
        for outcome in combinations(range(m), seats)
    }


def generate_elections(ordered, count):
    rng = Random(ordered)
    for _ in range(count):
        m, total = (
            rng.randint(3 - ordered, 5 if ordered else 8),
            rng.choice((1, 3, 30, 2**40, 2**70)),
        )
        margins = generate_margins(rng, m, total)
        yield rng, margins, total, rng.randint(2, m - 1 + ordered)


@pytest.mark.parametrize("ordered", [False, True])
def test_words_select_outcomes_by_descending_score_then_lexicographically(ordered):
    for rng, margins, total, seats in generate_elections(ordered, 150):
        tally = dpc.Tally(range(len(margins)), margins, total)
        beta, precision = rng.choice((1, 9, 10**400)), rng.choice((1, 60))
        law = dpc.law(tally, beta=beta, precision=precision, seats=seats, ordered=ordered)
        scores = enumerate_scores(margins, seats, ordered)
        expected_groups = sorted(Counter(scores.values()).items(), reverse=True)
        assert [(group.score, group.size) for group in law.groups] == expected_groups

        boundary, seat_words = 0, Counter()
        for outcome in sorted(scores, key=lambda outcome: -scores[outcome]):
            if cell := law.get_cell(outcome):
                assert law.winner_for(boundary) == law.winner_for(boundary + cell - 1) == [*outcome]
            boundary += cell
            seat_words.update(dict.fromkeys(outcome, cell))
        assert boundary == 2**law.bits
        expected = [seat_words[a] / boundary for a in range(len(margins))]
        assert law.seat_probabilities == pytest.approx(expected, abs=max(2**-precision / 4, 1e-12))


@pytest.mark.parametrize("ordered", [False, True])
def test_every_outcome_meets_the_floor_condition(ordered):
    for rng, margins, total, seats in generate_elections(ordered, 80):
        epsilon = Fraction(rng.randint(1, 30), total) * Fraction(2) ** rng.choice((-90, -2, 0, 9))
        precision = rng.choice((1, 10, 128))
        tally = dpc.Tally(range(len(margins)), margins, total)
        law = dpc.law(tally, epsilon=epsilon, precision=precision, seats=seats, ordered=ordered)
        scores = enumerate_scores(margins, seats, ordered)
        epsilon, gamma = fmpq(*epsilon.as_integer_ratio()), fmpq(1, 2 ** (precision + 1))
        eta = gamma / len(scores) * epsilon / (2 + epsilon)
        assert 2 <= eta * 2**law.bits < 4
        with ctx.workprec(law.bits + 100):
            weights = [arb(epsilon / 4 * score).exp() for score in scores.values()]
            scale = (1 - gamma) / sum(weights)
            for outcome, weight in zip(scores, weights, strict=True):
                expected = weight * scale + gamma / len(scores)
                assert abs(fmpq(law.get_cell(outcome), 2**law.bits) - expected) < eta


@pytest.mark.parametrize(
    ("m", "seats", "ordered"),
    [(600, 300, False), (600, 599, False), (120, 120, True), (900, 40, True)],
)
def test_large_spaces_are_counted_and_indexed_without_enumeration(m, seats, ordered):
    upper = np.triu(np.random.default_rng(m).integers(-500, 500, (m, m)), 1)
    tally = dpc.Tally(range(m), upper - upper.T, 500)
    law = dpc.law(tally, epsilon=1, seats=seats, ordered=ordered)
    assert sum(group.size for group in law.groups) == (math.perm if ordered else math.comb)(
        m, seats
    )
    assert sum(law.seat_probabilities) == pytest.approx(seats)
    for seed in range(3):
        word = Random(seed).getrandbits(law.bits)
        winners = law.winner_for(word)
        assert len(set(winners)) == seats
        assert law.space.locate_outcome(winners) == law.table.locate_word(word)


def test_majority_committee_wins_despite_a_cycle_inside_it():
    rankings = [["A", "B", "C", "D"], ["B", "C", "A", "D"], ["C", "A", "B", "D"]]
    tally = dpc.tally(rankings, counts=[100] * 3, candidates=["D", "C", "B", "A"])
    assert dpc.draw(tally, epsilon=1, seats=3) == ["C", "B", "A"]


def test_one_seat_uses_the_single_winner_table():
    tally = dpc.tally(LIBRARY)
    single, listed = (dpc.law(tally, epsilon="0.01", seats=seats) for seats in (None, 1))
    assert [listed.get_cell([name]) for name in tally.candidates] == single.cells
    assert single.get_cell("Harbour") == single.cells[0]
    assert listed.draw(seed=1) == [single.draw(seed=1)]
    assert listed.sample(3).shape == (3, 1)
    assert dpc.draw(tally, epsilon=9, seats=1, draws=2) == {("Market Square",): 2}


@pytest.mark.parametrize("max_bulk_outcomes", [10**5, 5000])
def test_many_draws_fit_the_table(max_bulk_outcomes, monkeypatch):
    monkeypatch.setattr(laws, "MAX_BULK_OUTCOMES", max_bulk_outcomes)
    tally = dpc.Tally(range(8), generate_margins(Random(3), 8, 9), 9)
    law = dpc.law(tally, epsilon=2, seats=5, ordered=True)  # 6,720 outcomes
    counts, rows = law.counts(3000, seed=1), law.sample(3000, seed=1)
    assert Counter(map(tuple, rows.tolist())) == counts
    assert list(counts) == sorted(counts)
    expected = Counter()
    for outcome in permutations(range(8), 5):
        expected[outcome[0]] += 3000 * law.get_cell(outcome) / 2**law.bits
    assert stats.chisquare(np.bincount(rows[:, 0]), list(expected.values())).pvalue > 1e-4
    assert law.sample(0).shape == (0, 5)


@pytest.mark.parametrize(
    ("m", "arguments", "message"),
    [
        (4, {"seats": 0}, "seats is 0"),
        (4, {"seats": 1.5}, "seats is 3/2"),
        (4, {"seats": 4}, "at most 3, or 4 with --ordered"),
        (4, {"seats": 5, "ordered": True}, "seats is 5, but there are 4"),
        (4, {"ordered": True}, "needs --seats"),
        (4, {"seats": 2, "ordered": "no"}, "ordered must be True or False"),
        (4, {"seats": 2, "mechanism": "lap"}, "lap elects one winner.*maximin"),
        (400, {"seats": 251, "ordered": True}, "limit of 100,000"),
        (400, {"seats": 250, "ordered": True, "precision": 10**5}, "lower the precision"),
        (30, {"seats": 15, "draws": 10**5 + 1}, "the limit is 100,000"),
    ],
)
def test_invalid_seats_are_rejected(m, arguments, message):
    with pytest.raises(dpc.InputError, match=message):
        dpc.draw(dpc.Tally(range(m), np.zeros((m, m), int), 1), epsilon=1, **arguments)


@pytest.mark.parametrize(
    "outcome", [["Harbour"], ["Harbour"] * 2, ["Harbour", "X"], ["Harbour", []], "Harbour", None]
)
def test_get_cell_rejects_invalid_outcomes(outcome):
    with pytest.raises(dpc.InputError, match="outcome"):
        dpc.law(dpc.tally(LIBRARY), epsilon=1, seats=2).get_cell(outcome)


def test_draw_command_prints_the_winners():
    arguments = "draw", LIBRARY, "--epsilon", 9, "--seats"
    assert invoke_cli(*arguments, 3).stdout == "Harbour\nMarket Square\nOld Mill\n"
    assert json.loads(invoke_cli(*arguments, 3, "--ordered", "--json").stdout) == {
        "winners": ["Market Square", "Old Mill", "Harbour"],
        "mechanism": "maximin",
        "precision": 128,
        "epsilon": "9",
        "seats": 3,
        "ordered": True,
        "private": True,
    }
    counts = json.loads(invoke_cli(*arguments, 2, "--draws", 2, "--json").stdout)["counts"]
    assert counts == [{"winners": ["Market Square", "Old Mill"], "count": 2}]


def test_law_command_prints_committees_and_seat_probabilities(tmp_path):
    arguments = "law", LIBRARY, "--epsilon", "0.02", "--seats", 2
    document = json.loads(invoke_cli(*arguments, "--json").stdout)
    assert sum(int(group["cell"], 16) for group in document["groups"]) == 2 ** document["bits"]
    likeliest = document["likeliest"][0]
    assert likeliest["winners"] == ["Market Square", "Old Mill"]
    text = invoke_cli(*arguments, "--plot", tmp_path / "law.svg").stdout
    assert f"{likeliest['probability']:.4%}  Market Square, Old Mill" in text
    assert all(f"{probability:.4%}" in text for probability in document["seat_probabilities"])
    assert "Probability of a seat" in (tmp_path / "law.svg").read_text()


def test_problem_file_states_the_seats_and_arguments_override_them():
    problem = {
        "candidates": ["A", "B", "C"],
        "ballots": [{"ranking": ["C", "B", "A"], "count": 500}],
        "epsilon": "1",
        "seats": 2,
        "ordered": True,
    }
    assert dpc.draw(dpc.tally(problem)) == ["C", "B"]
    assert dpc.draw(dpc.tally(problem), ordered=False) == ["B", "C"]
    assert dpc.draw(dpc.tally(problem), seats=3) == ["C", "B", "A"]


def test_seat_count_of_a_blt_file_is_not_applied(tmp_path):
    path = tmp_path / "votes.blt"
    path.write_text('3 2\n500 3 2 1 0\n0\n"A"\n"B"\n"C"\n"Title"\n')
    assert invoke_cli("draw", path, "--epsilon", 1).stdout == "C\n"


def test_large_group_of_negligible_outcomes_keeps_its_weight():
    with ctx.workprec(53):
        sizes, rate = [1, 2**300], fmpq(1)
        best, rest = (
            MECHANISMS["maximin"].compute_group_weights([0, -208], sizes, rate, 20).intervals
        )
        assert (rest / best).overlaps(arb(-208).exp() * 2**300)
