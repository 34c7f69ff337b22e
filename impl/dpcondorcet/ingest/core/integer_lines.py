"""Lines that contain only integers, parsed as one array of bytes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MAX_DIGITS = 9


def parse_integer_lines(
    lines: Sequence[str], count_separator: str
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]] | None:
    """Return the counts of lines such as "3: 1,2", the other integers, and their number per line.

    Return None if any line contains something else, which the format's own parser must handle.
    """
    text = "\n".join(lines).replace(f"{count_separator} ", count_separator) + "\n"
    if "{" in text or not text.isascii():
        return None
    data = np.frombuffer(text.encode(), np.uint8)
    digits = data - ord("0")
    ends = np.flatnonzero(digits > 9)
    separators = data.take(ends)
    last_indices = np.flatnonzero(separators == ord("\n"))
    first_indices = np.concatenate(([0], last_indices[:-1] + 1))
    if (separators[first_indices] != ord(count_separator)).any():
        return None
    separators[first_indices] = separators[last_indices] = ord(",")
    ends -= 1
    units = digits.take(ends)
    if (separators != ord(",")).any() or units.max() > 9:
        return None

    numbers = units.astype(np.int32)
    longer = np.flatnonzero(digits.take(ends - 1) <= 9)
    for power in range(1, _MAX_DIGITS):
        numbers[longer] += digits.take(ends[longer] - power) * np.int32(10**power)
        longer = longer[digits.take(ends[longer] - power - 1) <= 9]
        if not len(longer):
            counts = numbers[first_indices].astype(np.int64)
            return counts, np.delete(numbers, first_indices), last_indices - first_indices
    return None
