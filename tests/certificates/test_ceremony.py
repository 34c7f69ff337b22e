"""`commit` and `reveal`, for an honest operator and against a dishonest one."""

import copy
import hashlib
import json
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import dpcondorcet as dpc
import dpcondorcet_reference as reference
from dpcondorcet_harness.certificates import ceremony
from dpcondorcet_harness.schemas import generate_schema
from dpcondorcet_reference.commitment import derive_word
from dpcondorcet_reference.verifier import describe_draw
from support import LIBRARY, ROOT, build_problem, invoke_audit

OTHER_ENTROPY = "1" * 20
REVEALED_FIELDS = {"entropy", "word", "winner", "winners", "private", "seeded"}
STORED = ROOT / "tests/stored/format-2"


@pytest.mark.parametrize(
    "parameters",
    [
        *({"mechanism": name} for name in reference.MECHANISMS),
        {"seats": 1},
        {"seats": 2},
        {"seats": 3, "ordered": True},
    ],
    ids=str,
)
def test_ceremony_selects_the_outcome_that_the_protocol_defines(operator, parameters):
    flags = [f"--{name}={value}".removesuffix("=True") for name, value in parameters.items()]
    result = operator.run_commit(*flags)
    committed, first_record = operator.read_certificate(), operator.read_record()
    assert result.stdout == first_record["commitment"] + "\n"
    assert operator.run_verify(record=first_record).exit_code == 0

    result = operator.run_reveal()
    law = dpc.law(dpc.tally(LIBRARY), epsilon="1/50", **parameters)
    stream = "".join(
        f"{byte:08b}" for byte in hashlib.shake_256(b"40719883520617492530").digest(99)
    )
    word = (int(committed["secret"], 16) + int(stream[: law.bits], 2)) % 2**law.bits
    outcome = {"winners" if "seats" in parameters else "winner": law.winner_for(word)}
    certificate, record = operator.read_certificate(), operator.read_record()
    assert record == {**first_record, "entropy": operator.entropy, **outcome}
    assert certificate["word"] == hex(word)
    assert result.stdout.splitlines() == reference.get_winners(outcome)
    assert sys.platform == "win32" or operator.certificate_path.stat().st_mode & 0o777 == 0o600
    for name, document in (("certificate", certificate), ("record", record)):
        jsonschema.validate(document, generate_schema(name))

    # An auditor may hold either version of either file.
    for files in ((certificate, record), (certificate, first_record), (committed, record)):
        result = operator.run_verify(
            "--ballots", LIBRARY, "--json", certificate=files[0], record=files[1]
        )
        assert result.exit_code == 0
        assert json.loads(result.stdout).items() >= {"draw": "committed", **outcome}.items()


RANKINGS = st.permutations("ABCD").flatmap(
    lambda order: st.integers(1, 4).map(lambda length: ">".join(order[:length]))
)


@settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    elections=st.lists(st.lists(RANKINGS, min_size=1, max_size=30), min_size=2, max_size=2),
    flags=st.sampled_from([(), ("--mechanism", "lap"), ("--seats", 2), ("--max-weight", 5)]),
)
def test_public_output_depends_on_ballots_only_through_commitment_and_outcome(
    operator, tmp_path, elections, flags
):
    views = []
    for index, rankings in enumerate(elections):
        ballots, page = tmp_path / f"ballots-{index}.txt", tmp_path / "page.html"
        ballots.write_text("\n".join(rankings))
        for path in (operator.certificate_path, operator.record_path):
            path.unlink(missing_ok=True)
        result = operator.run_commit("--candidates=A,B,C,D", *flags, ballots=ballots)
        record = operator.read_record()
        assert invoke_audit("report", operator.record_path, "-o", page).exit_code == 0
        texts = (operator.record_path.read_text(), result.output, page.read_text("utf-8"))
        views.append([text.replace(record["commitment"], "") for text in texts])
        views[-1].append(operator.run_reveal().stderr)
        added = dict(item for item in operator.read_record().items() if item[0] not in record)
        assert added.keys() == {"entropy", "winners" if "--seats" in flags else "winner"}
    assert views[0] == views[1]


def test_secret_and_salt_come_from_the_operating_system(operator, monkeypatch):
    monkeypatch.setattr(secrets, "randbits", lambda bits: 2**bits - 1)
    monkeypatch.setattr(secrets, "token_bytes", lambda length: b"\xab" * length)
    operator.run_commit()
    certificate = operator.read_certificate()
    assert certificate["secret"] == hex(2 ** certificate["bits"] - 1)
    assert certificate["salt"] == "ab" * 32


def test_stored_test_vector_follows_the_documented_encoding():
    certificate = json.loads((STORED / "revealed.json").read_text())
    encoding = (STORED / "revealed.canonical").read_bytes()
    digest = hashlib.sha256(bytes.fromhex(certificate["salt"]) + encoding).hexdigest()
    assert digest == certificate["commitment"]
    unbound = {"salt", "commitment", "probabilities", *REVEALED_FIELDS}
    assert json.loads(encoding) == {
        name: certificate[name] for name in certificate.keys() - unbound
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--seed", 1), "--seed"),
        (("--beta", 1), "--beta"),
        (("--draws", 2), "--draws"),
        (("--entropy-source", " "), "blank"),
        (("--entropy-format", "digits:19"), "64 bits"),
        (("--entropy-format", "hex:15"), "64 bits"),
        (("--entropy-format", "hex:999999999"), "at most"),
        (("--entropy-format", "digits:020"), "digits:N"),
        (("--entropy-format", "words:20"), "digits:N"),
    ],
)
def test_commit_refuses_invalid_flags(operator, flags, message):
    result = operator.run_commit(*flags)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert operator.read_both_files() == [None, None]


def test_commit_requires_epsilon_even_if_the_file_states_beta(operator, tmp_path):
    ballots = tmp_path / "problem.json"
    ballots.write_text(json.dumps(build_problem({"AB": 1}, beta=1)))
    result = operator.run_commit(ballots=ballots, epsilon=())
    assert (result.exit_code, "--epsilon" in result.stderr) == (2, True)


def test_commit_checks_both_outputs_first(operator, tmp_path):
    for record_path in (operator.certificate_path, tmp_path / "missing" / "record.json"):
        assert operator.run_commit("--public", record_path).exit_code == 2
        assert list(tmp_path.iterdir()) == []


def test_committed_files_are_never_overwritten(operator, tmp_path):
    operator.run_commit()
    contents = operator.read_both_files()
    results = [
        operator.run_commit(),
        operator.run_commit("-o", tmp_path / "other.json"),
        operator.run_commit("--public", tmp_path / "other.json", "--mechanism", "rr"),
    ]
    for path in (operator.certificate_path, operator.record_path):
        results.append(invoke_audit("certify", LIBRARY, "--epsilon", 1, "-o", path))
        results.append(invoke_audit("report", STORED / "revealed.json", "-o", path))
    assert {result.exit_code for result in results} == {2}
    assert operator.read_both_files() == contents
    assert not (tmp_path / "other.json").exists()


def test_reveal_is_idempotent_and_refuses_other_entropy(operator):
    operator.run_commit("--entropy-format", "hex:16")
    committed = operator.certificate_path.read_bytes()
    first = operator.run_reveal("0123 4567-89AB,cdEF")
    assert operator.read_record()["entropy"] == "0123456789abcdef"
    contents = operator.read_both_files()
    second = operator.run_reveal("0123456789abcdef")
    assert (second.exit_code, second.stdout) == (0, first.stdout)
    result = operator.run_reveal("f" * 16)
    assert (result.exit_code, result.stdout, operator.read_both_files()) == (2, "", contents)

    # Restoring the certificate from a backup does not allow a second draw.
    operator.certificate_path.write_bytes(committed)
    assert operator.run_reveal("f" * 16).exit_code == 2
    assert operator.run_reveal("0123456789abcdef").exit_code == 0
    assert operator.read_both_files() == contents


@pytest.mark.parametrize(
    "entropy",
    [
        *("", "1" * 15, "1" * 17, "0x" + "1" * 14, "0x" + "1" * 16),
        *("1" * 16 + suffix for suffix in "\n\t._\u00a0\u2013"),
        *("1" * 15 + character for character in "g\u0663\uff11\uff21"),
        "1" * 14 + "\ufb00",
    ],
    ids=ascii,
)
def test_reveal_refuses_entropy_outside_the_format(operator, entropy):
    operator.run_commit("--entropy-format", "hex:16")
    contents = operator.read_both_files()
    result = operator.run_reveal(entropy)
    assert (result.exit_code, result.stdout, operator.read_both_files()) == (2, "", contents)


def test_reveal_refuses_mismatched_or_altered_files(operator):
    operator.run_commit()
    certificate, record = operator.read_certificate(), operator.read_record()
    cases = [
        (certificate, {**record, "commitment": "0" * 64}, 2),
        (record, certificate, 2),
        (json.loads((STORED / "seeded.json").read_text()), record, 2),
        (certificate, {**record, "epsilon": "1"}, 1),
        ({**certificate, "secret": "0x0"}, record, 1),
    ]
    for first, second, exit_code in cases:
        operator.certificate_path.write_text(json.dumps(first))
        operator.record_path.write_text(json.dumps(second))
        contents = operator.read_both_files()
        result = operator.run_reveal()
        assert (result.exit_code, result.stdout) == (exit_code, "")
        assert operator.read_both_files() == contents


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and a directory lock")
def test_only_one_of_concurrent_reveals_succeeds_even_through_links(operator, tmp_path):
    operator.run_commit()

    def try_revealing(digit):
        link = tmp_path / f"link-{digit}"
        link.symlink_to(operator.certificate_path)
        try:
            return ceremony.reveal_outcome(link, tmp_path / f"record-{digit}", str(digit) * 20)
        except dpc.InputError:
            return None

    with ThreadPoolExecutor(8) as pool:
        [record] = filter(None, pool.map(try_revealing, range(8)))
    assert operator.read_certificate()["entropy"] == record["entropy"]


@pytest.mark.parametrize("completed_writes", range(4))
def test_rerun_completes_both_files_after_a_crash(operator, monkeypatch, completed_writes):
    write_atomically, written_paths = ceremony.write_atomically, []

    def write_until_crash(path, content, *, confidential):
        if len(written_paths) == completed_writes:
            monkeypatch.undo()
            raise KeyboardInterrupt
        written_paths.append(path)
        write_atomically(path, content, confidential=confidential)

    monkeypatch.setattr(ceremony, "write_atomically", write_until_crash)
    steps = [operator.run_commit, operator.run_reveal]
    while (result := steps[0]()).exit_code == 0:
        steps.pop(0)
    assert (result.exit_code, result.stdout) == (130, "")
    saved = operator.read_certificate() if completed_writes else {}
    if completed_writes == 3:
        assert operator.run_reveal(OTHER_ENTROPY).exit_code == 2
    assert [step().exit_code for step in steps] == [0] * len(steps)
    assert saved.items() <= operator.read_certificate().items()
    assert "winner" in operator.read_record()
    assert operator.run_verify(record=operator.read_record()).exit_code == 0


def iter_changed_values(value):
    """Yield copies of a JSON value that differ from it in one place."""
    yield "x" if value is None else None
    if isinstance(value, bool):
        yield from (not value, int(value))
    elif isinstance(value, int):
        yield from (value + 1, float(value))
    elif isinstance(value, float):
        yield value + 0.001
    elif isinstance(value, str):
        yield from (value + "0", value[:-1] + ("2" if value.endswith("1") else "1"))
    elif isinstance(value, list):
        yield [*value, "x"]
        if value != value[::-1]:
            yield value[::-1]
        for index, item in enumerate(value):
            for changed in iter_changed_values(item):
                yield [*value[:index], changed, *value[index + 1 :]]
    elif isinstance(value, dict):
        yield {**value, "extra": "x"}
        for name, item in value.items():
            yield {key: other for key, other in value.items() if key != name}
            for changed in iter_changed_values(item):
                yield {**value, name: changed}


def get_verdict(certificate, record):
    try:
        return reference.verify_certificate(certificate, [record]).verdict
    except reference.MalformedInputError:
        return "malformed"


@pytest.mark.parametrize("flags", [(), ("--seats", 2, "--ordered", "--unranked", "ignored")])
def test_every_change_to_either_file_is_detected(operator, flags):
    certificate, record = operator.run_ceremony(*flags)
    assert get_verdict(certificate, record) == "pass"
    for changed in filter(None, iter_changed_values(record)):
        assert get_verdict(certificate, changed) == "fail", changed
    for name, value in certificate.items():
        has_checked_form = name in ("word", "private", "seeded", "probabilities")
        for changed in iter_changed_values(value):
            verdict = get_verdict({**certificate, name: changed}, record)
            assert verdict == "fail" or (verdict == "malformed" and has_checked_form), name
        without_field = {key: other for key, other in certificate.items() if key != name}
        assert get_verdict(without_field, record) in ("fail", "malformed"), name
    assert get_verdict({**certificate, "extra": "x"}, record) == "fail"


def forge_files(certificate, **changes):
    """Change fields and recompute everything that follows, as a dishonest operator would."""
    forged = {**copy.deepcopy(certificate), **changes}
    forged = {name: value for name, value in forged.items() if value is not None}
    forged["commitment"] = reference.compute_commitment(forged, bytes.fromhex(forged["salt"]))
    word = derive_word(int(forged["secret"], 16), forged["entropy"], forged["bits"])
    word = int(changes.get("word", hex(word)), 16)
    forged.update(describe_draw(reference.parse_certificate(certificate), word))
    return {"certificate": forged, "record": reference.build_public_record(forged)}


@pytest.mark.parametrize(
    ("changes", "claim"),
    [
        ({"entropy": "40719 88352 06174 92530"}, "canonical form"),
        ({"entropy": "040719883520617492530"}, "canonical form"),
        ({"entropy": "4071988352061749253a"}, "canonical form"),
        ({"entropy_format": "hex:16", "entropy": "A" * 16}, "canonical form"),
        ({"entropy_format": "digits:1", "entropy": "6"}, "at least 64 bits"),
        ({"entropy_format": "digits:19", "entropy": "6" * 19}, "at least 64 bits"),
        ({"entropy_source": " "}, "source is named"),
        ({"entropy_source": "\u200b"}, "source is named"),
        ({"salt": ""}, "salt is 32 bytes"),
        ({"salt": "ab" * 33}, "salt is 32 bytes"),
        ({"secret": hex(2**400)}, "secret has at most"),
        ({"word": "0x0"}, "word follows from the secret"),
        ({"seeded": True, "private": False}, "has no seed"),
        ({"epsilon": None, "max_weight": None, "floor": None, "beta": "12"}, "has an epsilon"),
        ({"epsilon": "1"}, "gamma and eta"),
        ({"mechanism": "exp"}, "tv_bound"),
    ],
)
def test_verify_rejects_a_self_consistent_forgery(operator, changes, claim):
    certificate, _ = operator.run_ceremony()
    assert operator.run_verify(**forge_files(certificate)).exit_code == 0
    result = operator.run_verify(**forge_files(certificate, **changes))
    assert (result.exit_code, claim in result.stdout) == (1, True), result.output


def test_witnessed_entropy_and_the_first_record_expose_a_redraw(operator, tmp_path):
    certificate, _ = operator.run_ceremony()
    files = forge_files(certificate, entropy=OTHER_ENTROPY)
    assert "Not checked: this entropy" in operator.run_verify(**files).stdout
    assert operator.run_verify("--entropy", operator.entropy, **files).exit_code == 1

    first_record = tmp_path / "first.json"
    first_record.write_text(
        json.dumps(reference.build_public_record(certificate, is_revealed=False))
    )
    files = forge_files(certificate, secret="0x1")
    assert operator.run_verify(**files).exit_code == 0
    assert operator.run_verify("--public", first_record, **files).exit_code == 1


def test_uncommitted_certificate_does_not_match_a_record(operator):
    certificate, record = operator.run_ceremony()
    for name in ("entropy_source", "entropy_format", "secret", "salt", "commitment", "entropy"):
        del certificate[name]
    assert "Draw: uncommitted" in operator.run_verify(certificate=certificate).stdout
    assert operator.run_verify(record=record).exit_code == 1


def test_low_precision_is_stated(operator):
    operator.run_ceremony("-r", 2)
    assert "tolerance of 2^-2" in operator.run_verify().stdout
