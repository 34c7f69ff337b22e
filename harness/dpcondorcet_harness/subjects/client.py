"""The protocol client: one interface to every sampler under test."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple, Protocol, Self, TypeVar

from msgspec.structs import replace

from dpcondorcet import InputError
from dpcondorcet_reference import Table

from ..records.counterexamples import JsonObject
from ..records.hello import Hello
from ..records.outcomes import UndecidedError, ViolationError
from ..records.runs import DEFAULT_TIMEOUT
from . import replies
from .process import ProcessTransport
from .production import Production
from .python_object import PythonTransport
from .transport import Transport

_HISTORY_LENGTH = 20_000
# After these failures, later replies may not correspond to their requests.
_DESYNCHRONIZING_KINDS = ("crash", "hang", "reply")
# A `sample` request is sized to take at most this fraction of the timeout.
_TIMEOUT_FRACTION = 1 / 4
# The rate on the previous problem predicts the rate on the next only within this factor.
_RATE_SAFETY_FACTOR = 16
_PROBE_GROWTH = 8

T = TypeVar("T")


class SendableProblem(Protocol):
    @property
    def outcome_count(self) -> int: ...

    def to_json(self) -> JsonObject: ...


class _Probe(NamedTuple):
    problem: SendableProblem
    sample_size: int
    seconds: float


class Subject:
    """`source` is a shell command, a Python object or its class, or None for our own sampler."""

    def __init__(
        self,
        source: object = None,
        timeout: float = DEFAULT_TIMEOUT,
        only_ops: Sequence[str] | None = None,
    ) -> None:
        if not 0 < timeout < math.inf:
            raise InputError(f"timeout must be a positive, finite number of seconds; got {timeout}")
        self.command = source if isinstance(source, str) else None
        self.timeout = timeout
        self._only_ops = only_ops
        self._transport: Transport = (
            ProcessTransport(source, timeout)
            if isinstance(source, str)
            else PythonTransport(Production if source is None else source, timeout)
        )
        self.restartable = self._transport.restartable
        self.hello = Hello(name=self.command or "unnamed", ops=())
        self.unknown_fields: list[str] = []
        self.history: deque[JsonObject] = deque(maxlen=_HISTORY_LENGTH)
        """The requests since the last start. It stays readable after a crash."""
        self.request_count = 0
        self._is_running = False
        self._seconds_per_draw_and_outcome = math.inf
        self._last_probe: _Probe | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_details: object) -> None:
        self.stop()

    def start(self) -> Hello:
        """Start the subject unless it is running. Raises UndecidedError without a valid hello."""
        if self._is_running:
            return self.hello
        self.history.clear()
        try:
            hello, self.unknown_fields = self._exchange_messages(
                {"op": "hello"}, lambda reply: replies.parse_hello(reply, self.hello.name)
            )
        except ViolationError as violation:
            self.stop()
            details = f"\n{violation.stderr}" if violation.stderr else ""
            raise UndecidedError(
                f"The subject did not start. {violation.reason}{details}"
            ) from None
        ops = [op for op in hello.ops if op != "hello" and op in (self._only_ops or hello.ops)]
        self.hello, self._is_running = replace(hello, ops=tuple(ops)), True
        return self.hello

    def stop(self) -> None:
        """Stop the subject. The next request starts it again, with new state if `restartable`."""
        self._transport.stop()
        self._is_running = False

    def get_stderr_tail(self) -> str:
        return self._transport.get_stderr_tail()

    def send_request(self, request: JsonObject) -> JsonObject:
        return self._send_parsed_request(request, lambda reply: reply)

    def request_table(self, problem: SendableProblem) -> Table:
        request = {"op": "law", "problem": problem.to_json()}
        return self._send_parsed_request(
            request, lambda reply: replies.parse_table(reply, problem.outcome_count)
        )

    def request_winners(
        self, problem: SendableProblem, words: Sequence[int], op: str = "draw"
    ) -> list[int]:
        request = {"op": op, "problem": problem.to_json(), "words": list(map(hex, words))}
        return self._send_parsed_request(
            request, lambda reply: replies.parse_winners(reply, len(words))
        )

    def request_counts(self, problem: SendableProblem, n: int, split: bool = True) -> list[int]:
        """Count n draws. With `split`, use as many requests as the timeout requires."""
        chunk_size = self.get_affordable_sample_size(problem, n, math.inf) if split else n
        chunks = [
            self._request_sample(problem, min(chunk_size, n - start))[0]
            for start in range(0, n, chunk_size)
        ]
        return [sum(column) for column in zip(*chunks, strict=True)]

    def get_affordable_sample_size(self, problem: SendableProblem, n: int, seconds: float) -> int:
        """Return how many of n draws fit in one request of at most `seconds`; at least 1."""
        seconds = min(seconds, self.timeout * _TIMEOUT_FRACTION)
        predicted_seconds = n * problem.outcome_count * self._seconds_per_draw_and_outcome
        if n <= _PROBE_GROWTH or predicted_seconds * _RATE_SAFETY_FACTOR <= seconds:
            return n
        if self._last_probe is None or self._last_probe.problem is not problem:
            self._last_probe = self._probe_rate(problem, n, seconds)
        _, probe_size, probe_seconds = self._last_probe
        return min(n, int(probe_size * max(seconds / probe_seconds, 1)))

    def _probe_rate(self, problem: SendableProblem, n: int, seconds: float) -> _Probe:
        """Time discarded samples of growing size until the rate of draws is known."""
        sample_size, overhead = 1, math.inf
        while True:
            sample_size = min(sample_size * _PROBE_GROWTH, n)
            _, elapsed = self._request_sample(problem, sample_size)
            overhead = min(overhead, elapsed)
            # While the fixed cost of a request dominates, the rate would be underestimated.
            next_limit = seconds if elapsed > 2 * overhead else self.timeout
            is_affordable = sample_size == n or elapsed * n <= seconds * sample_size
            if is_affordable or elapsed * _PROBE_GROWTH > next_limit:
                return _Probe(problem, sample_size, elapsed)

    def _request_sample(self, problem: SendableProblem, n: int) -> tuple[list[int], float]:
        request = {"op": "sample", "problem": problem.to_json(), "n": n}
        self.start()
        start_time = perf_counter()
        counts = self._send_parsed_request(
            request, lambda reply: replies.parse_counts(reply, problem.outcome_count, n)
        )
        elapsed = max(perf_counter() - start_time, 1e-9)
        self._seconds_per_draw_and_outcome = elapsed / (n * len(counts))
        return counts, elapsed

    def _send_parsed_request(self, request: JsonObject, parse: Callable[[JsonObject], T]) -> T:
        self.start()
        self.history.append(request)
        self.request_count += 1
        return self._exchange_messages(request, parse)

    def _exchange_messages(self, request: JsonObject, parse: Callable[[JsonObject], T]) -> T:
        try:
            try:
                return parse(replies.parse_reply(self._transport.send_request(request)))
            except TimeoutError:
                raise self._build_timeout_error(request) from None
        except ViolationError as violation:
            violation.stderr = self.get_stderr_tail()
            if violation.kind in _DESYNCHRONIZING_KINDS:
                self.stop()
            raise

    def _build_timeout_error(self, request: JsonObject) -> ViolationError:
        size = f" with n = {request['n']:,}" if "n" in request else ""
        reason = f"No reply to `{request['op']}`{size} came within {self.timeout:g} s (--timeout)."
        if self.command is not None and not self._is_running:
            reason += " A subject must flush each line."
        return ViolationError("hang", reason, "a reply", "nothing")
