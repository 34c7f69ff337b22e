"""Counts and weights: parsing, and the rule that separates many voters from one weighted voter."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...election.weights import Rational, RationalArray, multiply_integers
from ...support.errors import InputError
from ...support.rationals import format_brief, parse_positive, parse_rational
from .batch import BallotBatch
from .token_cache import factorize_values

# From this many floats on, Arrow's decimal conversion repays its import.
_MIN_VECTORIZED_FLOATS = 4096
_FLOAT_DIGITS, _DECIMAL128_DIGITS = 17, 38


def _parse_amount(value: Any, parameter: str) -> Rational:
    if type(value) is str and len(value) < 19:
        numerator, slash, denominator = value.partition("/")
        if numerator.isdecimal() and not slash:
            return int(numerator)
        if numerator.isdecimal() and denominator.isdecimal() and int(denominator):
            return Fraction(int(numerator), int(denominator))
    elif type(value) is int and value.bit_length() < 64:
        return value
    number = parse_rational(value, parameter)
    return number.numerator if number.denominator == 1 else number


def parse_count(value: Any) -> Rational:
    """Parse a count in a ballot file, where 0 lists a ranking that nobody cast."""
    count = _parse_amount(value, "the count")
    if count.numerator < 0:
        raise InputError(f"the count must be at least 0; got {format_brief(count)}")
    return count


def parse_weight(value: Any, parameter: str = "the weight") -> Rational:
    weight = _parse_amount(value, parameter)
    return weight if weight.numerator > 0 else parse_positive(weight, parameter)


def parse_positive_count(value: Any) -> Rational:
    return parse_weight(value, "the count")


def parse_amounts(
    values: Sequence[Any] | NDArray[Any], parse_value: Callable[[Any], Rational]
) -> RationalArray:
    """Parse a list or array. `parse_value` must accept every positive number at its value."""
    if not isinstance(values, np.ndarray):
        value_types = set(map(type, values))
        if value_types == {str}:
            distinct, indices = factorize_values(values)
            parsed = RationalArray.from_values(list(map(parse_value, distinct)))
            return parsed.select_entries(indices)
        if value_types not in ({int}, {float}):
            return RationalArray.from_values(list(map(parse_value, values)))
        return parse_amounts(np.array(values, object if int in value_types else float), parse_value)
    if values.dtype.kind in "iufO" and len(values) and 0 <= values.min() <= values.max() < 2**53:
        if values.min() == 0:
            parse_value(0)
        if values.dtype.kind != "f" or _are_exact_integers(values):
            return RationalArray(values.astype(np.int64))
        if (decimals := _convert_floats(values)) is not None:
            return decimals
    # `tolist` would widen a float32, whose shortest decimal is shorter than its float64's.
    items = list(values) if values.dtype.kind == "f" else values.tolist()
    return RationalArray.from_values(list(map(parse_value, items)))


def _are_exact_integers(values: NDArray[Any]) -> bool:
    """Return whether each float is an integer and equals its shortest decimal."""
    return bool(values.max() <= 2.0 ** np.finfo(values.dtype).nmant and not (values % 1).any())


def _convert_floats(values: NDArray[Any]) -> RationalArray | None:
    """Return the shortest decimal of each float, or None if that is not worthwhile."""
    scale = _FLOAT_DIGITS - math.floor(math.log10(values[values > 0].min()))
    digit_count = scale + max(0, math.floor(math.log10(values.max())) + 2)
    if len(values) < _MIN_VECTORIZED_FLOATS or digit_count > _DECIMAL128_DIGITS:
        return None
    if values.dtype not in (np.float32, np.float64):
        return None
    import pyarrow as pa

    # Parsing text raises rather than rounds, so the result is exact.
    decimals = pa.array(values).cast(pa.string()).cast(pa.decimal128(_DECIMAL128_DIGITS, scale))
    words = np.frombuffer(decimals.buffers()[1], np.uint64, 2 * len(values))
    numerators = words[1::2].astype(object) << 64 | words[::2].astype(object)
    divisor = math.gcd(10**scale, *numerators.tolist())
    return RationalArray(numerators // divisor if divisor > 1 else numerators, 10**scale // divisor)


def normalize_amounts(batch: BallotBatch) -> Fraction | None:
    """Make the counts integers and the weights positive, and return the largest stated weight.

    A count is that many voters. A weight, or a count that is not an integer, is one voter.
    """
    counts, weights = batch.counts, batch.weights
    if counts is not None and not (isinstance(counts.denominator, int) and counts.denominator == 1):
        denominators = counts.get_denominators()
        is_integer = np.asarray(counts.numerators % denominators == 0)
        batch.counts = RationalArray(np.where(is_integer, counts.numerators // denominators, 1))
        if not is_integer.all():
            stated = [0] * len(batch) if weights is None else weights.to_values()
            entries = zip(counts.to_values(), stated, is_integer.tolist(), strict=True)
            weights = RationalArray.from_values(
                [weight if keep else count * (weight or 1) for count, weight, keep in entries]
            )
    if weights is None or not (largest_weight := weights.find_maximum()):
        batch.weights = None
        return None
    if (is_unweighted := weights.numerators == 0).any():
        numerators = np.where(is_unweighted, weights.get_denominators(), weights.numerators)
        weights = weights._replace(numerators=numerators)
    batch.weights = weights
    return largest_weight


def compute_total_weights(batch: BallotBatch) -> RationalArray | None:
    """Return count × weight for each ballot of a normalised batch."""
    if batch.counts is None or batch.weights is None:
        return batch.weights if batch.counts is None else batch.counts
    numerators = multiply_integers(batch.weights.numerators, batch.counts.numerators)
    return batch.weights._replace(numerators=numerators)
