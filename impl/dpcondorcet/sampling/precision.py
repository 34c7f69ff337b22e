"""Interval computations that stay correct although python-flint's precision is a global.

Any thread can change that global at any time. No computation in this package reads it: error
bounds come from explicit parameters, so a foreign change can only widen an interval. The
computation then raises PrecisionError and is repeated.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from flint import arb, ctx, fmpz

T = TypeVar("T")

_IN_PROCESS_ATTEMPTS = 2
_CHILD_PROGRAM = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
function, arguments = pickle.load(sys.stdin.buffer)
pickle.dump(function(*arguments), sys.stdout.buffer)
"""

_lock = threading.RLock()


class PrecisionError(ArithmeticError):
    """An interval is too wide for the result that was requested."""


def set_precision(bits: int) -> None:
    """Set the working precision, inside a function that `run_interval_computation` calls."""
    ctx.prec = bits


def floor_midpoint(interval: arb) -> fmpz:
    """⌊midpoint⌋, which must fit in the working precision."""
    floor: fmpz | None = interval.mid().floor().unique_fmpz()
    if floor is None:
        raise PrecisionError("an interval's midpoint does not fit in the working precision")
    return floor


def run_interval_computation(function: Callable[..., T], *arguments: Any) -> T:
    """Return `function(*arguments)` and restore the precision. All three must be picklable."""
    for _ in range(_IN_PROCESS_ATTEMPTS):
        with _lock:
            previous_precision = ctx.prec
            try:
                return function(*arguments)
            except PrecisionError:
                continue
            finally:
                ctx.prec = previous_precision
    return _run_in_subprocess(function, arguments)


def _run_in_subprocess(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    """A thread that keeps changing the precision would defeat any number of retries."""
    import subprocess

    child = subprocess.run(
        [sys.executable, "-P", "-c", _CHILD_PROGRAM],
        input=pickle.dumps(sys.path) + pickle.dumps((function, arguments)),
        capture_output=True,
    )
    if child.returncode != 0:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise PrecisionError(f"an interval computation failed in an isolated process: {cause}")
    return cast(T, pickle.loads(child.stdout))


def _reset_lock() -> None:
    """The thread that held the lock does not exist in a forked child."""
    global _lock
    _lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_reset_lock)
