"""A subject that is a Python object, and the adapter that gives it the protocol.

law(problem) -> (bits, cells)      draw(problem, words) -> indices
sample(problem, n) -> counts       the optional fields of `hello` are attributes
"""

import inspect
import json
import operator
import sys
import traceback
from contextlib import redirect_stdout
from typing import Any

from msgspec import to_builtins

from dpcondorcet.toolkit import truncate_text

from ..records.counterexamples import JsonObject
from ..records.hello import OPS
from .transport import STDERR_TAIL_LENGTH
from .watchdog import Watchdog


def serve(sampler: object) -> None:
    """Run a Python object as a program that speaks the protocol on standard input and output."""
    replies = sys.stdout
    with redirect_stdout(sys.stderr):
        for line in sys.stdin:
            print(json.dumps(build_reply(sampler, json.loads(line))), file=replies, flush=True)


def build_reply(sampler: Any, request: JsonObject) -> JsonObject:
    op = request["op"]
    if op == "hello":
        return _build_hello(sampler)
    if op == "law":
        bits, cells = sampler.law(request["problem"])
        return {"bits": operator.index(bits), "cells": list(map(hex, cells))}
    if op == "sample":
        counts = sampler.sample(request["problem"], request["n"])
        return {"counts": list(map(operator.index, counts))}
    words = [int(word, 16) for word in request["words"]]
    return {"winners": list(map(operator.index, getattr(sampler, op)(request["problem"], words)))}


def _build_hello(sampler: object) -> JsonObject:
    ops = [op for op in OPS if callable(getattr(sampler, op, None))]
    hello: JsonObject = {
        "name": getattr(sampler, "name", getattr(sampler, "__name__", type(sampler).__name__)),
        "ops": ops,
        "features": list(getattr(sampler, "features", ())),
    }
    for field in ("version", "target", "mechanisms", "limits", "bits"):
        value = getattr(sampler, field, None)
        # A function or a module with one of these names is not a declaration.
        if value is None or callable(value) or inspect.ismodule(value):
            continue
        if field == "mechanisms":
            hello[field] = list(value)
        elif field != "bits" or "law" not in ops:
            hello[field] = to_builtins(value, enc_hook=str)
    return hello


class PythonTransport:
    """Calls an object, or an instance of a class, on the current thread."""

    def __init__(self, source: object, timeout: float) -> None:
        self.restartable = isinstance(source, type)
        self._source = source
        self._watchdog = Watchdog(timeout)
        self._sampler: object = None
        self._traceback = ""

    def send_request(self, request: JsonObject) -> object:
        if "problem" in request:  # a copy, which the sampler may modify
            request = {**request, "problem": json.loads(json.dumps(request["problem"]))}
        self._traceback = ""
        with self._watchdog.enforce_timeout():
            try:
                if self._sampler is None:
                    source = self._source
                    self._sampler = source() if isinstance(source, type) else source
                return build_reply(self._sampler, request)
            except (Exception, SystemExit) as error:
                self._traceback = _format_traceback(error)
                return {"error": f"{type(error).__name__}: {truncate_text(error, 300)}"}
            except BaseException as interrupt:  # shows where a subject that timed out was running
                self._traceback = _format_traceback(interrupt).rpartition("\n")[0]
                raise

    def get_stderr_tail(self) -> str:
        return self._traceback

    def stop(self) -> None:
        self._watchdog.stop()
        self._sampler = None


def _format_traceback(error: BaseException) -> str:
    summary = traceback.TracebackException.from_exception(error)
    adapter_files = (__file__, inspect.getfile(Watchdog))
    summary.stack[:] = [frame for frame in summary.stack if frame.filename not in adapter_files]
    return "".join(summary.format()).strip()[-STDERR_TAIL_LENGTH:]
