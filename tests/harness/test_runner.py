import hashlib
import json
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.gate.provenance import describe_environment, find_subject_files
from dpcondorcet_harness.gate.reproduction import format_gate_commands
from dpcondorcet_harness.gate.shards import load_run
from dpcondorcet_harness.gate.verdict import decide_verdict
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_harness.subjects.production import Production
from harness_support import POINT_MASS_REPLY, SHORT_RUN, write_program
from support import ROOT, build_problem, invoke_audit

SELECTION_PROBLEM = {
    "scores": ["3", "-1/2"],
    "epsilon": "1",
    "sensitivity": "1",
    "mechanism": "exponential",
    "precision": 40,
}


class LawOnlySampler:
    version = "2.5"
    mechanisms = ("exp",)
    limits = {"max_precision": 40, "max_candidates": 9}  # noqa: RUF012
    law = Production().law


def run_printed_command(command):
    return invoke_audit(*shlex.split(command)[1:])


def test_verdict_line_states_checks_and_limits():
    summary = gate(LawOnlySampler, Settings(seed=1, cases=20)).summary
    checked, unchecked = re.search(r"Checked: (.*?)\. Not checked: (.*?)\.", summary).groups()
    assert summary.startswith("PASS: LawOnlySampler")
    assert "distance" in checked
    assert {"draw", "privacy", "counts"} <= set(unchecked.split(", "))
    assert "Limits: mechanism exp, precision r ≤ 40, at most 9 candidates." in summary


def test_required_check_that_did_not_run_gives_no_verdict(tmp_path):
    assert gate(LawOnlySampler, SHORT_RUN, require="distance", out=tmp_path).verdict is Verdict.PASS
    run = gate(LawOnlySampler, SHORT_RUN, require=["distance,privacy"])
    assert run.summary.startswith("NO VERDICT: Required checks did not run: privacy.")
    shard = gate(LawOnlySampler, Settings(1, 4, shard=(1, 2)), require="privacy")
    assert shard.verdict is Verdict.NONE
    result = invoke_audit(
        "report", tmp_path, "--require", "privacy", "-o", tmp_path / "report.html"
    )
    assert result.exit_code == 3


@pytest.mark.parametrize(
    ("flags", "message_part"),
    [
        (["--require", "privcy"], "'privcy'"),
        (["--target", "scores"], "'scores'"),
        (["--target", "selection", "--subject", "true"], "--target"),
        (["--timeout", "nan"], "got nan"),
        (["--shard", "3/2"], "'3/2'"),
        (["--shard", "1/0"], "'1/0'"),
        (["--shard", "two"], "'two'"),
    ],
)
def test_invalid_flag_is_named(tmp_path, flags, message_part):
    result = invoke_audit("gate", *flags, "--out", tmp_path)
    assert (result.exit_code, message_part in result.stderr) == (2, True)


def test_run_without_cases_has_no_verdict(tmp_path):
    assert invoke_audit("gate", "--cases", 0, "--out", tmp_path).exit_code == 3
    assert ElementTree.parse(tmp_path / "junit.xml").find("testsuite").get("errors") == "1"


def test_full_run_with_an_empty_region_has_no_verdict():
    run = gate(settings=SHORT_RUN)
    assert (run.verdict, bool(run.empty_regions)) == (Verdict.PASS, True)
    full_run = decide_verdict(replace(run, settings=replace(run.settings, cases=None)))
    assert (full_run.verdict, "regions" in full_run.summary) == (Verdict.NONE, True)


def test_unwritable_output_is_refused_before_the_subject_starts(tmp_path):
    (tmp_path / "summary.md").mkdir()
    result = invoke_audit("gate", "--subject", write_program(tmp_path), "--out", tmp_path)
    assert (result.exit_code, "summary.md" in result.stderr) == (2, True)
    assert not (tmp_path / "pids").exists()


def test_seed_determines_the_cases_across_shards_and_workers(tmp_path):
    whole_run = gate(settings=Settings(seed=5, cases=60), jobs=2)
    for index in range(3):
        flags = ["--seed", 5, "--cases", 60, "--shard", f"{index}/3", "--require", "privacy"]
        assert invoke_audit("gate", *flags, "--out", tmp_path / str(index)).exit_code == 0
        assert (load_run(tmp_path).verdict is Verdict.PASS) == (index == 2)
    merged_run = load_run(tmp_path)
    for field in ("checks", "anchors", "alpha"):
        assert getattr(merged_run, field) == getattr(whole_run, field)
    assert len(format_gate_commands(merged_run)) == 3
    assert gate(settings=Settings(seed=6, cases=60)).precision != whole_run.precision


def test_printed_commands_reproduce_a_failure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = write_program(tmp_path, POINT_MASS_REPLY)
    gate(command, SHORT_RUN, out="first", timeout=45.5)
    summary = (tmp_path / "first" / "summary.md").read_text("utf-8")
    printed_commands = re.findall(r"dpcondorcet-audit .*", summary)
    assert {command.split()[1] for command in printed_commands} == {"replay", "gate"}
    for printed_command in printed_commands:
        assert "--timeout=45.5" in printed_command
        assert run_printed_command(printed_command).exit_code == 1

    run = gate(command, Settings(seed=1, cases=0), out="first")  # only the saved case fails
    assert run_printed_command(*format_gate_commands(run)).exit_code == 1


def test_printed_command_names_the_builtin_target(tmp_path):
    result = invoke_audit("gate", "--target", "selection", "--cases", 8, "--out", tmp_path)
    assert result.exit_code == 0
    assert "--target=selection" in format_gate_commands(load_run(tmp_path))[0]


def test_fixture_prints_no_command_for_a_python_subject(dpcondorcet_gate, tmp_path):
    class Sampler:
        name = "dpcondorcet"

        def law(self, problem):
            raise KeyError("missing")

    with pytest.raises(pytest.fail.Exception, match='raise KeyError\\("missing"\\)'):
        dpcondorcet_gate(Sampler, cases=2, out=tmp_path)
    assert invoke_audit("report", tmp_path, "-o", tmp_path / "report.html").exit_code == 0
    for name in ("summary.md", "junit.xml", "report.html"):
        text = (tmp_path / name).read_text("utf-8")
        assert not re.search("dpcondorcet-audit (gate|replay)", text)
        assert name == "junit.xml" or "No command reproduces this run" in text


def test_run_records_version_hashes_and_date(tmp_path):
    command = write_program(tmp_path, hello={"ops": ["law"], "version": "1.2.3"})
    gate(command, Settings(seed=1, cases=0), out=tmp_path)
    stored = json.loads((tmp_path / "run.json").read_text())
    digest = hashlib.sha256((tmp_path / "subject.py").read_bytes()).hexdigest()
    assert stored["subject"]["version"] == "1.2.3"
    assert {"path": str(tmp_path / "subject.py"), "sha256": digest} in stored["subject"]["files"]
    date = datetime.fromisoformat(stored["environment"]["date"])
    assert abs(datetime.now(UTC) - date) < timedelta(hours=1)


@pytest.mark.parametrize(
    ("command", "expected_names"),
    [
        ("./run 'a b.py' --config=c.toml 2>log", {"a b.py", "c.toml"}),
        ("cd sub && ./run d.js", {"d.js"}),
        ("./run -c './run c.toml'", {"c.toml"}),
        ("./run 'c.toml", set()),
    ],
)
def test_files_are_found_in_a_shell_command(tmp_path, monkeypatch, command, expected_names):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    for name in ("a b.py", "c.toml", "log", "sub/d.js"):
        (tmp_path / name).touch()
    assert set(find_subject_files(command)) == expected_names


def test_commit_is_attributed_only_to_a_tracked_subject(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tracked.py", "untracked.py"):
        (tmp_path / name).touch()
    for arguments in ("init", "add tracked.py", "commit -m test"):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments.split()], check=True, capture_output=True)
    assert describe_environment("python tracked.py").commit_contains_subject is True
    assert describe_environment("python untracked.py").commit_contains_subject is False
    assert describe_environment(None).commit_contains_subject is False


def test_replay_takes_several_files_and_exits_with_the_worst_verdict(tmp_path):
    documents = {
        "pass": build_problem({"AB": 1}, beta=1000),
        "fail": build_problem({"BA": 1}),
        "selection": SELECTION_PROBLEM,
    }
    for name, document in documents.items():
        (tmp_path / name).write_text(json.dumps(document))

    def replay(*names):
        paths = [tmp_path / name for name in names]
        return invoke_audit(
            "replay", *paths, "--subject", write_program(tmp_path, POINT_MASS_REPLY)
        )

    result = replay("pass", "fail", "selection")
    assert re.findall(r"^[A-Z ]+(?=:)", result.stdout, re.M) == ["PASS", "FAIL", "NO VERDICT"]
    assert (result.exit_code, replay("pass", "selection").exit_code) == (1, 3)
    assert invoke_audit("replay", *(tmp_path / name for name in documents)).exit_code == 0


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"check": "privacy", "problem": {}}'])
def test_damaged_counterexample_is_bad_input(tmp_path, text):
    (tmp_path / "case.json").write_text(text)
    result = invoke_audit("replay", tmp_path / "case.json")
    assert (result.exit_code, "case.json" in result.stderr) == (2, True)


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "dpcondorcet_harness", "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "measure" in result.stdout
    assert not re.findall(r"\| +(matplotlib|scipy|hypothesis|jinja2|loky)$", result.stderr, re.M)
