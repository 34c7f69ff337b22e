from fractions import Fraction

import pytest

from dpcondorcet_reference import (
    MalformedInputError,
    parse_number,
    parse_problem,
    parse_ratio,
    parse_selection_problem,
)
from support import build_problem

SELECTION = {
    "scores": ["3", "-1/2"],
    "epsilon": "1",
    "sensitivity": "1",
    "mechanism": "exponential",
    "precision": 40,
}


@pytest.mark.parametrize(
    ("unranked", "margins"),
    [
        ("last", [[0, 0, -6, 6], [0, 0, -6, 6], [6, 6, 0, 6], [-6, -6, -6, 0]]),
        ("ignored", [[0, 0, -6, 0], [0, 0, -6, 0], [6, 6, 0, 0], [0, 0, 0, 0]]),
    ],
)
def test_ties_omissions_and_repeats(unranked, margins):
    ballots = [{"ranking": ["C", ["A", "B"], "C"], "count": 3, "weight": "2"}, {"ranking": []}]
    document = {**build_problem({"ABCD": 1}), "ballots": ballots, "unranked": unranked}
    election = parse_problem(document).election
    assert (election.scaled_margins, election.total) == (margins, 7)
    assert election.find_condorcet_winner() == (2 if unranked == "last" else None)


def test_unranked_defaults_to_last():
    election = parse_problem(build_problem({"A": 2, "BC": 1})).election
    assert election.scaled_margins == [[0, 1, 1], [-1, 0, 1], [-1, -1, 0]]


def test_name_is_not_a_tie_of_its_characters():
    fields = {"candidates": ["A", "B", "AB"], "ballots": [{"ranking": ["AB", "A", "B"]}]}
    election = parse_problem({**build_problem({"AB": 1}), **fields}).election
    assert election.find_condorcet_winner() == 2


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("7/2", Fraction(7, 2)),
        ("-0x10/3", Fraction(-16, 3)),
        ("0xFf", 255),
        (0.1, Fraction(1, 10)),
        ("1e3", 1000),
        ("2.5E-1", Fraction(1, 4)),
        (-12, -12),
    ],
)
def test_numbers_are_exact(value, expected):
    assert parse_number(value, "x") == expected


@pytest.mark.parametrize(
    "value", ["1/0", "", "1e999999", True, None, "0x" + "f" * 250_001, "٣"], ids=range(7)
)
def test_malformed_numbers_are_rejected(value):
    with pytest.raises(MalformedInputError):
        parse_number(value, "x")


def test_values_at_the_limits_are_accepted():
    assert parse_problem(build_problem({"AB": 1}, precision=100_000)).precision == 100_000
    assert parse_ratio("255/254", "x", 8) == Fraction(255, 254)
    for text in ("256", "1/256"):
        with pytest.raises(MalformedInputError, match=r"^x exceeds the limit of 8 bits"):
            parse_ratio(text, "x", 8)


NOT_EXACT = 'must be an exact number such as "12" or "7/2"; got'
CANDIDATE_LIMIT = "the number of candidates must be an integer from 2 to the limit of 2,000; got"
PRECISION_LIMIT = "precision must be an integer from 1 to the limit of 100,000; got"
UNKNOWN_MECHANISM = "mechanism must be one of exp, lap, rr, maximin, permute-and-flip; got"
NO_RANKING = "ballots[0] must be an object with a list as its ranking"
UNKNOWN_NAME = "ballots[0].ranking must name only candidates; got"
MANY_CANDIDATES = ["A", "B", "C", *map(str, range(397))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"candidates": "AB"}, "candidates must be a list of strings"),
        ({"candidates": ["A", "B", 3]}, "candidates must be a list of strings"),
        ({"candidates": ["A"]}, f"{CANDIDATE_LIMIT} 1"),
        ({"candidates": list(map(str, range(2001)))}, f"{CANDIDATE_LIMIT} 2001"),
        ({"candidates": ["A", "B", "A"]}, "candidates must not contain the same name twice"),
        ({"unranked": "first"}, "unranked must be one of last, ignored; got 'first'"),
        ({"ballots": []}, "ballots must be a non-empty list"),
        ({"ballots": "AB"}, "ballots must be a non-empty list"),
        ({"ballots": ["A"]}, NO_RANKING),
        ({"ballots": [{"ranking": "AB"}]}, NO_RANKING),
        ({"ballots": [{"ranking": ["\x1b[2J"]}]}, f"{UNKNOWN_NAME} '\\x1b[2J'"),
        ({"ballots": [{"ranking": [[["A"]]]}]}, f"{UNKNOWN_NAME} a list"),
        ({"ballots": [{"ranking": [], "count": 0}]}, "ballots[0].count must be positive; got 0"),
        ({"mechanism": "borda"}, f"{UNKNOWN_MECHANISM} 'borda'"),
        ({"mechanism": {}}, f"{UNKNOWN_MECHANISM} an object"),
        ({"precision": True}, f"{PRECISION_LIMIT} True"),
        ({"precision": 0}, f"{PRECISION_LIMIT} 0"),
        ({"precision": 100_001}, f"{PRECISION_LIMIT} 100001"),
        ({"precision": 2**20_000}, f"{PRECISION_LIMIT} an integer of 20,001 bits"),
        ({"beta": "1"}, "exactly one of beta and epsilon is required"),
        ({"epsilon": "x" * 41}, f"epsilon {NOT_EXACT} '{'x' * 40}...'"),
        ({"epsilon": None}, "epsilon must be a number or a string; got None"),
        ({"max_weight": "-1"}, "max_weight must be positive; got '-1'"),
        ({"ordered": True}, "ordered requires seats"),
        ({"seats": 2, "ordered": 1}, "ordered must be true or false; got 1"),
        ({"seats": 0}, "seats must be an integer from 1 to the limit of 2; got 0"),
        ({"seats": 3}, "seats must be an integer from 1 to the limit of 2; got 3"),
        ({"seats": 4, "ordered": True}, "seats must be an integer from 1 to the limit of 3; got 4"),
        (
            {"candidates": MANY_CANDIDATES, "seats": 251, "ordered": True},
            "seats must be an integer from 1 to the limit of 250; got 251",
        ),
        ({"seats": 2}, "mechanism exp supports 1 seat; got seats=2"),
        (
            {"seats": 2, "mechanism": "permute-and-flip"},
            "mechanism permute-and-flip supports 1 seat; got seats=2",
        ),
    ],
)
def test_problem_error_names_the_field_and_value(change, message):
    with pytest.raises(MalformedInputError) as error:
        parse_problem({**build_problem({"ABC": 1}, epsilon=1), **change})
    assert str(error.value) == message


def test_beta_must_be_positive():
    with pytest.raises(MalformedInputError, match=r"^beta must be positive; got '0'$"):
        parse_problem(build_problem({"AB": 1}, beta=0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": []}, "scores must be a non-empty list of numbers"),
        ({"scores": ["1", "x"]}, f"scores[1] {NOT_EXACT} 'x'"),
        (
            {"scores": [f"1/{2**999_999:#x}", "1/3"]},
            "the common denominator of scores exceeds the limit of 1,000,000 bits",
        ),
        ({"epsilon": "0"}, "epsilon must be positive; got '0'"),
        ({"sensitivity": "0"}, "sensitivity must be positive; got '0'"),
        ({"mechanism": "exp"}, "mechanism must be one of exponential, permute-and-flip; got 'exp'"),
    ],
)
def test_selection_error_names_the_field_and_value(change, message):
    with pytest.raises(MalformedInputError) as error:
        parse_selection_problem({**SELECTION, **change})
    assert str(error.value) == message


@pytest.mark.parametrize(
    ("mechanism", "sensitivities"),
    [("exp", (1, 7)), ("lap", (2, 16)), ("maximin", (2, 2)), ("permute-and-flip", (2, 2))],
)
def test_beta_is_calibrated_from_epsilon(mechanism, sensitivities):
    for ranking, sensitivity in zip(("AB", "ABCDE"), sensitivities, strict=True):
        document = build_problem({ranking: 10}, mechanism, epsilon=3)
        assert parse_problem(document).beta == Fraction(30, sensitivity)
        assert parse_problem({**document, "max_weight": "1/2"}).beta == Fraction(30, sensitivity)
        assert parse_problem({**document, "max_weight": "5"}).beta == Fraction(6, sensitivity)


def test_rr_calibration_ignores_the_total_and_max_weight():
    for ranking, sensitivity in (("AB", 1), ("ABCDE", 8)):
        document = {**build_problem({ranking: 10}, "rr", epsilon=3), "max_weight": "5"}
        assert parse_problem(document).beta == Fraction(3, sensitivity)


def test_problem_keeps_its_parameters():
    problem = parse_problem(build_problem({"AB": 4}, "lap", 9, epsilon=3))
    assert (problem.mechanism, problem.precision, problem.epsilon) == ("lap", 9, 3)
    assert (problem.seats, problem.ordered, problem.outcome_count) == (None, False, 2)
    assert parse_problem(build_problem({"AB": 4}, "lap", 9, beta=3)).epsilon is None
