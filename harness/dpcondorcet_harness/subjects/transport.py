"""The interface between the protocol client and a way of running a subject."""

from typing import Protocol

from ..records.counterexamples import JsonObject

STDERR_TAIL_LENGTH = 4000


class Transport(Protocol):
    restartable: bool
    """Whether `stop` discards the subject's state."""

    def send_request(self, request: JsonObject) -> object:
        """Return the parsed reply, starting the subject if necessary. Raises TimeoutError."""

    def get_stderr_tail(self) -> str:
        """Return the end of the subject's standard error, or its traceback."""

    def stop(self) -> None: ...
