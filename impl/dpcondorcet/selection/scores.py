"""`select`: private selection from a score vector, with no election involved."""

import math
from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpz

from ..mechanisms import DEFAULT_EPSILON_MECHANISM, get_selection_mechanism
from ..sampling.randomness import Seed
from ..sampling.table import Table, check_table_size, compute_private_bits
from ..sampling.weights import compute_integer_weights, mix_with_uniform
from ..support.errors import InputError
from ..support.limits import MAX_NUMBER_BITS, MAX_SCORES, MAX_TABLE_BITS
from ..support.rationals import Number, parse_positive, parse_rational, to_fmpq
from .parameters import DEFAULT_PRECISION, parse_epsilon, parse_precision


def select(
    scores: Iterable[Number],
    *,
    epsilon: Number,
    sensitivity: Number,
    mechanism: str = DEFAULT_EPSILON_MECHANISM,
    precision: int = DEFAULT_PRECISION,
    seed: Seed = None,
) -> int:
    """The index of a high score, ε-differentially private with δ = 0 as computed.

    Neighbouring score vectors differ by at most `sensitivity` in each entry. `mechanism` is
    "permute-and-flip" or "exponential", on the exponents epsilon · score / (2 · sensitivity).
    The result's distribution is within total variation 2^-precision of the mechanism's. A float
    score or sensitivity has its exact binary value. A seeded draw is not private.
    """
    table = compute_selection_table(
        scores, epsilon=epsilon, sensitivity=sensitivity, mechanism=mechanism, precision=precision
    )
    return table.draw_index(seed)


def compute_selection_table(
    scores: Iterable[Number],
    *,
    epsilon: Number,
    sensitivity: Number,
    mechanism: str = DEFAULT_EPSILON_MECHANISM,
    precision: int = DEFAULT_PRECISION,
) -> Table:
    """The table from which `select` draws. Confidential."""
    compute_loss_weights = get_selection_mechanism(mechanism).compute_loss_weights
    epsilon, precision = parse_epsilon(epsilon), parse_precision(precision)
    sensitivity = parse_positive(_convert_float(sensitivity), "sensitivity")
    values = _list_scores(scores)
    bits = compute_private_bits(precision, len(values), epsilon)
    check_table_size(len(values), bits)

    losses, denominator = _compute_losses(values)
    rate = to_fmpq(epsilon) / (to_fmpq(sensitivity) * 2 * denominator)
    weights = compute_integer_weights(
        partial(compute_loss_weights, losses, rate), len(losses), bits
    )
    return Table(bits, mix_with_uniform(weights, precision))


def _list_scores(scores: Any) -> list[Any]:
    if isinstance(scores, str | bytes | Mapping | Set) or not isinstance(scores, Iterable):
        raise InputError(f"scores must be a sequence of numbers; got a {type(scores).__name__}")
    if (dimension_count := getattr(scores, "ndim", 1)) != 1:
        raise InputError(f"scores must have one dimension; got {dimension_count}")
    if isinstance(scores, np.ndarray):
        scores = scores[: MAX_SCORES + 1].tolist()
    values = list(islice(scores, MAX_SCORES + 1))
    if not values:
        raise InputError("scores is empty; give at least one score")
    if len(values) > MAX_SCORES:
        raise InputError(f"the number of scores is past the limit of {MAX_SCORES:,}")
    return values


def _compute_losses(values: list[Any]) -> tuple[list[int], int]:
    """The negated scores as integers over a common denominator, and that denominator."""
    if set(map(type, values)) == {int}:
        return [-value for value in values], 1
    ratios = [_parse_score(value, index) for index, value in enumerate(values)]
    max_bits = min(MAX_NUMBER_BITS, MAX_TABLE_BITS // len(values))
    denominators, common = {denominator for _, denominator in ratios}, fmpz(1)
    for denominator in denominators:
        common = common.lcm(fmpz(denominator))
        if common.bit_length() > max_bits:
            raise InputError(
                f"the common denominator of the scores is past the limit of {max_bits:,} bits; "
                "round them to a common unit"
            )
    multipliers = {denominator: -int(common // denominator) for denominator in denominators}
    return [numerator * multipliers[denominator] for numerator, denominator in ratios], int(common)


def _parse_score(value: Any, index: int) -> tuple[int, int]:
    if type(value) is float and math.isfinite(value):
        return value.as_integer_ratio()
    return parse_rational(_convert_float(value), f"scores[{index}]").as_integer_ratio()


def _convert_float(value: Any) -> Any:
    """A float's exact value. Its shortest decimal could differ by more than the sensitivity."""
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return Fraction(*value.as_integer_ratio())
    return value
