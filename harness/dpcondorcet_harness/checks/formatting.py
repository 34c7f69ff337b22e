"""Numbers and tables in the text of a violation."""

from fractions import Fraction
from typing import Any

from dpcondorcet.toolkit import format_rounded
from dpcondorcet_reference import Table

from ..records.problems import compute_log2

MIN_DIGITS = 6


def count_distinguishing_digits(first: Fraction, second: Fraction) -> int:
    """Enough significant digits to show two or three digits of the difference."""
    if first == second:
        return MIN_DIGITS
    relative_bits = compute_log2(max(abs(first), abs(second)) / abs(first - second))
    return max(MIN_DIGITS, int(relative_bits * 0.30103) + 3)


def format_number(value: Fraction, digits: int = MIN_DIGITS) -> str:
    return format_rounded(value, digits)


def encode_table(table: Table) -> dict[str, Any]:
    return {"bits": table.bits, "cells": list(map(hex, table.cells))}
