import json
import re
from fractions import Fraction

import jsonschema
import pytest

from dpcondorcet_harness.checks import CHECKS
from dpcondorcet_harness.faults import FAULTS, HONEST, vectors
from dpcondorcet_harness.faults.base import BaseSampler, StagedSampler
from dpcondorcet_harness.faults.witnesses import load_witnesses
from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.gate.cases import adapt_case, run_case
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.schemas import generate_schema
from dpcondorcet_harness.subjects import Subject
from dpcondorcet_harness.subjects.production import ProductionSelection
from dpcondorcet_harness.targets import get_target
from support import ROOT, invoke_audit

WITNESSES = load_witnesses()


@pytest.mark.parametrize("fault_id", FAULTS)
def test_fault_violates_a_guarantee_on_its_witness(fault_id):
    case, subject = WITNESSES[fault_id], Subject(FAULTS[fault_id])
    assert adapt_case(case, subject.start()) == case
    assert run_case(case, subject, alpha=1e-8) is not None
    correct = StagedSampler if issubclass(FAULTS[fault_id], BaseSampler) else ProductionSelection
    assert run_case(case, Subject(correct), alpha=1e-8) is None


def test_format_1_sampler_ids_are_kept():
    stored = json.loads((ROOT / "tests/stored/format-1/baseline/faults.json").read_text())
    assert {fault["name"] for fault in stored["faults"]} <= set(FAULTS)
    assert {sampler["name"] for sampler in stored["honest"]} <= set(HONEST)


@pytest.mark.parametrize("sampler_id", HONEST)
def test_honest_sampler_passes(sampler_id):
    assert gate(HONEST[sampler_id], Settings(seed=1, cases=40), jobs=1).verdict is Verdict.PASS


def test_faults_command_reports_the_detecting_check(tmp_path):
    flags = ("--only", "wrong-sign", "--only", "softmax-missing-half", "--seeds", 2)
    result = invoke_audit("faults", *flags, "--out", tmp_path)
    report = json.loads((tmp_path / "faults.json").read_text())
    jsonschema.validate(report, generate_schema("faults"))
    found = [(fault["caught"], fault["checks"], fault["chi_square"]) for fault in report["faults"]]
    assert (result.exit_code, found) == (0, [(2, ["distance"], "yes")] * 2)


def test_manual_lists_every_sampler_with_its_description():
    page = (ROOT / "docs" / "faults.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| `([\w-]+)` \| (.*?) \|", page, re.MULTILINE))
    assert rows == {name: sampler.__doc__ for name, sampler in (FAULTS | HONEST).items()}


def test_vectors_match_their_schema_and_bound_the_distribution(tmp_path, monkeypatch):
    # Every fault on every vector takes too long for CI.
    subset = {fault_id: WITNESSES[fault_id] for fault_id in list(FAULTS)[::6]}
    monkeypatch.setattr(vectors, "FAULTS", {fault_id: FAULTS[fault_id] for fault_id in subset})
    monkeypatch.setattr(vectors, "load_witnesses", lambda: subset)
    assert invoke_audit("vectors", "-o", tmp_path / "vectors.json").exit_code == 0
    document = json.loads((tmp_path / "vectors.json").read_text())
    jsonschema.validate(document, json.loads((tmp_path / document["$schema"]).read_text()))
    exact_ids = {name for name, case in subset.items() if not CHECKS[case.check].is_statistical}
    assert set(document["faults"]) >= exact_ids
    for vector in document["vectors"]:
        problem = parse_problem(vector["problem"])
        r, oracle = problem.precision, get_target(problem).get_oracle(problem)
        rows = zip(oracle.compute_distribution(r + 200), vector["probability_bounds"], strict=True)
        for p, bounds in rows:
            low, high = map(Fraction, bounds)
            assert low <= p.low <= p.high <= high <= low + Fraction(1, 2 ** (r + 60))
