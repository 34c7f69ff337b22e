"""A subject that is a program: one JSON line in, one JSON line out."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO

from dpcondorcet import InputError
from dpcondorcet.toolkit import truncate_text

from ..records.counterexamples import JsonObject
from ..records.outcomes import ViolationError
from .transport import STDERR_TAIL_LENGTH

MAX_REPLY_BYTES = 16 * 2**20

_running_programs: set["_Program"] = set()
_start_lock = threading.Lock()


class ProcessTransport:
    restartable = True

    def __init__(self, command: str, timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._program: _Program | None = None

    def send_request(self, request: JsonObject) -> object:
        program = self._program = self._program or _Program(self._command)
        line = program.exchange_lines(json.dumps(request).encode() + b"\n", self._timeout)
        if len(line) > MAX_REPLY_BYTES:
            raise InputError(
                f"the subject's reply exceeds the limit of {MAX_REPLY_BYTES >> 20} MiB; "
                "answer each request with one line, and use fewer bits"
            )
        if not line:
            status = program.describe_exit()
            reason = f"The subject exited without a reply: {status}"
            raise ViolationError("crash", reason, "a reply", status)
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            text = line.decode(errors="replace").strip()
            reason = (
                f"The reply “{truncate_text(text, 120)}” is not JSON; "
                "a subject must log to standard error only."
            )
            raise ViolationError(
                "reply", reason, "one line of JSON", truncate_text(text, 500)
            ) from None

    def get_stderr_tail(self) -> str:
        return self._program.get_stderr_tail() if self._program else ""

    def stop(self) -> None:
        if self._program is not None:
            self._program.kill()
            self._program = None


def kill_programs_before_exit() -> None:
    """Kill every subject that this process started, and block the start of another."""
    _start_lock.acquire()
    for program in list(_running_programs):
        program.kill_process_group()


class _Program:
    """A shell command in its own process group, so that its children are killed with it."""

    def __init__(self, command: str) -> None:
        pipe = subprocess.PIPE
        with _start_lock:
            self._process = subprocess.Popen(
                command, shell=True, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
            _running_programs.add(self)
        self._stderr = b""
        # A write can block as well as a read, so both run on another thread.
        self._io_executor = ThreadPoolExecutor(1)
        self._stderr_reader = threading.Thread(
            target=self._read_stderr, args=[self._process.stderr], daemon=True
        )
        self._stderr_reader.start()

    def exchange_lines(self, line: bytes, timeout: float) -> bytes:
        return self._io_executor.submit(self._write_and_read, line).result(timeout)

    def get_stderr_tail(self) -> str:
        time.sleep(0.01)  # lets the reader thread consume what preceded the reply
        return self._stderr.decode(errors="replace").strip()

    def describe_exit(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._stderr_reader.join(1)
        code = self._process.returncode
        status = "standard output closed" if code is None else f"exit status {code}"
        return truncate_text(" | ".join([status, *self.get_stderr_tail().splitlines()[-1:]]), 300)

    def kill(self) -> None:
        self.kill_process_group()
        _running_programs.discard(self)
        self._process.wait()
        self._io_executor.submit(self._close_pipes)
        self._io_executor.shutdown(wait=False)

    def kill_process_group(self) -> None:
        if sys.platform == "win32":
            command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(command, capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _write_and_read(self, line: bytes) -> bytes:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        with suppress(OSError):  # if the program has exited, the read returns no data
            self._process.stdin.write(line)
            self._process.stdin.flush()
        return self._process.stdout.readline(MAX_REPLY_BYTES + 1)

    def _close_pipes(self) -> None:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _read_stderr(self, stderr: IO[bytes]) -> None:
        with stderr:
            while chunk := os.read(stderr.fileno(), 1 << 16):
                self._stderr = (self._stderr + chunk)[-STDERR_TAIL_LENGTH:]
