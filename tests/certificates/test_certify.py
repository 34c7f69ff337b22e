"""`certify`, and the files that it may and may not write."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations
from pathlib import Path

import jsonschema
import pytest

import dpcondorcet as dpc
import dpcondorcet_reference as reference
from dpcondorcet_harness.certificates import building, sources
from dpcondorcet_harness.records.saving import write_output
from dpcondorcet_harness.schemas import generate_schema
from support import LIBRARY, build_problem, invoke_audit, invoke_cli

PRIVATE = ("--epsilon", "1/50", "-r", 16)
OUTCOME_FLAGS = [
    *(("--mechanism", name) for name in reference.MECHANISMS),
    ("--seats", 1),
    ("--seats", 2),
    ("--seats", 3, "--ordered"),
    ("--seats", 4, "--ordered"),
]


@pytest.mark.parametrize("noise", [PRIVATE, ("--beta", "7/2", "-r", 5000), ("--beta", "1e400")])
@pytest.mark.parametrize("outcome_flags", OUTCOME_FLAGS, ids=str)
def test_certificate_holds_the_tally_and_the_table_and_verifies(operator, outcome_flags, noise):
    flags = (*noise, *outcome_flags)
    certificate = operator.create_certificate(*flags, "--draw")
    jsonschema.validate(certificate, generate_schema("certificate"))
    tally = json.loads(invoke_cli("tally", LIBRARY, "--json").stdout)
    table = json.loads(invoke_cli("law", LIBRARY, *flags, "--json").stdout)
    for name in ("candidates", "total", "margins", "condorcet_winner"):
        assert certificate[name] == tally[name]
    for name in ("mechanism", "bits", "groups" if "groups" in table else "cells"):
        assert certificate[name] == table[name]
    assert ("winners" in certificate) == ("--seats" in flags)
    assert sys.platform == "win32" or operator.certificate_path.stat().st_mode & 0o777 == 0o600
    assert operator.run_verify("--ballots", LIBRARY).exit_code == 0


@pytest.mark.parametrize("ordered", [False, True])
def test_verifier_and_sampler_select_the_same_committee_for_every_word(operator, tmp_path, ordered):
    ballots = tmp_path / "ballots.json"
    weights = {"ABCDE": "1/2", "CEDAB": "1/3", "DBEAC": "1/4"}
    ballots.write_text(json.dumps(build_problem(weights, "maximin", precision=2)))
    flags = ["--seats", 2, *["--ordered"] * ordered]
    certificate = reference.parse_certificate(operator.create_certificate(*flags, ballots=ballots))
    law = dpc.law(dpc.tally(ballots), seats=2, ordered=ordered)
    outcomes = set()
    for word in range(2**law.bits):
        outcome = reference.select_outcome(certificate.problem, certificate.table, word)
        assert ["ABCDE"[index] for index in outcome] == law.winner_for(word)
        outcomes.add(outcome)
    assert outcomes == set((permutations if ordered else combinations)(range(5), 2))


@pytest.mark.parametrize("seat_flags", [(), ("--seats", 2)])
def test_recorded_draw_is_printed_and_never_overwritten(operator, seat_flags):
    operator.create_certificate(*PRIVATE)
    result = operator.run_certify(*PRIVATE, *seat_flags, "--draw")
    assert result.stdout.splitlines() == reference.get_winners(operator.read_certificate())
    text = operator.certificate_path.read_text()
    escaped_keys = text.replace('"w', '"\\u0077')
    for content in (
        text.encode(),
        text.encode("utf-16"),
        text.encode()[:-3],
        escaped_keys.encode(),
    ):
        operator.certificate_path.write_bytes(content)
        result = operator.run_certify(*PRIVATE, "--draw")
        assert (result.exit_code, result.stdout) == (2, "")
        assert operator.certificate_path.read_bytes() == content


def test_text_that_only_mentions_a_winner_is_overwritten(tmp_path):
    path = tmp_path / "output"
    for content in (b'<pre>{"winner": "A"}</pre>', b'{"reply": {"winner": "A"}}', b""):
        path.write_bytes(content)
        write_output(path, b"new")
        assert path.read_bytes() == b"new"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no directory lock")
def test_only_one_of_concurrent_draws_is_saved(tmp_path):
    def try_saving(index):
        try:
            write_output(tmp_path / "certificate.json", b'{"winner": "%d"}' % index)
        except dpc.InputError:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(try_saving, range(8))) == 1


def test_inputs_are_not_overwritten(tmp_path):
    ballots, names = Path(shutil.copy(LIBRARY, tmp_path)), tmp_path / "names.txt"
    names.write_text("\n".join(dpc.tally(LIBRARY).candidates))
    for path in (ballots, names):
        content = path.read_bytes()
        result = invoke_audit("certify", ballots, "--candidates", f"@{names}", *PRIVATE, "-o", path)
        assert (result.exit_code, path.read_bytes()) == (2, content)


def test_file_that_changes_while_it_is_read_is_not_certified(operator, tmp_path, monkeypatch):
    ballots, read_files = Path(shutil.copy(LIBRARY, tmp_path)), sources.read_files

    def change_and_read_files(files, **flags):
        ballots.write_text(LIBRARY.read_text().replace("310: 1,2,3,4", "310: 2,1,3,4"))
        return read_files(files, **flags)

    monkeypatch.setattr(sources, "read_files", change_and_read_files)
    result = operator.run_certify(*PRIVATE, ballots=ballots)
    assert (result.exit_code, "changed" in result.stderr) == (2, True)


def test_unwritable_output_is_reported_before_the_ballots_are_read(tmp_path):
    output = tmp_path / "missing-directory" / "certificate.json"
    result = invoke_audit("certify", tmp_path / "missing-ballots", *PRIVATE, "-o", output)
    assert (result.exit_code, "missing-directory" in result.stderr) == (2, True)


@pytest.mark.parametrize("seat_flags", [(), ("--seats", 2)])
def test_wrong_table_is_not_certified(operator, monkeypatch, seat_flags):
    monkeypatch.setattr(
        building, "law", lambda tally, **flags: dpc.law(tally, **{**flags, "epsilon": "1/49"})
    )
    result = operator.run_certify(*PRIVATE, *seat_flags, "--draw")
    assert (result.exit_code, result.stdout) == (1, "")
    assert not operator.certificate_path.exists()


@pytest.mark.parametrize("flags", [("-r", 5000), ("-r", 20_000), ("--seats", 2, "-r", 3000)])
def test_oversized_certificate_is_refused_before_its_table_is_computed(
    operator, monkeypatch, flags
):
    operator.create_certificate("--epsilon", "1/50", *flags)
    size = operator.certificate_path.stat().st_size
    monkeypatch.setattr(reference, "MAX_FILE_BYTES", 2 * size)
    assert operator.run_certify("--epsilon", "1/50", *flags).exit_code == 0
    monkeypatch.setattr(reference, "MAX_FILE_BYTES", size - 1)
    monkeypatch.delattr(building, "law")
    result = operator.run_certify("--epsilon", "1/50", *flags)
    assert (result.exit_code, "limit" in result.stderr) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_killed_process_leaves_no_piped_ballots_on_disk(tmp_path):
    command = [sys.executable, "-m", "dpcondorcet_harness", "certify", "-", "--beta", "1"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [*command, "-o", "out.json"], stdin=subprocess.PIPE, cwd=tmp_path, env=environment
    ) as process:
        # This exceeds the pipe's capacity, so it returns only once most of it has been read.
        process.stdin.write(b"Ash > Birch\n" * 200_000)
        process.stdin.flush()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert list(tmp_path.iterdir()) == []
