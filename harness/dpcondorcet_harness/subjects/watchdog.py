"""A timeout for Python code that uses neither SIGALRM nor an interval timer.

Those belong to the caller: pytest-timeout, for example, relies on them.
"""

import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _DeadlineInterrupt(BaseException):
    """Not an Exception, so that the subject's own handlers do not catch it."""


class Watchdog:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._deadline = math.inf
        self._stop_event: threading.Event | None = None

    @contextmanager
    def enforce_timeout(self) -> Iterator[None]:
        """Raise TimeoutError in a block that runs too long (POSIX, main thread only)."""
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            yield
            return
        if self._stop_event is None:
            self._stop_event = threading.Event()
            threading.Thread(
                target=self._poll_deadline, args=[self._stop_event], daemon=True
            ).start()
        # SIGURG is ignored by default, so it is harmless if it arrives after the block.
        previous_handler = signal.signal(signal.SIGURG, self._interrupt_if_expired)
        try:
            try:
                self._deadline = time.monotonic() + self._timeout
                yield
            finally:
                self._deadline = math.inf
        except _DeadlineInterrupt:
            raise TimeoutError from None
        finally:
            signal.signal(signal.SIGURG, previous_handler)

    def stop(self) -> None:
        if self._stop_event is not None:
            self._stop_event.set()
            self._stop_event = None

    def _poll_deadline(self, stop_event: threading.Event) -> None:
        main_thread_id = threading.main_thread().ident
        assert main_thread_id is not None
        while not stop_event.wait(min(self._timeout / 4, 0.5)):
            if sys.platform != "win32" and time.monotonic() > self._deadline:
                signal.pthread_kill(main_thread_id, signal.SIGURG)

    def _interrupt_if_expired(self, *signal_details: object) -> None:
        if time.monotonic() > self._deadline:
            raise _DeadlineInterrupt
