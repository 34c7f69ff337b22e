"""Parsing and formatting of exact rational numbers."""

import math
import numbers
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias, cast

from flint import fmpq, fmpz

from .errors import InputError
from .escaping import quote_text
from .limits import MAX_NUMBER_BITS

Number: TypeAlias = int | float | str | Fraction | Decimal

_MAX_DIGITS = MAX_NUMBER_BITS * 30103 // 100_000 + 1
_MIN_HEX_INTEGER = 10**4000
_INTEGER = r"0x[0-9a-f]+|[0-9]+"
_RATIO = re.compile(rf"([+-]?)({_INTEGER})(?:\s*/\s*({_INTEGER}))?", re.IGNORECASE)
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")


@numbers.Rational.register
@dataclass
class _LowestTerms:
    """Fraction copies a Rational as it is, which skips Python's quadratic gcd."""

    numerator: int
    denominator: int


def make_fraction(numerator: int | fmpz, denominator: int | fmpz) -> Fraction:
    """numerator / denominator, in subquadratic time even at a million bits."""
    reduced = fmpq(numerator, denominator)
    return Fraction(cast(Fraction, _LowestTerms(int(reduced.p), int(reduced.q))))


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def parse_rational(value: Any, name: str) -> Fraction:
    """`value` as an exact rational; `name` identifies it in an error. A float 0.1 is 1/10."""
    if type(value) is int:
        number = Fraction(value)
    elif isinstance(value, Fraction):
        number = value
    elif isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = Fraction(int(value))
    elif isinstance(value, str | Decimal | numbers.Real):
        number = _parse_text(str(value).strip(), name)
    else:
        raise InputError(
            f"{name} must be a number such as 2, 0.5 or 7/2; got a {type(value).__name__}"
        )
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > MAX_NUMBER_BITS:
        raise make_size_error(name)
    return number


def parse_positive(value: Any, name: str) -> Fraction:
    number = parse_rational(value, name)
    if number.numerator <= 0:
        raise InputError(f"{name} is {format_brief(number)}; give a number above 0")
    return number


def parse_integer(value: Any, name: str, minimum: int, maximum: int) -> int:
    number = value if type(value) is int else parse_rational(value, name)
    if number.denominator != 1 or not minimum <= number <= maximum:
        raise InputError(
            f"{name} is {format_brief(number)}; "
            f"give an integer from {minimum} to the limit of {maximum:,}"
        )
    return int(number)


def make_size_error(name: str) -> InputError:
    return InputError(f"{name} is past the limit of {MAX_NUMBER_BITS:,} bits; use a shorter number")


def _parse_text(text: str, name: str) -> Fraction:
    if len(text) > 2 * _MAX_DIGITS + 16:
        raise make_size_error(name)
    if match := _RATIO.fullmatch(text):
        sign, numerator_text, denominator_text = match.groups("1")
        numerator, denominator = _parse_digits(numerator_text), _parse_digits(denominator_text)
    elif match := _DECIMAL.fullmatch(text):
        sign, integer_part, decimals, exponent = match.groups("")
        power = fmpz(exponent.lstrip("+") or "0") - len(decimals)
        if abs(power) > 2 * _MAX_DIGITS:
            raise make_size_error(name)
        numerator = fmpz(integer_part + decimals) * fmpz(10) ** max(int(power), 0)
        denominator = fmpz(10) ** max(-int(power), 0)
    else:
        raise InputError(f"{name} is {quote_text(text)}; write a number such as 2, 0.5 or 7/2")
    if denominator == 0:
        raise InputError(f"{name} is {quote_text(text)}, which divides by zero; correct it")
    return make_fraction(-numerator if sign == "-" else numerator, denominator)


def _parse_digits(text: str) -> fmpz:
    return fmpz(int(text, 16)) if text[:2].lower() == "0x" else fmpz(text)


def format_exact(value: Fraction | int) -> str:
    """The JSON form: "N" or "N/D", decimal up to 4,000 digits and hex beyond."""
    numerator, denominator = value.numerator, value.denominator
    return (
        _format_integer(numerator)
        if denominator == 1
        else f"{_format_integer(numerator)}/{_format_integer(denominator)}"
    )


def _format_integer(integer: int) -> str:
    return str(integer) if abs(integer) < _MIN_HEX_INTEGER else hex(integer)


def format_brief(value: Fraction | int) -> str:
    """The exact value if it is short, and otherwise a rounded one marked with ~."""
    if max(abs(value.numerator), value.denominator) < 10**24:
        return format_exact(value)
    return f"~{format_rounded(value, 6)}"


def format_rounded(value: Fraction | int, digits: int) -> str:
    """`value` rounded to `digits` significant digits, at any magnitude."""
    if not value:
        return "0"
    numerator, denominator = abs(fmpz(value.numerator)), fmpz(value.denominator)
    # The estimate of the decimal exponent starts too minimum, so the mantissa is never too short.
    exponent = (
        math.floor(math.log10(2) * (numerator.bit_length() - denominator.bit_length() - 1)) - 1
    )
    shift = digits - 1 - exponent
    numerator *= fmpz(10) ** max(shift, 0)
    denominator *= fmpz(10) ** max(-shift, 0)
    while len(mantissa := str((2 * numerator + denominator) // (2 * denominator))) > digits:
        exponent, denominator = exponent + 1, denominator * 10

    sign = "-" if value < 0 else ""
    if -4 <= exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{mantissa}"
    if 0 <= exponent < digits:
        return f"{sign}{mantissa[: exponent + 1]}.{mantissa[exponent + 1 :]}".removesuffix(".")
    return f"{sign}{mantissa[0]}.{mantissa[1:]}".removesuffix(".") + f"e{exponent:+}"
