"""Exit code 1 means a broken guarantee, so no failure of the process itself may produce it."""

import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from dpcondorcet.cli import draw
from support import LIBRARY, invoke_cli

DRAW = [sys.executable, "-m", "dpcondorcet", "draw", str(LIBRARY), "--epsilon", "9"]

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX redirection")
requires_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


def run_redirected(argv, redirection):
    script = ["sh", "-c", f'exec "$@" {redirection}', "sh", *argv]
    return subprocess.run(script, capture_output=True, text=True)


@requires_posix
@pytest.mark.parametrize(
    "argv",
    [
        DRAW,
        [*DRAW[:3], "--help"],
        [*DRAW, "--help"],
        [*DRAW[:2], "dpcondorcet_harness", "--version"],
    ],
    ids=["draw", "help", "command help", "audit"],
)
def test_closed_pipe_exits_141_silently(argv):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end) as pipe:
        result = subprocess.run(argv, stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (141, b"")


@requires_full_device
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_unwritable_stderr_changes_neither_result_nor_exit_code(redirection):
    result = run_redirected(DRAW, redirection)
    assert (result.returncode, result.stdout) == (0, "Market Square\n")
    for invalid_arguments in (["--seats", "9"], ["--no-such-flag"]):
        result = run_redirected([*DRAW, *invalid_arguments], redirection)
        assert (result.returncode, result.stdout) == (2, "")


@requires_full_device
@pytest.mark.parametrize(
    ("redirection", "message"), [(">&-", "output is closed"), (">/dev/full", "No space left")]
)
def test_unwritable_stdout_exits_2(redirection, message):
    result = run_redirected(DRAW, redirection)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("error", "exit_code"),
    [
        (KeyError("\x1b[31m"), 3),
        (MemoryError(), 3),
        (EOFError(), 3),
        (click.FileError("name"), 2),
        (KeyboardInterrupt(), 130),
    ],
    ids=lambda value: type(value).__name__,
)
def test_exceptions_never_exit_1(error, exit_code, monkeypatch):
    def raise_error(*arguments, **keywords):
        raise error

    monkeypatch.setattr(draw, "draw", raise_error)
    result = invoke_cli("draw", LIBRARY, "--epsilon", 1)
    assert (result.exit_code, result.stdout) == (exit_code, "")
    assert ("Traceback" in result.stderr) == (exit_code == 3)
