"""The gate's plan, and the execution, shrinking and replay of its cases."""

import json
import random
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import configuration

from dpcondorcet.mechanisms import pairwise, permute_and_flip
from dpcondorcet_harness.checks import CHECKS
from dpcondorcet_harness.faults import FAULTS
from dpcondorcet_harness.faults.base import BaseSampler, WordSampler
from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.gate.execution import TaskExecutor, generate_task_examples
from dpcondorcet_harness.gate.plan import build_plan
from dpcondorcet_harness.records.findings import Findings
from dpcondorcet_harness.records.hello import Hello, Limits
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_harness.strategies.condorcet.related import related_problems
from dpcondorcet_harness.subjects import Subject
from dpcondorcet_harness.subjects.production import Production
from dpcondorcet_harness.targets.condorcet.anchors import list_anchors
from support import MECHANISMS, ROOT, build_problem, invoke_audit, invoke_cli


def run_plan(sampler, cases=None, select_task=lambda task: True):
    """Return the findings of the selected tasks, and the plan."""
    with Subject(sampler) as subject:
        plan, findings = build_plan(subject.start(), cases=cases), Findings()
        executor = TaskExecutor(subject, 1e-6 / max(plan.statistical_case_count, 1))
        for task in filter(select_task, plan.tasks):
            findings.merge_findings(executor.run_task(task, seed=1))
    return findings, plan


def record_requests(base, **attributes):
    """Return a subclass of `base`, and the list to which it appends each problem."""
    problems = []

    def wrap(op):
        def record_problem(self, problem, *arguments):
            problems.append(problem)
            return getattr(base, op)(self, problem, *arguments)

        return record_problem

    ops = {op: wrap(op) for op in ("law", "draw", "sample")}
    return type("Recording", (base,), ops | attributes), problems


def test_production_passes_every_check():
    findings, plan = run_plan(Production, cases=250)
    assert (findings.failures, findings.undecided) == ([], [])
    assert set(+findings.checks) == set(CHECKS)
    assert max(record.ratio for record in findings.precision.values()) < 0.5
    assert len(findings.samples) <= plan.statistical_case_count
    assert findings.proof


def test_full_plan_reaches_every_region_inside_the_declared_limits():
    limits = {"max_precision": 40, "max_candidates": 17, "numbers": "float64"}
    sampler, problems = record_requests(BaseSampler, mechanisms=["maximin"], limits=limits)

    def is_small(task):
        bounds = getattr(task.source, "strata", [None])[-1]
        return task.count < 100 and getattr(bounds, "ballot_count", 0) < 300

    findings, plan = run_plan(sampler, select_task=is_small)
    assert (findings.failures, findings.undecided) == ([], [])
    assert [region for region in plan.required_regions if not findings.coverage[region]] == []
    assert {problem["mechanism"] for problem in problems} == {"maximin"}
    assert max(problem["precision"] for problem in problems) == 40
    assert max(len(problem["candidates"]) for problem in problems) == 17
    texts = {
        fields[name]
        for problem in problems
        for fields in (problem, *problem["ballots"])
        for name in ("beta", "epsilon", "max_weight", "weight", "count")
        if name in fields
    }
    assert all(float(x) == x and 2**-64 <= x <= 2**64 for x in map(Fraction, texts))


@pytest.mark.parametrize(
    ("features", "mechanisms"),
    [((), {"exp", "lap", "rr"}), (("maximin",), {"exp", "lap", "rr", "maximin"})],
)
def test_subject_without_new_hello_fields_gets_only_the_theorem_input(features, mechanisms):
    sampler, problems = record_requests(BaseSampler, mechanisms=None, features=features)
    run_plan(sampler, cases=60)
    assert {problem["mechanism"] for problem in problems} == mechanisms
    for problem in problems:
        assert list(problem) == ["candidates", "ballots", "mechanism", "beta", "precision"]
        assert sum(Fraction(ballot["weight"]) for ballot in problem["ballots"]) == 1
        for ballot in problem["ballots"]:
            assert sorted(ballot["ranking"]) == sorted(problem["candidates"])


def test_format_1_anchors_and_regions_are_kept():
    baseline = json.loads((ROOT / "tests/stored/format-1/baseline/run.json").read_text())
    digests = {anchor.compute_digest() for name in MECHANISMS for anchor in list_anchors(name)}
    assert digests >= set(baseline["anchors"]) != set()
    required_regions = build_plan(Subject().start()).required_regions
    assert set(required_regions) >= set(baseline["required_regions"])


def test_gate_reaches_the_fast_paths_for_many_candidates(monkeypatch):
    calls = Counter()

    def count_calls(module, name):
        original = getattr(module, name)
        calls[name] = 0

        def count_calls(*arguments):
            calls[name] += 1
            return original(*arguments)

        monkeypatch.setattr(module, name, count_calls)

    for name in ("_sum_rows_by_counts", "_sum_rows_by_limbs", "make_error_interval"):
        count_calls(pairwise, name)
    count_calls(permute_and_flip, "_expand_whole_product")

    def is_wide(task):
        bounds = getattr(task.source, "strata", [None])[0]
        return bounds and bounds.m[0] == 65 and bounds.mechanism in ("exp", "permute-and-flip")

    findings, _ = run_plan(Production, select_task=is_wide)
    assert findings.failures == []
    assert min(calls.values()) > 0, calls


def test_sample_only_plan_keeps_every_size_below_the_limits():
    hello = Hello(ops=("sample",), mechanisms=("rr",), limits=Limits(max_precision=1100))
    tasks = [task for task in build_plan(hello).tasks if "near_uniform" in task.describe()]
    (task,) = [task for task in tasks if task.source.strata[-1].r == (1075, 1075)]
    precisions = {example.problem.precision for example, _ in generate_task_examples(task, 1)}
    assert precisions >= {255, 256, 257, 1023, 1024, 1025, 1074, 1075, 1100}


@pytest.mark.parametrize("cases", [1, 7, 100, 30_000])
def test_cases_sets_the_size_of_the_plan(cases):
    plan = build_plan(Hello(ops=("law", "draw", "sample")), cases=cases)
    assert sum(task.count for task in plan.tasks if task.checks) == cases


def test_failure_is_shrunk_saved_and_replayed_first(tmp_path):
    run = gate(FAULTS["missing-half"], Settings(seed=1, cases=60), out=tmp_path, jobs=1)
    assert run.verdict is Verdict.FAIL
    path = next(tmp_path.glob("counterexamples/distance-*.json"))
    problem = json.loads(path.read_text())["problem"]
    assert (problem["candidates"], len(problem["ballots"])) == (["A", "B"], 1)
    assert invoke_cli("law", path).exit_code == 0  # it is a problem file too
    assert invoke_audit("replay", path).exit_code == 0

    no_new_cases = Settings(seed=2, cases=0)
    assert gate(FAULTS["missing-half"], no_new_cases, out=tmp_path).verdict is Verdict.FAIL
    assert gate(None, no_new_cases, out=tmp_path).verdict is Verdict.PASS


def test_failure_that_depends_on_state_keeps_the_earlier_request():
    def is_state_task(task):
        family = getattr(task.source, "family", None)
        return family is related_problems and "unranked" in task.features

    findings, _ = run_plan(FAULTS["cache-ignores-unranked"], select_task=is_state_task)
    failure = findings.failures[0]
    (earlier,) = failure.earlier_requests
    assert {**earlier["problem"], "unranked": None} == {**failure.problem, "unranked": None}
    assert len(failure.problem["candidates"]) == 3


def test_comparison_at_the_limit_is_neither_pass_nor_fail(tmp_path):
    class CycleAtTheLimit(Production):
        def law(self, problem):
            return 2, [2, 0, 1, 1]

    cycle = dict.fromkeys(("ABCD", "BCDA", "CDAB", "DABC"), "1/4")
    path = tmp_path / "counterexamples" / "cycle.json"
    path.parent.mkdir()
    path.write_text(json.dumps(build_problem(cycle, precision=2)))
    assert gate(CycleAtTheLimit, Settings(1, 0), out=tmp_path).verdict is Verdict.NONE


def test_subject_may_use_the_global_random_generator():
    class GlobalRandom(WordSampler):
        def generate_words(self, bits, n):
            return [random.getrandbits(bits) for _ in range(n)]

    def is_small_sample(task):
        return task.checks == ("independence",) and task.draws < 4

    findings, _ = run_plan(GlobalRandom, select_task=is_small_sample)
    assert (findings.failures, findings.cases > 3) == ([], True)


def test_gate_restores_the_hypothesis_home_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    original_home = configuration.storage_directory(intent_to_write=False).home_directory
    configuration.set_hypothesis_home_dir(tmp_path / "home")
    try:
        run_plan(Production, cases=3)
        assert configuration.storage_directory().home_directory == tmp_path / "home"
    finally:
        configuration.set_hypothesis_home_dir(original_home)
    assert list(tmp_path.iterdir()) == []
