from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from dpcondorcet import InputError
from dpcondorcet.support.rationals import format_exact, format_rounded, parse_rational


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("0.1", Fraction(1, 10)),
        (0.1, Fraction(1, 10)),
        (np.float64(0.1), Fraction(1, 10)),
        (Decimal("2.50"), Fraction(5, 2)),
        (" 7 / 2 ", Fraction(7, 2)),
        ("-0x10/0X3", Fraction(-16, 3)),
        (".5e+1", 5),
        ("1e400", 10**400),
        ("-1E-400", Fraction(-1, 10**400)),
        (np.int8(7), 7),
    ],
)
def test_parse_rational_is_exact(argument, value):
    assert parse_rational(argument, "x") == value


@pytest.mark.parametrize("argument", ["", ".", "1/0", "nan", float("inf"), "1,5", True, None, [1]])
def test_parse_rational_rejects_non_numbers(argument):
    with pytest.raises(InputError, match="beta"):
        parse_rational(argument, "beta")


@pytest.mark.parametrize(
    "argument", ["1e10000000", "1e-400000", 2**10**6, "9" * 10**7], ids=range(4)
)
def test_parse_rational_rejects_numbers_past_the_limit(argument):
    with pytest.raises(InputError, match="limit of 1,000,000 bits"):
        parse_rational(argument, "beta")


def test_format_exact_is_decimal_up_to_4000_digits_and_hex_beyond():
    assert format_exact(Fraction(1 - 10**4000, 2)) == "-" + "9" * 4000 + "/2"
    assert format_exact(Fraction(1, 10**4000)) == f"1/{10**4000:#x}"
    assert parse_rational("1" + "0" * 9000, "x") == 10**9000  # past Python's own limit on digits


@pytest.mark.parametrize(
    ("value", "digits", "expected"),
    [
        (0, 3, "0"),
        (Fraction(-2, 3), 3, "-0.667"),
        (Fraction(9996, 10), 3, "1.00e+3"),
        (Fraction(9994, 10), 3, "999"),
        (Fraction(1, 8000), 2, "0.00013"),
        (Fraction(7, 10**900), 1, "7e-900"),
        (1 + Fraction(1, 10**40), 41, "1." + "0" * 39 + "1"),
        (10**9000, 2, "1.0e+9000"),
    ],
    ids=range(8),
)
def test_format_rounded_gives_the_requested_digits(value, digits, expected):
    assert format_rounded(value, digits) == expected
