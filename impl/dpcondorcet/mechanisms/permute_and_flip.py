"""Permute-and-flip (McKenna and Sheldon, NeurIPS 2020) on maximin scores.

With q(a) = e^(λ/2 · (s(a) − max s)), candidate a has probability

    p(a) = q(a) · ∫₀¹ Π over b≠a of (1 − q(b)·t) dt.

The integral is Σ_j moment(j) · [t^j] P(t) / (1 − x(a)·t), where P(t) = e^(c·t) · Π_b (1 − x(b)·t),
for each of these choices:

    plain         x = q        c = 0      moment(j) = 1 / (j + 1)
    complemented  x = 1 − q    c = 0      moment(j) = (−1)^j / C(m − 1, j), up to a common factor
    deflated      x = q        c = Σ q    moment(j) = ∫ t^j e^(−c·t) dt

That sum is one polynomial in x(a), the same for all candidates. It converges quickly in the plain
form if Σ q is small, in the complemented form if every q is near 1, and in the deflated form
otherwise. Floats only choose the form, degree and precision; every error is in the intervals.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat
from operator import floordiv, mul, truediv
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpq

from ..sampling.precision import floor_midpoint
from ..sampling.weights import WeightIntervals
from ..support.progress import report_progress, track_progress
from .base import ScoreMechanism
from .decay import POWER_BITS, Decay, compute_cutoff_level, make_error_interval

# Up to this many candidates, expanding the whole product is the fastest method.
_MAX_DIRECT_COUNT = 48
# Beyond this degree, Newton's identities are slow against Arb's polynomial products.
_MAX_SERIES_DEGREE = 400
_ROOTS_PER_CHUNK = 64
_POINTS_PER_CHUNK = 1024
# From this precision and this many points on, multipoint evaluation beats Horner's rule.
_MIN_MULTIPOINT_PRECISION = 4000
_MIN_MULTIPOINT_POINTS = 80
_LOG2_E = 1.4427
_ZERO, _ONE = arb(0), arb(1)


class PermuteAndFlip(ScoreMechanism):
    name = selection_name = "permute-and-flip"
    color = "#D55E00"

    def compute_loss_weights(
        self, losses: Sequence[int], rate: fmpq, resolution: int
    ) -> WeightIntervals:
        count_by_loss = Counter(losses)
        levels = sorted(count_by_loss)
        # The probabilities sum to at least 1, and each gets an error of a few times 2^-error_bits.
        error_bits = resolution + len(losses).bit_length() + 6
        # An omitted candidate changes another's integral by at most its own q.
        cutoff = compute_cutoff_level(rate, error_bits + len(losses).bit_length())
        kept_count = bisect_right(levels, levels[0] + cutoff)
        del levels[kept_count:]
        multiplicities = list(map(count_by_loss.__getitem__, levels))

        weights = _compute_weights(levels, multiplicities, rate, error_bits)
        if omitted_count := len(losses) - sum(multiplicities):
            error = make_error_interval(error_bits) * sum(map(mul, weights, multiplicities))
            weights = [*(weight + error for weight in weights), error]
            multiplicities.append(omitted_count)
        index_by_loss = dict(zip(levels, range(kept_count), strict=True))
        indices = list(map(index_by_loss.get, losses, repeat(kept_count)))
        return WeightIntervals(weights, indices, multiplicities)

    def compute_winner_bound(self, outcome_count: int, exponent: arb) -> arb:
        # Every rival has q at most e^(−2 · exponent), and the integral decreases in each q.
        q = (-2 * exponent).exp()
        if exponent > 1:
            return -(outcome_count * (-q).log1p()).expm1() / (outcome_count * q)
        return (1 - (-(-2 * exponent).expm1()) ** outcome_count) / (outcome_count * q)


def _compute_weights(
    levels: Sequence[int], multiplicities: Sequence[int], rate: fmpq, error_bits: int
) -> list[arb]:
    """p for each ascending loss level, up to a common factor."""
    count = sum(multiplicities)
    if len(levels) == 1:
        return _compute_q(levels, count, rate, error_bits)
    if count <= _MAX_DIRECT_COUNT:
        return _expand_whole_product(levels, multiplicities, rate, error_bits + count)

    q_sum, square_sum, complement_sum = _estimate_sums(levels, multiplicities, rate)
    # The integrand is below e^-((Σq − 1)·t), so t beyond this limit is negligible.
    limit = min((0.7 * error_bits + 1) / max(q_sum - 1, 1), 1)
    plain_degree = _estimate_degree(q_sum, error_bits)
    complemented_degree = _estimate_degree(complement_sum, error_bits)
    deflated_degree = _estimate_deflated_degree(q_sum, square_sum, limit, error_bits)
    # The plain form stops as soon as its terms are small, usually well before its estimate.
    degree = min(plain_degree, complemented_degree, 3 * deflated_degree // 2)
    if degree >= count or (degree > _MAX_SERIES_DEGREE and 8 * degree >= count):
        accuracy_bits = error_bits + int(_LOG2_E * q_sum)
        return _expand_whole_product(levels, multiplicities, rate, accuracy_bits)

    if degree == plain_degree:
        accuracy_bits = error_bits + _estimate_lost_bits(q_sum, degree)
        q = _compute_q(levels, count, rate, accuracy_bits)
        moments = [_ONE / (j + 1) for j in range(degree + 1)]
        integrals = _integrate_series(q, multiplicities, moments, accuracy_bits, error_bits)
    elif degree == complemented_degree:
        accuracy_bits = error_bits + _estimate_lost_bits(complement_sum, degree)
        q = _compute_q(levels, count, rate, accuracy_bits)
        roots, counts = [1 - value for value in reversed(q)], multiplicities[::-1]
        moments = [arb((-1) ** j) / math.comb(count - 1, j) for j in range(degree + 1)]
        integrals = _integrate_series(roots, counts, moments, accuracy_bits, error_bits)[::-1]
    else:
        accuracy_bits = error_bits + _estimate_lost_bits(square_sum * limit**2, deflated_degree)
        q = _compute_q(levels, count, rate, accuracy_bits)
        integrals = _integrate_deflated(q, multiplicities, limit, deflated_degree, accuracy_bits)
    return list(map(mul, q, integrals))


def _compute_q(levels: Sequence[int], count: int, rate: fmpq, accuracy_bits: int) -> list[arb]:
    """Set the working precision and return q for each level."""
    power_bits = min((levels[-1] - levels[0]).bit_length(), POWER_BITS + count.bit_length())
    summation_bits = 3 * count.bit_length() if count > _MAX_DIRECT_COUNT else 2
    return Decay(rate, accuracy_bits + power_bits + summation_bits).compute_values(
        levels, levels[0]
    )


def _estimate_sums(
    levels: Sequence[int], multiplicities: Sequence[int], rate: fmpq
) -> tuple[float, float, float]:
    """Σ q, Σ q² and Σ (1 − q), in floats."""
    span = levels[-1] - levels[0]
    min_exponent = -int(rate.p * span) / int(rate.q)
    complements = -np.expm1(min_exponent * np.array([(n - levels[0]) / span for n in levels]))
    sums = np.array([1 - complements, (1 - complements) ** 2, complements]) * multiplicities
    q_sum, square_sum, complement_sum = sums.sum(axis=1).tolist()
    return q_sum, square_sum, max(complement_sum, 1e-300)


def _estimate_degree(root_sum: float, error_bits: int) -> int:
    """A degree j above 2·Σx at which the bound (Σx)^j / j! on P's coefficients is negligible."""

    def is_negligible(degree: int) -> bool:
        return _LOG2_E * (math.lgamma(degree + 1) - degree * math.log(root_sum)) > error_bits + 4

    degrees = range(int(2 * root_sum) + 2, int(8 * root_sum) + error_bits + 8)
    return degrees[bisect_right(degrees, False, key=is_negligible)]


def _estimate_deflated_degree(
    q_sum: float, square_sum: float, limit: float, error_bits: int
) -> int:
    """A degree at which the truncation error of `_integrate_deflated` is negligible."""
    q_sum, square_sum = q_sum * limit, square_sum * limit**2

    def is_negligible(degree: int) -> bool:
        radius = _choose_cauchy_radius(square_sum, degree)
        peak = min((degree + 1) / q_sum, 1)
        log_moment = (degree + 1) * math.log(peak) - q_sum * peak
        log_bound = limit * radius + square_sum * radius**2 / 2 - (degree + 1) * math.log(radius)
        return -_LOG2_E * (log_bound + log_moment) > error_bits + 2

    degrees = range(2, int(8 * q_sum) + 2 * error_bits)
    return degrees[bisect_right(degrees, False, key=is_negligible)]


def _choose_cauchy_radius(square_sum: float, degree: int) -> float:
    return max(math.sqrt(degree / square_sum), 2)


def _estimate_lost_bits(power_sum: float, degree: int) -> int:
    """The precision that a series loses if `power_sum` is the largest of its power sums.

    Its terms reach e^power_sum, and Newton's identities amplify an error by up to the coefficients
    of (1 − t)^-power_sum.
    """
    growth_bits = math.comb(degree + math.ceil(power_sum), degree).bit_length()
    return int(_LOG2_E * power_sum) + growth_bits + 3 * degree.bit_length()


def _expand_whole_product(
    levels: Sequence[int], multiplicities: Sequence[int], rate: fmpq, accuracy_bits: int
) -> list[arb]:
    """The plain form without truncation."""
    count = sum(multiplicities)
    use_multipoint = (
        accuracy_bits >= _MIN_MULTIPOINT_PRECISION and len(levels) >= _MIN_MULTIPOINT_POINTS
    )
    if use_multipoint:  # its polynomial divisions lose about 2.5 bits for each point
        accuracy_bits += 6 * len(levels)
    q = _compute_q(levels, count, rate, accuracy_bits)
    if count <= _MAX_DIRECT_COUNT and accuracy_bits < _MIN_MULTIPOINT_PRECISION:
        roots = list(chain.from_iterable(map(repeat, q, multiplicities)))
        moments = _get_scaled_moments(count)
    else:
        roots, moments = q, _integrate_repeated_factors(q, multiplicities, accuracy_bits)
    # Π (z − q) has P's coefficients in reverse, so this product correlates them with the moments.
    polynomial = (_multiply_linear_factors(roots) * moments).right_shift(len(roots))
    if use_multipoint:
        report_progress("Evaluating", 0, None)
        return list(map(mul, q, _evaluate_multipoint(polynomial, q, levels, rate, accuracy_bits)))
    return [value * polynomial(value) for value in track_progress(q, "Evaluating")]


def _evaluate_multipoint(
    polynomial: Any, q: list[arb], levels: Sequence[int], rate: fmpq, accuracy_bits: int
) -> Any:
    """polynomial(q) for each level; if the levels are dense, by the chirp z-transform.

    Each q is base^k. With chirp(n) = base^(n(n−1)/2), base^(j·k) is
    chirp(j + k) / (chirp(j) · chirp(k)), so one polynomial product gives every value.
    """
    step, degree = math.gcd(*(level - levels[0] for level in levels)), polynomial.degree()
    exponents = [(level - levels[0]) // step for level in levels]
    length = degree + exponents[-1]
    # A product is slow if its coefficients' magnitudes span many more bits than the precision.
    if length > 5 * len(levels) or rate * step * length**2 > 4 * accuracy_bits:
        return polynomial.evaluate(q, "fast")
    powers = accumulate(repeat(arb(-rate * step).exp(), length), mul, initial=_ONE)
    chirps = list(accumulate(powers, mul, initial=_ONE))
    coefficients = list(map(truediv, polynomial.coeffs(), chirps))
    correlation: Any = arb_poly(coefficients[::-1]) * arb_poly(chirps)
    return [correlation[degree + k] / chirps[k] for k in exponents]


def _integrate_repeated_factors(
    q: list[arb], multiplicities: Sequence[int], accuracy_bits: int
) -> Any:
    """The moments ∫ t^j · Π (1 − q·t)^(multiplicity − 1) dt, as a polynomial's coefficients.

    With these moments, P needs only one factor for each distinct q.
    """
    product: Any = arb_poly([1])
    for bit in track_progress(range(max(multiplicities).bit_length())[::-1], "Expanding"):
        roots = [value for value, n in zip(q, multiplicities, strict=True) if n - 1 >> bit & 1]
        product = product * (product * _multiply_linear_factors(roots))
    # In fixed point, a small coefficient is a short number. Each floor loses less than one unit.
    unit = arb((1, accuracy_bits + 3 * sum(multiplicities).bit_length()))
    scaled = [coefficient * unit for coefficient in reversed(product.coeffs())]
    integers = list(map(floor_midpoint, scaled))
    error = arb(0, sum(scaled, _ZERO).rad() + 2 * len(integers))
    sums = (
        sum(map(floordiv, integers, range(j + 1, j + 1 + len(integers))))
        for j in track_progress(range(len(q)), "Integrating")
    )
    return arb_poly([(error + value) / unit for value in sums])


def _multiply_linear_factors(roots: list[arb]) -> Any:
    """Π (z − root)."""
    if len(roots) <= _ROOTS_PER_CHUNK:
        return arb_poly.from_roots(roots)
    starts = track_progress(range(0, len(roots), _ROOTS_PER_CHUNK), "Expanding")
    products = [arb_poly.from_roots(roots[start : start + _ROOTS_PER_CHUNK]) for start in starts]
    for _ in track_progress(range(len(products) - 1), "Multiplying"):
        products.append(products.pop(0) * products.pop(0))
    return products[0]


@lru_cache(maxsize=_MAX_DIRECT_COUNT)
def _get_scaled_moments(count: int) -> Any:
    """The moments 1/(j + 1) times a common multiple. Integers are exact at any precision."""
    multiple = math.lcm(*range(1, count + 1))
    return arb_poly([multiple // (j + 1) for j in range(count)])


def _integrate_deflated(
    q: list[arb], multiplicities: Sequence[int], limit: float, degree: int, accuracy_bits: int
) -> list[arb]:
    """The deflated form on [0, limit], rescaled to [0, 1], and a bound on the rest."""
    scale = arb(limit)
    roots = [value * scale for value in q]
    root_sum = sum(map(mul, roots, multiplicities), _ZERO)
    square_sum = sum(map(mul, map(mul, roots, roots), multiplicities), _ZERO)
    deflation = root_sum.mid()

    # Integration by parts, downwards so that every term is positive.
    moments = [deflation.gamma_lower(degree + 2) / deflation ** (degree + 2)]
    boundary_term = (-deflation).exp()
    for j in range(degree + 1, 0, -1):
        moments.append((deflation * moments[-1] + boundary_term) / j)

    # |(1 − z)·e^z| ≤ e^(|z|²/2) bounds the deflated integrand on a circle. By Cauchy's estimate
    # each coefficient's bound is then at most half the one before, and the moments decrease.
    radius = arb(_choose_cauchy_radius(float(square_sum), degree))
    circle_bound = ((scale + root_sum.rad()) * radius + square_sum * radius**2 / 2).exp()
    error = 2 * circle_bound * moments[0] / radius ** (degree + 1)
    if limit < 1:
        error += (scale - root_sum).exp() / scale
    error = arb(0, error)
    integrals = _integrate_series(
        roots, multiplicities, moments[:0:-1], accuracy_bits, None, deflation
    )
    return [(integral + error) * scale for integral in integrals]


def _integrate_series(
    roots: list[arb],
    multiplicities: Sequence[int],
    moments: list[arb],
    accuracy_bits: int,
    error_bits: int | None,
    deflation: arb = _ZERO,
) -> list[arb]:
    """The sum in this module's docstring for each of the descending roots in [0, 1].

    P's coefficients come from the roots' power sums by Newton's identities. A root is omitted from
    its first negligible power on. With `error_bits`, the series stops once its remainder is below
    2^-error_bits and the result includes that remainder; without, the caller must bound it.
    """
    negligible_power = arb((1, -accuracy_bits - len(roots).bit_length()))
    omission_error = make_error_interval(accuracy_bits)
    powers = list(map(mul, roots, multiplicities))
    root_sum = sum(powers, _ZERO)
    power_sums: list[arb] = []
    coefficients, active_counts = [_ONE], [len(roots)]
    remainder = _ZERO if error_bits is None else arb.pos_inf()
    for degree in track_progress(range(1, len(moments)), "Expanding"):
        while powers and powers[-1] < negligible_power:
            powers.pop()
        active_counts.append(len(powers))
        power_sums.append(sum(powers, omission_error) if degree > 1 else root_sum - deflation)
        coefficients.append(sum(map(mul, power_sums, reversed(coefficients)), _ZERO) / -degree)
        if error_bits is not None and 2 * root_sum <= degree:
            # From here on each coefficient is at most half the one before. No moment exceeds 1.
            remainder = abs(coefficients[-1])
            if remainder < arb((1, -error_bits)):
                break
        powers = list(map(mul, powers, roots))

    product: Any = arb_poly(coefficients[::-1]) * arb_poly(moments[: degree + 1])
    polynomial = product.right_shift(degree)
    error = arb(0, remainder + negligible_power * sum(map(abs, polynomial.coeffs()), _ZERO))
    integrals: list[arb] = []
    for length in range(degree + 1, 0, -1):
        truncated = polynomial.truncate(length)
        for start in range(len(integrals), active_counts[length - 1], _POINTS_PER_CHUNK):
            end = min(start + _POINTS_PER_CHUNK, active_counts[length - 1])
            integrals += truncated.evaluate(roots[start:end], "iter")
            report_progress("Evaluating", end, len(roots))
    return [integral + error for integral in integrals]
