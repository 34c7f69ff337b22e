"""Exact numbers as JSON carries them, and the limits on input."""

import re
from fractions import Fraction

MAX_CANDIDATES = 2_000
MAX_PRECISION = 100_000
MAX_BITS = 10**6
MAX_SEQUENCE_SIZE = 100_000  # candidates × seats

_PART = r"0x[0-9a-fA-F]+|[0-9]{1,4300}"
_RATIO = re.compile(rf"(-?)({_PART})(?:/({_PART}))?")
_DECIMAL = re.compile(r"-?[0-9]{1,2000}(?=[.eE])(\.[0-9]{1,2000})?([eE][+-]?[0-9]{1,5})?")


class MalformedInputError(ValueError):
    """The input is not of the stated form, or exceeds a limit."""


def format_value(value: object) -> str:
    """A short ASCII form of untrusted input, for an error message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length():,} bits"
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return ascii(f"{value[:40]}..." if isinstance(value, str) and len(value) > 40 else value)


def parse_ratio(text: str, field: str, max_bits: int) -> Fraction:
    """Parse "N" or "N/D", each part decimal or hex."""
    if match := _RATIO.fullmatch(text):
        sign, *parts = match.groups("1")
        numerator, denominator = (int(part, 16 if part.startswith("0x") else 10) for part in parts)
        if max(numerator, denominator).bit_length() > max_bits:
            raise MalformedInputError(f"{field} exceeds the limit of {max_bits:,} bits")
        if denominator != 0:
            return Fraction(-numerator if sign else numerator, denominator)
    raise MalformedInputError(
        f'{field} must be an exact number such as "12" or "7/2"; got {format_value(text)}'
    )


def parse_number(value: object, field: str) -> Fraction:
    """Parse a ratio, or a decimal such as 0.1 at its exact value."""
    if type(value) not in (str, int, float):
        raise MalformedInputError(
            f"{field} must be a number or a string; got {format_value(value)}"
        )
    text = hex(value) if type(value) is int else str(value)  # str refuses long integers
    return Fraction(text) if _DECIMAL.fullmatch(text) else parse_ratio(text, field, MAX_BITS)


def parse_positive(value: object, field: str) -> Fraction:
    result = parse_number(value, field)
    if result <= 0:
        raise MalformedInputError(f"{field} must be positive; got {format_value(value)}")
    return result


def parse_integer(value: object, field: str, low: int, limit: int) -> int:
    if type(value) is not int or not low <= value <= limit:
        raise MalformedInputError(
            f"{field} must be an integer from {low} to the limit of {limit:,}; "
            f"got {format_value(value)}"
        )
    return value
