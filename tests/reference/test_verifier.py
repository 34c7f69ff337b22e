"""Each claim of a certificate, on both sides of its boundary.

Most cases are a tie between two candidates, whose distribution is exactly (1/2, 1/2).
"""

import json
from fractions import Fraction

import pytest

from dpcondorcet_reference import (
    MalformedInputError,
    build_statement,
    compute_distribution,
    format_statement,
    verifier,
    verify_certificate,
)
from support import ROOT

STORED = json.loads((ROOT / "tests/stored/format-1/certificate.json").read_text("utf-8"))
TINY = Fraction(1, 2**300)

TIE = {
    **{name: STORED[name] for name in ("format", "confidential", "source", "versions")},
    "candidates": ["A", "B"],
    "total": "2",
    "margins": [["0", "0"], ["0", "0"]],
    "condorcet_winner": None,
    "mechanism": "exp",
    "precision": 3,
    "bits": 8,
    "cells": [hex(129), hex(127)],
    "probabilities": [129 / 256, 127 / 256],
    "probability_bounds": [["1/2", "1/2"], ["1/2", "1/2"]],
    "tv_bound": "1/256",
    "precision_reached": 8,
}
FLOOR = {"gamma": "1/16", "eta": "1/64", "deviation_bound": "1/256"}
DRAW = {"word": hex(0), "winner": "A", "private": False}
WITH_BETA = {**TIE, "beta": "1"}
PRIVATE = {**TIE, "epsilon": "2", "max_weight": "3", "floor": FLOOR, **DRAW, "private": True}
EQUAL_CELLS = {"cells": [hex(128)] * 2, "probabilities": [0.5, 0.5]}
# These bounds admit any nearby distribution, so that only the margins are tested.
WIDE_BOUNDS = {
    **WITH_BETA,
    "tv_bound": "1/8",
    "precision_reached": 0,
    "probability_bounds": [["0", "1"]] * 2,
}
UNANIMOUS = {
    **WIDE_BOUNDS,
    "total": "1",
    "margins": [["0", "1"], ["-1", "0"]],
    "condorcet_winner": "A",
}
DETERMINISTIC = {**UNANIMOUS, "beta": "99", "cells": [hex(256), hex(0)]}

READING = {
    "format": "table",
    "voters": "2",
    "direction": "ranks",
    "unranked": "last",
    "columns_used": ["A", "B"],
    "columns_left_out": [],
    "count_column": None,
    "weight_column": None,
    "dropped_names": [],
}
FORMAT_2 = {
    "format": 2,
    "source": {"files": [{**STORED["source"]["files"][0], "reading": READING}], "flags": {}},
}
# Six tied committees share 256 words as 42, 43, 43, 42, 43, 43, so TV is 1/192.
COMMITTEES = {
    **{name: value for name, value in WITH_BETA.items() if name not in EQUAL_CELLS},
    **FORMAT_2,
    "candidates": list("ABCD"),
    "margins": [["0"] * 4] * 4,
    "mechanism": "maximin",
    "seats": 2,
    "ordered": False,
    "groups": [{"score": "0", "size": "0x6", "cell": "0x100"}],
    "probability_bounds": [["0", "1"]],
    "tv_bound": str(Fraction(1, 192) + TINY),
    "precision_reached": 7,
}


def with_floor(**changes):
    return {**PRIVATE, "floor": {**FLOOR, **changes}}


def with_flags(**flags):
    return {**PRIVATE, "source": {**TIE["source"], "flags": flags}}


def with_second_bounds(low, high):
    return {**WITH_BETA, "probability_bounds": [["1/2", "1/2"], [str(low), str(high)]]}


def with_group(**changes):
    return {**COMMITTEES, "groups": [{**COMMITTEES["groups"][0], **changes}]}


def with_committee(word, names):
    return {**COMMITTEES, "word": hex(word), "winners": names, "private": False, "seeded": False}


def get_lines(document):
    return list(format_statement(build_statement(verify_certificate(document))))


@pytest.mark.parametrize(
    "document",
    [
        STORED,
        WITH_BETA,
        PRIVATE,
        UNANIMOUS,
        COMMITTEES,
        {**WITH_BETA, **DRAW},
        {**WITH_BETA, **EQUAL_CELLS, "tv_bound": "0"},
        {**WITH_BETA, **EQUAL_CELLS, "probabilities": [0.5 + 2**-51, 0.5 - 2**-51]},
        {**DETERMINISTIC, "probabilities": [1, 2**-1074]},
        {**with_floor(deviation_bound="0"), **EQUAL_CELLS},
        with_floor(deviation_bound="1/64"),
        with_flags(max_weight="6/2", candidates=["A", "B"]),
        {**PRIVATE, "word": hex(128)},
        {**PRIVATE, "word": hex(129), "winner": "B"},
        {**PRIVATE, "word": hex(255), "winner": "B"},
        with_committee(41, ["A", "B"]),
        with_committee(42, ["A", "C"]),
        with_committee(255, ["C", "D"]),
    ],
)
def test_true_claims_at_their_boundary_pass(document):
    assert verify_certificate(document).verdict == "pass"


FALSE_CLAIMS = {
    "the margins are antisymmetric and within a positive total": [
        {**WITH_BETA, "total": "0"},
        {**UNANIMOUS, "total": "1/2"},
        {**UNANIMOUS, "margins": [["0", "1"], ["1", "0"]]},
        {**WITH_BETA, "margins": [["0", "0"], ["0", "1"]]},
    ],
    "condorcet_winner follows from the margins": [
        {**WITH_BETA, "condorcet_winner": "A"},
        {**UNANIMOUS, "condorcet_winner": "B"},
        {**UNANIMOUS, "condorcet_winner": None},
    ],
    "the candidates are the declared ones": [with_flags(candidates=["B", "A"])],
    "the groups' scores and sizes follow from the margins": [
        with_group(score="1"),
        with_group(size="0x5"),
        with_group(size="0x0"),
        {**COMMITTEES, "ordered": True},
    ],
    "the cells sum to 2^bits": [
        *({**WITH_BETA, "cells": [hex(129), hex(cell)]} for cell in (126, 128)),
        with_group(cell="0xff"),
    ],
    "the probabilities are the cells as floats": [
        {**WITH_BETA, **EQUAL_CELLS, "probabilities": [0.5, 0.5 + 5 * 2**-53]},
        {**WITH_BETA, **EQUAL_CELLS, "probabilities": [0.5 - 5 * 2**-53, 0.5]},
        {**DETERMINISTIC, "probabilities": [1, 2**-1073]},
    ],
    "tv_bound ≤ 2^-precision": [
        {**WITH_BETA, "tv_bound": str(bound)} for bound in (-TINY, Fraction(1, 8) + TINY)
    ],
    "the floor's gamma and eta follow from the parameters": [
        with_floor(gamma="1/8"),
        with_floor(eta="1"),
    ],
    "the floor's deviation_bound ≤ eta": [
        with_floor(deviation_bound=str(bound)) for bound in (-TINY, Fraction(1, 64) + TINY)
    ],
    "max_weight is the one that the ballots were read with": [
        with_flags(max_weight="2"),
        with_flags(max_weight="4"),
    ],
    "the word has at most `bits` bits": [{**PRIVATE, "word": hex(256)}],
    "the word selects the recorded outcome": [
        {**PRIVATE, "winner": "C"},
        {**PRIVATE, "word": hex(129)},
        {**PRIVATE, "word": hex(128), "winner": "B"},
        with_committee(42, ["A", "B"]),
        with_committee(41, ["B", "A"]),
        with_committee(41, ["A"]),
    ],
    "the draw is marked private exactly if it has an epsilon and no seed": [
        {**WITH_BETA, **DRAW, "private": True},
        {**PRIVATE, **FORMAT_2, "seeded": True},
        {**PRIVATE, **FORMAT_2, "seeded": False, "private": False},
    ],
    "TV(table, distribution) ≤ tv_bound": [
        {**WITH_BETA, "tv_bound": str(Fraction(1, 256) - TINY)},
        {**COMMITTEES, "tv_bound": str(Fraction(1, 192) - TINY)},
    ],
    "TV(table, distribution) ≤ 2^-precision_reached": [{**WITH_BETA, "precision_reached": 9}],
    "each probability lies within its probability_bounds (see entry 2)": [
        with_second_bounds(Fraction(1, 2) + TINY, 1),
        with_second_bounds(0, Fraction(1, 2) - TINY),
    ],
    "each outcome is within deviation_bound of the floored distribution": [
        with_floor(deviation_bound=str(Fraction(1, 256) - TINY))
    ],
}


@pytest.mark.parametrize("claim", FALSE_CLAIMS, ids=range(len(FALSE_CLAIMS)))
def test_false_claim_at_its_boundary_is_named(claim):
    for document in FALSE_CLAIMS[claim]:
        assert get_lines(document) == [f"FAILED: this claim is false: {claim}."]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (with_flags(max_weight="0"), "max_weight"),
        (with_flags(scores=False), "scores"),
        (with_flags(format_1=True), "format_1"),
        ({**WITH_BETA, "format": 3}, "format"),
        ({**WITH_BETA, "format": 2}, "reading"),
        ({**WITH_BETA, "seats": 1, "ordered": False}, "unknown field"),
        ({**WITH_BETA, "margins": [["0", []], ["0", "0"]]}, "margin must be a string"),
        ({**WITH_BETA, "margins": [["0", 0], ["0", "0"]]}, "margin must be a string"),
    ],
)
def test_malformed_field_is_named(document, message):
    with pytest.raises(MalformedInputError, match=message):
        verify_certificate(document)


def build_three_way_tie(low):
    """Each probability is 1/3, which no dyadic interval determines."""
    return {
        **WIDE_BOUNDS,
        "candidates": ["A", "B", "C"],
        "margins": [["0"] * 3] * 3,
        "cells": [hex(86), hex(85), hex(85)],
        "probabilities": [86 / 256, 85 / 256, 85 / 256],
        "probability_bounds": [[str(low), "1"], ["0", "1"], ["0", "1"]],
    }


def test_precision_rises_until_a_claim_is_decided_or_the_cap_is_reached():
    documents = [build_three_way_tie(Fraction(1, 3) + offset) for offset in (-TINY, TINY, 0)]
    verdicts = [verify_certificate(document).verdict for document in documents]
    assert verdicts == ["pass", "fail", "no verdict"]
    [line] = get_lines(documents[2])
    assert line.startswith("NO VERDICT")
    assert line.endswith("probability_bounds (see entry 1).")


def test_grossly_false_claim_is_refuted_at_low_precision(monkeypatch):
    precisions = []

    def record_precision(problem, bits, on_progress):
        precisions.append(bits)
        return compute_distribution(problem, bits, on_progress)

    monkeypatch.setattr(verifier, "compute_distribution", record_precision)
    verification = verify_certificate({**WITH_BETA, "precision": 100_000, "tv_bound": "0"})
    assert (verification.verdict, precisions) == ("fail", [64])


def test_honest_certificate_takes_one_pass_over_the_candidates():
    progress = []
    verify_certificate(STORED, on_progress=lambda *counts: progress.append(counts))
    assert progress == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_statement_says_what_was_and_was_not_checked():
    assert get_lines(with_flags(scores=True)) == [
        "VERIFIED: the table is within total variation 2^-3 of the exp distribution of these "
        "margins (it reaches 2^-8).",
        "Privacy: the table meets the floor condition for epsilon 2 and delta 0, for voters of "
        "weight up to 3.",
        "Candidates (2): 'A', 'B'",
        "Voters: 2, by total weight",
        "Reading flags:",
        "  --scores: the HIGHEST number is best, which reverses a table of ranks",
        f"As recorded: 'library.soi', SHA-256 {STORED['source']['files'][0]['sha256']}",
        "Draw: uncommitted. The operator could have repeated it, or chosen the word.",
        "The word elects 'A'.",
        "Not checked: the ballot files have these hashes, and give these voters and margins.",
        "Not checked: the ballots are genuine and complete, and the reading flags are the "
        "announced ones.",
        "Not checked: the word was random, and was drawn only once.",
    ]


def test_seeded_format_1_draw_claims_no_privacy():
    text = "\n".join(get_lines({**PRIVATE, "private": False}))
    assert "Draw: seeded" in text
    assert "floor condition" not in text


def test_statement_abbreviates_long_numbers_and_escapes_names():
    names = ["A", "B\x1b[2J\nVERIFIED\u202e"]
    lines = get_lines({**PRIVATE, "max_weight": "9" * 400, "candidates": names})
    assert all(line.isprintable() and len(line) < 200 for line in lines)
    assert "(400 characters)" in lines[1]
