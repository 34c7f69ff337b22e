"""Two mechanisms on integer losses. A loss is a score with its sign changed, so that both start
from q(a) = e^-(unit · (loss(a) − least loss)), which is 1 for the best outcome.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from mpmath.libmp import MPZ

from .intervals import Interval, IntervalArithmetic


def enclose_relative_weights(
    losses: Sequence[int], unit: Fraction, arithmetic: IntervalArithmetic, extra_bits: int = 0
) -> list[Interval]:
    """Each q(a)."""
    least = min(losses)
    decays = arithmetic.enclose_decays(unit, (loss - least for loss in losses), extra_bits)
    return [decays[loss - least] for loss in losses]


def normalize_weights(weights: Sequence[Interval]) -> list[Interval]:
    reciprocal = 1 / sum(weights[1:], weights[0])
    return [weight * reciprocal for weight in weights]


def enclose_exponential(
    losses: Sequence[int], unit: Fraction, arithmetic: IntervalArithmetic
) -> Iterable[Interval]:
    """The exponential mechanism: p(a) = q(a) / Σ q(b)."""
    return normalize_weights(enclose_relative_weights(losses, unit, arithmetic))


def enclose_permute_and_flip(
    losses: Sequence[int], unit: Fraction, arithmetic: IntervalArithmetic
) -> Iterable[Interval]:
    """Permute-and-flip: visit the outcomes in random order, accepting each with probability q(a).

    Flip every coin in advance. The winner is then uniform among the accepted outcomes, so
    p(a) = q(a) · E[1 / (1 + X)], where X is the number of other accepted outcomes.
    """
    bits = arithmetic.precision
    one = 1 << bits
    weights = enclose_relative_weights(losses, unit, arithmetic)
    fixed = [arithmetic.to_fixed(q, bits) for q in weights]
    # An outcome whose q may be 0 is left out of X. That can only raise the expectation, and by no
    # more than the probability that such an outcome is accepted.
    omitted_mass = sum(high for low, high in fixed if low == 0)
    coins = [(int(low), min(int(high), one)) for low, high in fixed if low > 0]
    down, up = _Rounding(bits, rounds_up=False), _Rounding(bits, rounds_up=True)
    lower = _compute_expectations([[one - high, low] for low, high in coins], down)
    upper = _compute_expectations([[one - low, high] for low, high in coins], up)

    for q, (q_low, _) in zip(weights, fixed, strict=True):
        low, high = (next(lower) - omitted_mass, next(upper)) if q_low > 0 else (0, one)
        yield q * arithmetic.from_fixed(low, high, bits)


class _Rounding(NamedTuple):
    """Arithmetic on non-negative multiples of 2^-bits. It only adds and multiplies, so lower
    bounds rounded down give lower bounds, and upper bounds rounded up give upper bounds."""

    bits: int
    rounds_up: bool

    def compute_reciprocal(self, n: int) -> int:
        return (1 << self.bits) // n + self.rounds_up

    def convolve_coefficients(self, left: Sequence[int], right: Sequence[int]) -> list[int]:
        """The product of two polynomials, as one product of integers with a field per term."""
        size = (max(left).bit_length() + max(right).bit_length() + len(left).bit_length()) // 8 + 1
        x, y = (
            MPZ(int.from_bytes(b"".join([c.to_bytes(size, "little") for c in terms]), "little"))
            for terms in (left, right)
        )
        data = int(x * y).to_bytes(size * (len(left) + len(right) - 1), "little")
        return [
            (int.from_bytes(data[start : start + size], "little") >> self.bits) + self.rounds_up
            for start in range(0, len(data), size)
        ]


class _CoinTree(NamedTuple):
    distribution: list[int]
    """Entry j is the probability that exactly j of the subtree's coins accept."""
    children: tuple["_CoinTree", ...]


def _compute_expectations(coins: Sequence[list[int]], rounding: _Rounding) -> Iterator[int]:
    """E[1 / (1 + X)] for each coin [1 − q, q], where X counts the other coins that accept."""

    def build_tree(start: int, stop: int) -> _CoinTree:
        if stop - start == 1:
            return _CoinTree(coins[start], ())
        middle = (start + stop) // 2
        left, right = build_tree(start, middle), build_tree(middle, stop)
        return _CoinTree(
            rounding.convolve_coefficients(left.distribution, right.distribution), (left, right)
        )

    def visit_tree(tree: _CoinTree, values: list[int]) -> Iterator[int]:
        """values[j] is E[1 / (1 + j + Y)], where Y counts the accepting coins outside `tree`."""
        if not tree.children:
            yield values[0]
        for child, sibling in zip(tree.children, reversed(tree.children), strict=True):
            # The child's values[j] is the sum over i of sibling.distribution[i] · values[j + i].
            terms = rounding.convolve_coefficients(values, sibling.distribution[::-1])
            yield from visit_tree(child, terms[len(sibling.distribution) - 1 : len(values)])

    reciprocals = [rounding.compute_reciprocal(1 + j) for j in range(len(coins))]
    return visit_tree(build_tree(0, len(coins)), reciprocals)
