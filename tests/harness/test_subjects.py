import json
import math
import shlex
import shutil
import signal
import sys
import time
from fractions import Fraction

import pytest

from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.records.hello import Limits
from dpcondorcet_harness.records.outcomes import Verdict, ViolationError
from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.subjects import Subject, client
from dpcondorcet_harness.subjects.production import Production
from harness_support import (
    LAW_HELLO,
    POINT_MASS_REPLY,
    SHORT_RUN,
    assert_subjects_exited,
    write_program,
)
from support import ROOT, build_problem, invoke_audit

PROBLEM = parse_problem(build_problem({"AB": 1}))


def request_violation(source, timeout=30):
    with Subject(source, timeout) as subject, pytest.raises(ViolationError) as raised:
        subject.request_table(PROBLEM)
    return raised.value


@pytest.mark.parametrize(
    ("request_handler", "kind", "reason_part"),
    [
        ("sys.exit('out of memory')", "crash", "exit status 1 | out of memory"),
        ("print('starting up')", "reply", "“starting up” is not JSON"),
        ("print('[]')", "reply", "not a JSON object"),
        ("print(json.dumps({'bits': 1, 'cells': ['0x2']}))", "reply", "1 entries; expected 2"),
        ("print(json.dumps({'bits': True, 'cells': ['0x2', '0x0']}))", "reply", '"bits"'),
        ("print(json.dumps({'bits': 1, 'cells': ['0x3', '-0x1']}))", "reply", "a cell"),
        ("print(json.dumps({'bits': 10**12, 'cells': ['0x1'] * m}))", "table", "do not sum"),
        ("print(json.dumps({'error': 'too hard'}))", "error", "too hard"),
    ],
)
def test_invalid_reply_is_a_violation(tmp_path, request_handler, kind, reason_part):
    violation = request_violation(write_program(tmp_path, request_handler))
    assert (violation.kind, reason_part in violation.reason) == (kind, True)
    assert_subjects_exited(tmp_path)


def test_program_that_times_out_fails_and_is_killed(tmp_path):
    run = gate(write_program(tmp_path, "time.sleep(100)"), SHORT_RUN, timeout=3)
    assert [failure.kind for failure in run.failures] == ["hang"]
    assert_subjects_exited(tmp_path)


def test_failure_keeps_the_tail_of_stderr(tmp_path):
    handler = f"print('x' * 10**6, 'last message', file=sys.stderr); {POINT_MASS_REPLY}"
    command = write_program(tmp_path, handler)
    result = invoke_audit(
        "gate", "--subject", command, "--seed", 1, "--cases", 4, "--out", tmp_path
    )
    assert (result.exit_code, "last message" in result.stdout) == (1, True)
    assert len(result.stdout) < 10_000
    saved = json.loads(next(tmp_path.glob("counterexamples/distance-*.json")).read_text())
    assert saved["stderr"].endswith("last message")


def test_oversized_reply_is_refused(tmp_path):
    command = write_program(tmp_path, "[sys.stdout.write('x' * 2**20) for _ in range(99)]")
    result = invoke_audit("gate", "--subject", command, "--cases", 4, "--out", tmp_path)
    assert (result.exit_code, "16 MiB" in result.stderr) == (2, True)
    assert_subjects_exited(tmp_path)


@pytest.mark.parametrize(
    ("hello", "summary_part"),
    [
        ("hi", "“hi” is not JSON"),
        ({"ops": "law"}, "$.ops"),
        ({"ops": ["draw"]}, "Nothing was checked"),
        ({"ops": ["law", "darw"]}, "unknown op 'darw'"),
        ({**LAW_HELLO, "features": ["epsilom"]}, "unknown feature 'epsilom'"),
        ({**LAW_HELLO, "features": ["pure_dp"]}, "unknown feature 'pure_dp'"),
        ({**LAW_HELLO, "target": "ranking"}, "unknown target 'ranking'"),
        ({**LAW_HELLO, "mechanisms": ["exponential"]}, "unknown mechanism 'exponential'"),
        ({**LAW_HELLO, "mechanisms": []}, "empty list of mechanisms"),
        ({**LAW_HELLO, "limits": {"numbers": "float32"}}, "unknown number format 'float32'"),
        ({**LAW_HELLO, "limits": {"max_precision": 0}}, "$.limits.max_precision"),
        ({"ops": ["draw"], "bits": 10**9}, "$.bits"),
    ],
)
def test_invalid_hello_gives_no_verdict(tmp_path, hello, summary_part):
    command = write_program(tmp_path, hello=hello)
    result = invoke_audit("gate", "--subject", command, "--out", tmp_path)
    assert (result.exit_code, summary_part in result.stdout) == (3, True)
    assert (
        invoke_audit("report", tmp_path, "--check", "-o", tmp_path / "report.html").exit_code == 3
    )
    assert_subjects_exited(tmp_path)


def test_unknown_hello_fields_are_reported(tmp_path):
    hello = {**LAW_HELLO, "feature": ["ties"], "limits": {"max_precison": 9}}
    run = gate(write_program(tmp_path, POINT_MASS_REPLY, hello), Settings(seed=1, cases=0))
    assert "Unknown hello fields, ignored: feature, limits.max_precison." in run.summary


def test_program_that_does_not_start_shows_its_stderr(tmp_path):
    command = shlex.join([sys.executable, "-c", "import missing_module"])
    result = invoke_audit("gate", "--subject", command, "--out", tmp_path)
    assert result.exit_code == 3
    assert "stderr: Traceback" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("NO VERDICT: The subject did not start.")


def raise_timeout_error():
    raise TimeoutError


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        (lambda: 1 / 0, "error"),
        (lambda: sys.exit(0), "error"),
        (raise_timeout_error, "error"),
        (lambda: time.sleep(100), "hang"),
    ],
)
def test_python_failure_keeps_its_traceback(action, kind):
    class Sampler:
        def law(self, problem):
            return action()

    violation = request_violation(Sampler, timeout=0.5 if kind == "hang" else 30)
    assert (violation.kind, "return action()" in violation.stderr) == (kind, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no interval timer")
def test_python_subject_leaves_the_callers_alarm_running():
    class AlarmInterrupt(BaseException):
        pass

    def raise_alarm(*signal_details):
        raise AlarmInterrupt

    class Sampler:
        def law(self, problem):
            assert signal.getsignal(signal.SIGALRM) is raise_alarm
            assert signal.getitimer(signal.ITIMER_REAL)[0] > 500
            signal.raise_signal(signal.SIGALRM)

    previous_handler = signal.signal(signal.SIGALRM, raise_alarm)
    previous_timer = signal.setitimer(signal.ITIMER_REAL, 1000)
    try:
        with pytest.raises(AlarmInterrupt):
            gate(Sampler, SHORT_RUN)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *previous_timer)
        signal.signal(signal.SIGALRM, previous_handler)


def test_python_attributes_become_hello_fields():
    class Sampler:
        version, bits, mechanisms = (1, 2), 53, ("exp",)
        limits = {"max_precision": 40}  # noqa: RUF012
        draw = target = print

    hello = Subject(Sampler).start()
    assert (hello.version, hello.bits, hello.mechanisms) == ("(1, 2)", 53, ("exp",))
    assert (hello.target, hello.limits) == ("condorcet", Limits(max_precision=40))


def test_python_subject_may_modify_its_problem():
    class Sampler:
        def law(self, problem):
            table = Production().law(problem)
            problem.clear()
            return table

    assert gate(Sampler, SHORT_RUN).verdict is Verdict.PASS


class SimulatedSampler:
    """Advances a simulated clock by a fixed cost and a cost for each draw."""

    def __init__(self, overhead_seconds, draws_per_second):
        self.overhead_seconds, self.draws_per_second = overhead_seconds, draws_per_second
        self.durations = []

    def sample(self, problem, n):
        self.durations.append(self.overhead_seconds + n / self.draws_per_second)
        return [n - n // 3, n // 3]


@pytest.mark.parametrize("overhead_seconds", [0, 0.3, 2])
@pytest.mark.parametrize("draws_per_second", [20, 3000, 10**7])
def test_sample_requests_fit_the_timeout(monkeypatch, overhead_seconds, draws_per_second):
    sampler = SimulatedSampler(overhead_seconds, draws_per_second)
    monkeypatch.setattr(client, "perf_counter", lambda: math.fsum(sampler.durations))
    with Subject(sampler, timeout=30) as subject:
        assert sum(subject.request_counts(PROBLEM, 200_000)) == 200_000
    assert max(sampler.durations) < 25
    assert sum(sampler.durations) < 3 * 200_000 / draws_per_second + 10 * overhead_seconds + 1


def test_affordable_sample_size_follows_the_measured_rate(monkeypatch):
    sampler = SimulatedSampler(0.001, 3000)
    monkeypatch.setattr(client, "perf_counter", lambda: math.fsum(sampler.durations))
    with Subject(sampler) as subject:
        assert 2700 < subject.get_affordable_sample_size(PROBLEM, 200_000, seconds=1) <= 3000
    assert sum(sampler.durations) < 0.5


def test_subject_with_only_sample_gets_a_statistical_verdict():
    class CorrectSampler:
        sample = Production().sample

    class UniformSampler:
        def sample(self, problem, n):
            m = len(problem["candidates"])
            return [n // m + (index < n % m) for index in range(m)]

    run = gate(CorrectSampler, Settings(seed=1, cases=60))
    assert run.summary.startswith("PASS, statistical only")
    assert f"detects a distance of {run.detectable_distance:.2g}" in run.summary
    assert gate(UniformSampler, Settings(seed=1, cases=20)).verdict is Verdict.FAIL


def test_subject_without_features_gets_only_the_theorems_inputs():
    class Sampler:
        def law(self, problem):
            assert set(problem) == {"candidates", "ballots", "mechanism", "beta", "precision"}
            assert problem["mechanism"] in ("exp", "lap", "rr")
            assert sum(Fraction(ballot["weight"]) for ballot in problem["ballots"]) == 1
            for ballot in problem["ballots"]:
                assert Fraction(ballot["weight"]) > 0
                assert sorted(ballot["ranking"]) == sorted(problem["candidates"])
            return Production().law(problem)

    assert gate(Sampler, Settings(seed=4, cases=250)).verdict is Verdict.PASS


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_javascript_example_passes(tmp_path):
    command = shlex.join(["node", str(ROOT / "examples" / "subject.js")])
    flags = ["--seed", 1, "--cases", 100, "--require", "distance,draw,counts", "--out", tmp_path]
    assert invoke_audit("gate", "--subject", command, *flags).exit_code == 0
