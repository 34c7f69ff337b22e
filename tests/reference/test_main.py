"""`python -m dpcondorcet_reference`, in a process that can import only mpmath."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mpmath
import pytest

import dpcondorcet_reference
from dpcondorcet_reference import __main__ as standalone
from support import ROOT

STORED = ROOT / "tests/stored/format-2"
CERTIFICATE, RECORD = STORED / "revealed.json", STORED / "revealed.record.json"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs symlinks and /dev/full")


@pytest.fixture
def run_verifier(tmp_path):
    for package in (mpmath, dpcondorcet_reference):
        (tmp_path / package.__name__).symlink_to(Path(package.__file__).parent)

    def run_process(*arguments, **streams):
        command = [sys.executable, "-S", "-E", "-m", "dpcondorcet_reference", *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        return subprocess.run(command, cwd=tmp_path, text=True, **streams)

    return run_process


def test_committed_draw_verifies_with_mpmath_alone(run_verifier):
    record = json.loads(RECORD.read_text())
    result = run_verifier(CERTIFICATE, "--public", RECORD, "--entropy", record["entropy"], "--json")
    statement = json.loads(result.stdout)
    assert (result.returncode, statement["draw"]) == (0, "committed")
    assert statement["winner"] == record["winner"]


def test_exit_code_is_1_for_a_false_claim_and_2_for_bad_input(run_verifier, tmp_path):
    record = tmp_path / "record.json"
    record.write_text(json.dumps({**json.loads(RECORD.read_text()), "epsilon": "3"}))
    assert run_verifier(CERTIFICATE, "--public", record).returncode == 1
    assert run_verifier(RECORD).returncode == 2
    assert run_verifier(CERTIFICATE, "--ballots", RECORD).returncode == 2
    with open("/dev/full", "w") as full_device:
        assert run_verifier(tmp_path / "missing.json", stderr=full_device).returncode == 2


def test_output_failure_is_not_a_verdict(run_verifier):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "w") as closed_pipe, open("/dev/full", "w") as full_device:
        result = run_verifier(CERTIFICATE, stdout=closed_pipe)
        assert (result.returncode, result.stderr) == (141, "")
        assert run_verifier(CERTIFICATE, stdout=full_device).returncode == 2


def test_missing_mpmath_is_not_a_verdict(run_verifier, tmp_path):
    (tmp_path / "mpmath").unlink()
    result = run_verifier(CERTIFICATE)
    assert (result.returncode, "mpmath" in result.stderr) == (3, True)


def test_internal_error_exits_3(monkeypatch, capsys):
    monkeypatch.setattr(standalone, "verify_certificate", lambda *arguments: 1 // 0)
    monkeypatch.setattr(sys, "argv", ["verifier", str(CERTIFICATE)])
    assert standalone.main() == 3
    assert "ZeroDivisionError" in capsys.readouterr().err
