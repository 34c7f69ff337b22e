"""`verify`: what it states, the recount, and stored certificates."""

import copy
import json
import shutil
from collections import Counter
from fractions import Fraction
from random import Random

import click
import jsonschema
import pytest
from flint import arb, ctx

import dpcondorcet_reference as reference
from dpcondorcet.cli_toolkit import add_reading_options
from dpcondorcet_harness.schemas import generate_schema
from dpcondorcet_reference.parsing import documents
from dpcondorcet_reference.parsing.source import READING_FLAGS
from support import (
    LIBRARY,
    ROOT,
    build_problem,
    compute_arb_distribution,
    convert_to_fraction,
    invoke_audit,
)

PRIVATE = ("--epsilon", "1/50", "-r", 16)
STORED = ROOT / "tests" / "stored"
ALL_TREES = ("--candidates", "Ash,Birch,Cedar")
TWO_TREES = ("--candidates", "Birch,Cedar")


@pytest.mark.parametrize(
    ("flags", "winner", "expected_lines"),
    [
        (ALL_TREES, "Ash", ["Direction: ranks", "Voters: 200\n", "Draw: uncommitted"]),
        ((*ALL_TREES, "--scores"), "Cedar", ["--scores: the HIGHEST", "Direction: scores"]),
        (
            (*TWO_TREES, "--columns", "2-3", "--ranks"),
            "Birch",
            ["--columns '2-3'", "left out: 'Ash'"],
        ),
        ((*TWO_TREES, "--ignore-unlisted"), "Birch", ["--ignore-unlisted", "dropped: 'Ash'"]),
        ((*ALL_TREES, "--unranked", "ignored"), "Ash", ["Unranked candidates: ignored"]),
        ((*ALL_TREES, "--seed", 1), "Ash", ["Draw: seeded", "Privacy: none"]),
    ],
)
def test_statement_shows_each_flag_and_its_effect(
    operator, tmp_path, flags, winner, expected_lines
):
    ballots = tmp_path / "unanimous.csv"
    ballots.write_text("Ash,Birch,Cedar\n" + "1,2,3\n" * 200)
    operator.create_certificate("--epsilon", 1, "--draw", *flags, ballots=ballots)
    for recount_flags in ((), ("--ballots", ballots)):
        result = operator.run_verify(*recount_flags)
        assert result.exit_code == 0
        for line in (*expected_lines, f"The word elects {winner!r}."):
            assert line in result.stdout
        assert ("Recounted" in result.stdout) == bool(recount_flags)
        assert ("floor condition" in result.stdout) == ("--seed" not in flags)


def test_verifier_describes_every_reading_flag():
    command = click.command()(add_reading_options(lambda **flags: None))
    assert {parameter.name for parameter in command.params} - {"files"} == READING_FLAGS.keys()


def test_json_statement_has_the_election_and_the_claims(operator, tmp_path):
    ballots = tmp_path / "weighted.csv"
    ballots.write_text("Ash,Birch,Cedar,Weight\n1,2,3,2.5\n2,1,3,1\n")
    flags = (*PRIVATE, *ALL_TREES, "--max-weight", "3.0", "--seats", 2, "--draw")
    certificate = operator.create_certificate(*flags, ballots=ballots)
    statement = json.loads(operator.run_verify("--json", "--ballots", ballots).stdout)
    expected = {
        "verdict": "pass",
        "voters": "2",
        "total": "7/2",
        "flags": {"candidates": ["Ash", "Birch", "Cedar"], "max_weight": "3"},
        "recounted": True,
        "draw": "uncommitted",
        "winners": certificate["winners"],
    }
    assert {name: statement[name] for name in expected} == expected
    assert statement["files"][0]["reading"]["weight_column"] == "Weight"

    result = operator.run_verify("--json", certificate={**certificate, "tv_bound": "1"})
    statement = json.loads(result.stdout)
    assert (result.exit_code, statement["verdict"], statement["verified"]) == (1, "fail", False)
    assert statement["claims"][-1] == {"claim": "tv_bound ≤ 2^-precision", "holds": False}


def test_piped_ballots_and_a_candidate_file_are_recorded(operator, tmp_path):
    ballots, names = tmp_path / "votes.txt", tmp_path / "names.txt"
    ballots.write_text("Ash > Birch\nBirch > Oak\nAsh\n")
    names.write_text("Birch\nAsh\nCedar\n")
    flags = ["--candidates", f"@{names}", "--ignore-unlisted", "--format", "typed", *PRIVATE]
    operator.create_certificate(*flags, ballots="-", stdin=ballots.read_bytes())
    names.unlink()
    result = operator.run_verify("--ballots", ballots)
    assert (result.exit_code, "Names dropped: 'Oak'" in result.stdout) == (0, True)
    ballots.write_text("Ash > Birch\n")
    result = operator.run_verify("--ballots", ballots)
    assert (result.exit_code, "SHA-256" in result.stdout) == (1, True)


def test_recount_accepts_renamed_files_in_any_order(operator, tmp_path):
    originals = [tmp_path / name for name in ("north.abif", "south.abif", "east.abif")]
    for path, text in zip(originals, ["3: Ash > Birch\n"] * 2 + ["2: Cedar\n"], strict=True):
        path.write_text(text)
    operator.create_certificate(*originals[1:], *ALL_TREES, *PRIVATE, ballots=originals[0])
    copies = [shutil.copy(path, path.with_suffix(".json")) for path in reversed(originals)]
    flags = [argument for path in copies for argument in ("--ballots", path)]
    assert operator.run_verify(*flags).exit_code == 0
    assert operator.run_verify(*flags[:4]).exit_code == 1


def test_only_a_recount_detects_margins_of_other_ballots(operator, tmp_path):
    other = tmp_path / "other.soi"
    other.write_text(LIBRARY.read_text().replace("310: 1,2,3,4", "310: 2,1,3,4"))
    source = operator.create_certificate(*PRIVATE)["source"]
    forged = {**operator.create_certificate(*PRIVATE, ballots=other), "source": source}
    assert operator.run_verify(certificate=forged).exit_code == 0
    result = operator.run_verify("--ballots", LIBRARY)
    assert (result.exit_code, "margins" in result.stdout) == (1, True)


def test_recount_detects_a_concealed_flag_or_effect(operator, tmp_path):
    ballots = tmp_path / "unanimous.csv"
    ballots.write_text("Ash,Birch,Cedar\n" + "1,2,3\n" * 5)
    flags = (*PRIVATE, *TWO_TREES, "--columns", "2-3", "--scores")
    original = operator.create_certificate(*flags, ballots=ballots)
    for name in ("columns", "scores", "candidates"):
        forged = copy.deepcopy(original)
        del forged["source"]["flags"][name]
        assert operator.run_verify("--ballots", ballots, certificate=forged).exit_code == 1
    for change in ({"columns_left_out": []}, {"direction": "ranks"}, {"voters": "6"}):
        forged = copy.deepcopy(original)
        forged["source"]["files"][0]["reading"].update(change)
        assert operator.run_verify("--ballots", ballots, certificate=forged).exit_code == 1


def test_recount_detects_a_voter_above_max_weight(operator, tmp_path):
    ballots = tmp_path / "weighted.csv"
    ballots.write_text("Ash,Birch,Cedar,Weight\n1,2,3,2.5\n2,1,3,1\n")
    # RR ignores the bound, so the table stays valid.
    flags = (*PRIVATE, *ALL_TREES, "--mechanism", "rr", "--max-weight", 3)
    forged = {**operator.create_certificate(*flags, ballots=ballots), "max_weight": "1"}
    del forged["source"]["flags"]["max_weight"]
    assert operator.run_verify(certificate=forged).exit_code == 0
    result = operator.run_verify("--ballots", ballots)
    assert (result.exit_code, "above max_weight" in result.stdout) == (1, True)


def assert_claims_hold_in_arb(certificate):
    """Check a one-seat certificate again, without the reference's arithmetic."""

    def parse_exact(text):
        return reference.parse_number(text, "a number")

    names, mechanism = certificate["candidates"], certificate["mechanism"]
    margins = [list(map(parse_exact, row)) for row in certificate["margins"]]
    total = parse_exact(certificate["total"])
    m, r, word_count = len(names), certificate["precision"], 2 ** certificate["bits"]
    cells = [int(cell, 16) for cell in certificate["cells"]]
    assert all(-margins[b][a] == margins[a][b] <= total for a in range(m) for b in range(m))
    winners = [names[a] for a in range(m) if sum(w > 0 for w in margins[a]) == m - 1]
    assert [certificate["condorcet_winner"]] == (winners or [None])
    assert sum(cells) == word_count
    floats = [cell / word_count for cell in cells]
    assert certificate["probabilities"] == pytest.approx(floats, rel=1e-14)
    index = names.index(certificate["winner"])
    assert sum(cells[:index]) <= int(certificate["word"], 16) < sum(cells[: index + 1])
    assert certificate["private"] == ("epsilon" in certificate and not certificate["seeded"])

    if "beta" in certificate:
        beta = parse_exact(certificate["beta"])
    else:
        epsilon = parse_exact(certificate["epsilon"])
        beta = epsilon / reference.get_mechanism(mechanism).get_sensitivity(m)
        beta *= 1 if mechanism == "rr" else total / max(parse_exact(certificate["max_weight"]), 1)
    with ctx.workprec(600):
        balls = compute_arb_distribution(
            mechanism,
            [[arb(w.numerator) / w.denominator for w in row] for row in margins],
            arb(total.numerator) / total.denominator,
            beta,
        )
    p = [convert_to_fraction(ball.mid()) for ball in balls]
    q = [Fraction(cell, word_count) for cell in cells]
    distance = sum(abs(x - y) for x, y in zip(p, q, strict=True)) / 2
    assert distance <= parse_exact(certificate["tv_bound"]) <= Fraction(1, 2**r)
    assert distance <= Fraction(1, 2 ** certificate["precision_reached"])
    for probability, (low, high) in zip(p, certificate["probability_bounds"], strict=True):
        assert parse_exact(low) <= probability <= parse_exact(high)
    if "epsilon" in certificate:
        floor = {name: parse_exact(value) for name, value in certificate["floor"].items()}
        gamma = Fraction(1, 2 ** (r + 1))
        eta = gamma / m * epsilon / (2 + epsilon)
        deviation = max(abs(y - (1 - gamma) * x - gamma / m) for x, y in zip(p, q, strict=True))
        assert (floor["gamma"], floor["eta"]) == (gamma, eta)
        assert deviation <= floor["deviation_bound"] <= eta


def mutate_value(rng, value, certificate):
    if value is None or rng.random() < 0.15:
        return rng.choice([None, True, 1, -1, 0.5, "", "x", "1e99999", [], {}, 10**30])
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return rng.choice([value + 1, value - 1, value * 2, type(value)(value * 0.9)])
    if isinstance(value, list):
        return rng.choice([value[1:], value[::-1], value + value[:1]])
    if isinstance(value, dict):
        return rng.choice([dict(list(value.items())[1:]), {**value, "extra": "1"}])
    try:
        number = reference.parse_number(value, "value")
    except reference.MalformedInputError:
        return rng.choice([*certificate["candidates"], *reference.MECHANISMS])
    if value.startswith("0x"):
        step = rng.choice((1, -1)) * 2 ** rng.randrange(certificate["bits"] + 1)
        return hex(abs(int(number) + step))
    step = rng.choice((1, -1)) * Fraction(1, 2 ** rng.randrange(110))
    return str(rng.choice([number + step, number * (1 + step), -number]))


@pytest.mark.parametrize("noise", [PRIVATE, ("--beta", "7/2", "-r", 16, "--mechanism", "lap")])
def test_mutated_certificate_passes_only_if_its_claims_still_hold(operator, noise):
    original, rng = operator.create_certificate(*noise, "--draw", "--seed", 1), Random(1)
    verdicts = Counter()
    for _ in range(1500):
        certificate = parent = copy.deepcopy(original)
        key = rng.choice(list(certificate))
        while isinstance(parent[key], list | dict) and parent[key] and rng.random() < 0.85:
            parent = parent[key]
            key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if rng.random() < 0.05:
            del parent[key]
        else:
            parent[key] = mutate_value(rng, parent[key], original)
        try:
            verdict = reference.verify_certificate(certificate).verdict
        except reference.MalformedInputError:
            verdict = "malformed"
        verdicts[verdict] += 1
        if verdict == "pass":
            assert_claims_hold_in_arb(certificate)
    assert min(verdicts[name] for name in ("pass", "fail", "malformed")) > 100


@pytest.mark.parametrize("mechanism", reference.MECHANISMS)
def test_words_moved_between_cells_are_detected(operator, mechanism):
    certificate = operator.create_certificate("--beta", 3, "-r", 5000, "--mechanism", mechanism)
    first, second, *others = (int(cell, 16) for cell in certificate["cells"])
    certificate["cells"] = list(map(hex, (first + 64, second - 64, *others)))
    result = operator.run_verify(certificate=certificate)
    assert (result.exit_code, "tv_bound" in result.stdout) == (1, True)


def test_words_moved_between_groups_are_detected(operator):
    certificate = operator.create_certificate(*PRIVATE, "--seats", 2)
    for group, change in zip(certificate["groups"], (64, -64), strict=False):
        group["cell"] = hex(int(group["cell"], 16) + change)
    assert operator.run_verify(certificate=certificate).exit_code == 1


def test_undecided_claim_exits_3(operator, tmp_path):
    ballots = tmp_path / "cycle.json"
    ballots.write_text(json.dumps(build_problem({"ABC": 1, "BCA": 1, "CAB": 1})))
    certificate = operator.create_certificate(ballots=ballots)
    certificate["probability_bounds"][0][0] = "1/3"
    assert operator.run_verify(certificate=certificate).exit_code == 3


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"\xff", b"[" * 10**5, b'{"format": 2}', b'{"format": 1, "format": 1}'],
    ids=range(6),
)
def test_malformed_certificate_exits_2(operator, content):
    operator.certificate_path.write_bytes(content)
    assert operator.run_verify().exit_code == 2


def test_oversized_file_is_refused(operator, monkeypatch):
    operator.create_certificate(*PRIVATE)
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", operator.certificate_path.stat().st_size - 1)
    result = operator.run_verify()
    assert (result.exit_code, "limit" in result.stderr) == (2, True)


def list_stored_certificates():
    yield STORED / "format-1/certificate.json"
    yield from sorted(STORED.glob("format-1/recounts/*.certificate.json"))
    yield from sorted(set(STORED.glob("format-2/*.json")) - set(STORED.glob("*/*.record.json")))


@pytest.mark.parametrize("path", list(list_stored_certificates()), ids=lambda path: path.name)
def test_stored_certificate_verifies_with_its_ballots(path):
    certificate = json.loads(path.read_text())
    jsonschema.validate(certificate, generate_schema("certificate"))
    [file] = certificate["source"]["files"]
    flags = ["--ballots", path.with_name(file["name"])]
    if (record := path.with_suffix(".record.json")).exists():
        flags += ["--public", record]
    result = invoke_audit("verify", path, *flags)
    assert result.exit_code == 0, result.output


def test_published_certificate_verifies():
    result = invoke_audit("verify", ROOT / "reports/certificate.json", "--ballots", LIBRARY)
    assert result.exit_code == 0
