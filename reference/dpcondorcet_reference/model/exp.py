"""Bounds on e^-x from + − × ÷ alone, because mpmath's interval exp can miss the true value.

`proofs/Checker/Exp.v` models this file step by step, and the model is proved to enclose e^-x. A
test compares the two bit for bit, so they must change together.

Numbers are integer multiples of 2^-scale. -(-n // d) and -(-n >> s) divide and round up.
"""

from math import isqrt

from mpmath.libmp import MPZ


def enclose_exp_minus(numerator: int, denominator: int, bits: int) -> tuple[int, int]:
    """Return (low, high) with low ≤ 2^bits · e^-x ≤ high, for x = numerator / denominator ≥ 0."""
    if numerator == 0:
        return 1 << bits, 1 << bits
    if numerator >= bits * denominator:
        return 0, 1  # e^-x ≤ e^-bits ≤ 2^-bits
    low, high, scale = enclose_with_guard_bits(MPZ(numerator), MPZ(denominator), bits)
    return int(low >> scale - bits), int(-(-high >> scale - bits))


def enclose_with_guard_bits(numerator: int, denominator: int, bits: int) -> tuple[int, int, int]:
    """Return (low, high, scale) with low ≤ 2^scale · e^-x ≤ high and scale > bits."""
    # y = x / 2^halvings is below 1/2. Each further halving costs a squaring and saves terms.
    halvings = (numerator // denominator).bit_length() + 1 + isqrt(bits) // 4
    scale = bits + halvings + bits.bit_length() + 6

    # y = multiplier / (divisor · 2^shift). With a short fraction each term takes linear time.
    # A long one is rounded down to a multiple of 2^-scale instead.
    multiplier, divisor, shift = numerator, denominator, halvings
    if 8 * denominator.bit_length() > scale:
        multiplier, divisor, shift = (numerator << scale - halvings) // denominator, 1, scale

    # e^y = Σ y^j / j!, rounded down. Each term is at most 2 units too small, the omitted terms
    # sum to at most 4, and rounding y loses at most 4.
    total, term, index = 0, MPZ(1) << scale, 0
    while term > 0:
        total, index = total + term, index + 1
        term = (term * multiplier >> shift) // (divisor * index)
    error = 2 * index + 8

    one_squared = MPZ(1) << 2 * scale
    low, high = one_squared // (total + error), -(-one_squared // total)  # e^-y
    for _ in range(halvings):
        low, high = low * low >> scale, -(-(high * high) >> scale)
    return low, high, scale
