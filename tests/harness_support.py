"""Subjects and process helpers for the tests of the harness."""

import json
import shlex
import sys
import time
from pathlib import Path

from dpcondorcet_harness.gate import Settings

SHORT_RUN = Settings(seed=1, cases=4)
LAW_HELLO = {"name": "test", "ops": ["law"]}
# A well-formed table that selects the first candidate.
POINT_MASS_REPLY = "print(json.dumps({'bits': 0, 'cells': ['0x1'] + ['0x0'] * (m - 1)}))"


def write_program(directory, request_handler="pass", hello=LAW_HELLO):
    """Return the command of a subject that starts a child. Both record their process ids."""
    script = directory / "subject.py"
    hello_line = hello if isinstance(hello, str) else json.dumps(hello)
    script.write_text(
        "import json, os, subprocess, sys, time\n"
        "null = subprocess.DEVNULL\n"
        "child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(100)'],"
        " stdin=null, stdout=null, stderr=null)\n"
        f"print(os.getpid(), child.pid, file=open({str(directory / 'pids')!r}, 'a'), flush=True)\n"
        f"input(); print({hello_line!r}, flush=True)\n"
        "for line in sys.stdin:\n"
        "    m = len(json.loads(line)['problem']['candidates'])\n"
        f"    {request_handler}\n"
    )
    return shlex.join([sys.executable, "-S", "-u", str(script)])


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


def assert_subjects_exited(directory):
    pids = (directory / "pids").read_text().split()
    wait_until(lambda: all(map(has_exited, pids)), timeout=30)
