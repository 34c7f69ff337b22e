import os
import signal
import subprocess
import sys
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

from dpcondorcet_harness.gate import gate
from dpcondorcet_harness.gate.pool import interrupt_on_termination, map_in_workers
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_harness.subjects.production import Production
from harness_support import SHORT_RUN, assert_subjects_exited, wait_until, write_program

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")

# It has no __main__ guard, and polars' thread pool is running before the gate starts.
POLARS_SCRIPT = """
import polars
from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.subjects.production import Production

def run_query():
    polars.DataFrame({"a": range(50_000)}).group_by(polars.col("a") % 7).len()

class Sampler:
    def law(self, problem):
        run_query()
        return Production().law(problem)

run_query()
print(gate(Sampler, Settings(seed=1, cases=4), jobs=2).verdict.value)
"""


def test_workers_return_every_result_with_its_index():
    results = dict(map_in_workers(lambda item: (item * item, os.getpid()), range(9), 2))
    assert [results[index][0] for index in range(9)] == [index * index for index in range(9)]
    assert os.getpid() not in {pid for _, pid in results.values()}


def test_error_in_one_worker_stops_the_others():
    with pytest.raises(ZeroDivisionError):
        list(map_in_workers(lambda item: time.sleep(1000 / item), range(4), 2))


@pytest.mark.parametrize("jobs", [None, 2])
def test_subject_with_a_running_thread_pool_passes(jobs):
    with ThreadPoolExecutor(1) as executor:
        executor.submit(int).result()

        class Sampler:
            def law(self, problem):
                return executor.submit(Production().law, problem).result()

        assert gate(Sampler(), SHORT_RUN, jobs=jobs).verdict is Verdict.PASS


def test_script_whose_subject_uses_polars_passes(tmp_path):
    (tmp_path / "script.py").write_text(POLARS_SCRIPT)
    command = [sys.executable, "script.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("pass\n", "")


def test_subject_that_workers_cannot_unpickle_runs_in_this_process():
    class Sampler(Production):
        def __reduce__(self):
            return int, ("not an integer",)

    assert gate(Sampler(), SHORT_RUN, jobs=2).verdict is Verdict.PASS


@pytest.mark.parametrize("jobs", [None, 2])
def test_monkeypatched_module_is_tested_as_patched(tmp_path, monkeypatch, jobs):
    (tmp_path / "patched_sampler.py").write_text(
        "from dpcondorcet_harness.subjects.production import Production\n"
        "STEP = 1\n"
        "def law(problem):\n"
        "    bits, cells = Production().law(problem)\n"
        "    return bits, cells[::STEP]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    import patched_sampler

    monkeypatch.setattr(patched_sampler, "STEP", -1)
    try:
        assert gate(patched_sampler, SHORT_RUN, jobs=jobs).failures[0].kind == "distance"
    finally:
        del sys.modules["patched_sampler"]


def test_gate_runs_outside_the_main_thread():
    runs = []
    sampler = types.SimpleNamespace(law=Production().law)
    thread = threading.Thread(target=lambda: runs.append(gate(sampler, SHORT_RUN)))
    thread.start()
    thread.join()
    assert runs[0].verdict is Verdict.PASS


def test_python_subject_that_kills_its_worker_fails():
    sampler = types.SimpleNamespace(law=lambda problem: os._exit(1))
    assert [failure.kind for failure in gate(sampler, SHORT_RUN, jobs=2).failures] == ["crash"]


@requires_posix
@pytest.mark.parametrize(
    ("signal_name", "jobs"),
    [("SIGHUP", 1), ("SIGTERM", 1), ("SIGHUP", 2), ("SIGINT", 2), ("SIGKILL", 2)],
)
def test_signal_leaves_no_subject_running(tmp_path, signal_name, jobs):
    marker = tmp_path / "busy"
    subject = write_program(tmp_path, f"open({str(marker)!r}, 'w'); time.sleep(100)")
    command = [sys.executable, "-m", "dpcondorcet_harness", "gate", "--subject", subject]

    def restore_default_handlers():
        for signal_number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(signal_number, signal.SIG_DFL)

    with subprocess.Popen(
        [*command, f"--jobs={jobs}"], cwd=tmp_path, preexec_fn=restore_default_handlers
    ) as process:
        wait_until(marker.exists)
        process.send_signal(signal.Signals[signal_name])
    assert process.returncode == (-signal.SIGKILL if signal_name == "SIGKILL" else 130)
    assert_subjects_exited(tmp_path)


@requires_posix
def test_ignored_sighup_stays_ignored():
    previous_handler = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with interrupt_on_termination():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, previous_handler)
