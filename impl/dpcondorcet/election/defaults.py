"""The draw parameters that a problem file states."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, repr=False)
class ParameterDefaults:
    """Each field is None where the file does not state it."""

    mechanism: str | None = None
    beta: Fraction | None = None
    epsilon: Fraction | None = None
    precision: int | None = None
    seats: int | None = None
    ordered: bool | None = None


NO_DEFAULTS = ParameterDefaults()


def merge_defaults(parts: Iterable[ParameterDefaults]) -> ParameterDefaults:
    """Files that state different parameters state none, so that the caller must choose."""
    stated = {part for part in parts if part != NO_DEFAULTS}
    return stated.pop() if len(stated) == 1 else NO_DEFAULTS
