"""`dpcondorcet-audit check-table`, and the examples and names in docs/proofs.md."""

import json
import re
import subprocess
from fractions import Fraction

import pytest

from dpcondorcet_harness.certificates.proved_checker import check_table
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_reference import MECHANISMS, Table
from support import LIBRARY, ROOT, build_reference_problem, invoke_audit, run_shell

STORED_CERTIFICATE = ROOT / "tests" / "stored" / "format-1" / "certificate.json"
MANUAL = (ROOT / "docs" / "proofs.md").read_text("utf-8")


def write_certificate(directory, *flags):
    path = directory / "certificate.json"
    result = invoke_audit("certify", LIBRARY, *flags, "-o", path)
    assert result.exit_code == 0, result.output
    return path


def write_modified_certificate(directory, **fields):
    path = directory / "modified.json"
    path.write_text(json.dumps(json.loads(STORED_CERTIFICATE.read_text()) | fields))
    return path


def test_accepts_a_format_1_certificate(checker):
    result = invoke_audit("check-table", STORED_CERTIFICATE, "--checker", checker)
    assert result.exit_code == 0
    assert result.stdout.startswith("ACCEPTED")
    assert "floor condition" in result.stdout


@pytest.mark.parametrize("mechanism", list(MECHANISMS))
@pytest.mark.parametrize(
    "flags", [("--beta", "7/2"), ("--epsilon", "1/50", "--max-weight", "3", "--seats", "1")]
)
def test_accepts_a_format_2_certificate(checker, tmp_path, mechanism, flags):
    path = write_certificate(tmp_path, "--mechanism", mechanism, *flags)
    result = invoke_audit("check-table", path, "--checker", checker, "--json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (0, "pass")


@pytest.mark.parametrize(
    "fields", [{"epsilon": "1/49"}, {"max_weight": "2"}, {"mechanism": "lap"}, {"bits": 140}]
)
def test_rejects_a_modified_parameter(checker, tmp_path, fields):
    path = write_modified_certificate(tmp_path, **fields)
    result = invoke_audit("check-table", path, "--checker", checker)
    assert result.exit_code == 1
    assert result.stdout.startswith("REJECTED")


def test_distance_equal_to_the_limit_is_undecided(checker):
    # A cycle of four equal margins has the uniform law, which the checker only encloses.
    cycle = [[0, 1, 0, -1], [-1, 0, 1, 0], [0, -1, 0, 1], [1, 0, -1, 0]]
    problem = build_reference_problem(cycle, 1, mechanism="exp", beta=1, precision=1)
    assert check_table(checker, problem, Fraction(1), Table(1, [1, 1, 0, 0])) is Verdict.NONE


def test_several_seats_give_no_verdict(tmp_path):
    path = write_certificate(tmp_path, "--epsilon", "1", "--seats", "2")
    result = invoke_audit("check-table", path)
    assert result.exit_code == 3
    assert "covers one seat; got seats = 2" in result.stdout


def test_missing_checker_gives_no_verdict(monkeypatch, tmp_path):
    monkeypatch.delenv("DPCONDORCET_CHECKER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = invoke_audit("check-table", STORED_CERTIFICATE)
    assert result.exit_code == 3
    assert "make proofs" in result.stdout


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("#!/bin/sh\necho accept; exit 1", "exited with status 1"),
        ("#!/bin/sh\necho accepted", "printed no verdict"),
        ("not a program", "could not be started"),
    ],
)
def test_failing_checker_gives_no_verdict(tmp_path, script, expected):
    executable = tmp_path / "checker"
    executable.write_text(script)
    executable.chmod(0o700)
    result = invoke_audit("check-table", STORED_CERTIFICATE, "--checker", executable)
    assert result.exit_code == 3
    assert expected in result.stdout


@pytest.mark.parametrize("fields", [{"format": 99}, {"cells": []}, {"total": "0"}])
def test_malformed_certificate_is_an_input_error(tmp_path, fields):
    result = invoke_audit("check-table", write_modified_certificate(tmp_path, **fields))
    assert result.exit_code == 2
    assert next(iter(fields)) in result.stderr


@pytest.mark.parametrize("text", ["check exp 2 4 beta 2", "exp 1 0 8", "exp x 1 8", "unknown"])
def test_checker_refuses_a_malformed_request(checker, text):
    result = subprocess.run([checker], input=text, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")


def test_manual_examples_print_what_the_manual_shows(checker, tmp_path):
    examples = re.findall(r"```sh\n([^`]*)```\n\n```text\n(.*?)```", MANUAL, re.DOTALL)
    assert len(examples) == 2
    for script, expected in examples:
        script = script.replace("proofs/build/dpcondorcet-checker", checker)
        result = run_shell(script.replace("examples/library.soi", str(LIBRARY)), tmp_path)
        assert result.stdout.endswith(expected), result.stderr


def test_manual_lists_exactly_the_theorems():
    statements = (ROOT / "proofs" / "Statements.v").read_text("utf-8")
    section = MANUAL.partition("## What is proved")[2].partition("\n## ")[0]
    listed = re.findall(r"`(\w+_\w+)`", section)
    assert sorted(listed) == sorted(re.findall(r"^Theorem (\w+)", statements, re.MULTILINE))
