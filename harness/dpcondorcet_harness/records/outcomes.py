"""The possible outcomes of a check and of a whole run."""

from enum import Enum


class Verdict(Enum):
    PASS = "pass"
    FAIL = "fail"
    NONE = "no verdict"

    @property
    def exit_code(self) -> int:
        return {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.NONE: 3}[self]


class ViolationError(Exception):
    """The subject broke the guarantee."""

    def __init__(
        self, kind: str, reason: str, expected: object, provided: object, stderr: str = ""
    ) -> None:
        super().__init__(reason)
        self.kind, self.reason, self.expected, self.provided = kind, reason, expected, provided
        self.stderr = stderr
        """The tail of the subject's standard error, or a Python subject's traceback."""


class UndecidedError(Exception):
    """Neither a pass nor a failure can be claimed."""
