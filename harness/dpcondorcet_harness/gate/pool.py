"""Run a function in spawned worker processes, which leave no subject running when they exit.

loky starts each worker as a new interpreter, so a worker inherits no thread or lock from the
caller. Unlike multiprocessing's "spawn", it does not import the caller's main script again.
"""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Event
from multiprocessing.util import Finalize
from typing import Any, TypeVar

import cloudpickle
import loky
import loky.backend

from ..subjects.process import kill_programs_before_exit

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

_TERMINATION_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]
# loky kills the other workers as soon as one exits, so each waits for them to kill their subjects.
_EXIT_DELAY_SECONDS = 0.2


class WorkerCrashError(Exception):
    """A worker process exited while it had work to do."""


class SerializationError(Exception):
    """The function could not be copied to a worker process."""


def count_usable_cores() -> int:
    """Count the cores that CPU affinity and a container's quota leave to this process."""
    return int(loky.cpu_count())


def map_in_workers(
    function: Callable[[ItemT], ResultT], items: Sequence[ItemT], worker_count: int
) -> Iterator[tuple[int, ResultT]]:
    """Yield each item's index and result, in order of completion.

    Each worker gets one copy of `function`, which can therefore keep state between items.
    With one worker, `function` itself runs in this process.
    """
    if worker_count == 1 or not items:
        yield from enumerate(map(function, items))
        return
    try:
        pickled_function = cloudpickle.dumps(function)
    except Exception as error:
        raise SerializationError(str(error)) from error
    context = loky.backend.get_context("loky")
    parent_reader, parent_writer = context.Pipe(duplex=False)
    executor = loky.ProcessPoolExecutor(
        min(worker_count, len(items)),
        context=context,
        initializer=_initialize_worker,
        initargs=(pickled_function, context.Event(), parent_reader),
    )
    with parent_reader, parent_writer, executor:
        try:
            futures = {executor.submit(_call_function, item): i for i, item in enumerate(items)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException as error:
            parent_writer.close()
            if isinstance(error, BrokenExecutor):
                raise WorkerCrashError(str(error)) from None
            raise


def cancel_work() -> None:
    """Make `is_work_cancelled` true in every worker of this worker's pool."""
    if _worker is not None:
        _worker.cancel_event.set()


def is_work_cancelled() -> bool:
    return _worker is not None and _worker.cancel_event.is_set()


@contextmanager
def interrupt_on_termination() -> Iterator[None]:
    """Raise KeyboardInterrupt on SIGTERM and SIGHUP, so that subjects are stopped.

    A signal that the caller handles or ignores, as under nohup, is left to the caller.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    signals = [s for s in _TERMINATION_SIGNALS if signal.getsignal(s) == signal.SIG_DFL]

    def set_handlers(handler: Any) -> None:
        for signal_number in signals if is_main_thread else ():
            signal.signal(signal_number, handler)

    def raise_interrupt(*signal_details: object) -> None:
        set_handlers(signal.SIG_IGN)  # a second signal must not interrupt the cleanup
        raise KeyboardInterrupt

    set_handlers(raise_interrupt)
    try:
        yield
    finally:
        set_handlers(signal.SIG_DFL)


@dataclass
class _Worker:
    pickled_function: bytes
    cancel_event: Event

    @cached_property
    def function(self) -> Any:
        try:
            return pickle.loads(self.pickled_function)
        except Exception as error:
            raise SerializationError(str(error)) from error


_worker: _Worker | None = None


def _initialize_worker(pickled_function: bytes, cancel_event: Event, parent: Connection) -> None:
    global _worker
    _worker = _Worker(pickled_function, cancel_event)
    # The parent decides when a worker exits. Subjects would inherit SIG_IGN, but not a handler.
    for signal_number in (signal.SIGINT, *_TERMINATION_SIGNALS):
        signal.signal(signal_number, lambda *signal_details: None)
    threading.Thread(target=_exit_with_parent, args=[parent], daemon=True).start()
    Finalize(None, _exit_worker, exitpriority=0)


def _call_function(item: object) -> object:
    assert _worker is not None
    result = _worker.function(item)
    # loky runs a full collection every second, which must not traverse long-lived caches.
    gc.collect()
    gc.freeze()
    return result


def _exit_with_parent(parent: Connection) -> None:
    """The pipe closes when the parent abandons the work or dies, even by SIGKILL."""
    with suppress(EOFError, OSError):
        parent.recv_bytes()
    _exit_worker(_EXIT_DELAY_SECONDS)


def _exit_worker(delay_seconds: float = 0) -> None:
    kill_programs_before_exit()
    time.sleep(delay_seconds)
    os._exit(0)  # without waiting for threads that a Python subject started
