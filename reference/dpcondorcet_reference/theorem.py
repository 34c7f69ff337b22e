"""The theorem's algorithm as written, in Fractions, with each inequality of its proof asserted.

It is slow, and is used for small m and r only. It restates LAP, EXP and RR instead of calling
`model/mechanisms`, so that each checks the other. Where an inequality contains an irrational
value such as e^-x, the end of its enclosure that makes the inequality harder is used.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, pairwise
from math import factorial, floor, prod

from .model.bounds import Bounds, ceil_log2
from .model.distance import compute_total_variation
from .model.distribution import compute_distribution
from .model.exp import enclose_exp_minus
from .model.problem import Problem
from .model.table import Table

HALF = Fraction(1, 2)


@dataclass
class InequalityLog:
    """For each inequality left ≤ right, the largest left / right recorded."""

    ratios: dict[str, Fraction] = field(default_factory=dict)

    def require_at_most(self, name: str, left: Fraction | int, right: Fraction | int) -> None:
        if not left <= right:
            raise AssertionError(f"the proof's inequality {name} fails")
        self.ratios[name] = max(self.ratios.get(name, Fraction(0)), Fraction(left) / right)


def compute_theorem_table(problem: Problem, log: InequalityLog) -> Table:
    """The theorem's table. Raises AssertionError if an inequality of the proof fails."""
    m, r = len(problem.election.candidates), problem.precision
    n, tolerance = m - 1, Fraction(1, 2**r)
    k = r + n + 2 * ceil_log2(m) + 2
    enclosure_bits = 8 * (k + 2)  # far more precise than any value compared with them

    # Step 2: W(a) = e^-E(a) · Π h(a, b), with the smallest E subtracted.
    contests = [
        [_compute_contest_exponents(problem, a, b) for b in range(m) if b != a] for a in range(m)
    ]
    exponents = [sum((exponent for exponent, _ in row), Fraction(0)) for row in contests]

    # Steps 3 and 4: approximate each factor, then multiply exactly.
    weights, weight_bounds = [], []
    for exponent, row in zip(exponents, contests, strict=True):
        excess = exponent - min(exponents)
        factors = [_compute_factor(problem, approximate_exp_minus(x, k, log)) for _, x in row]
        factor_bounds = [
            sorted(_compute_factor(problem, u) for u in _enclose_decay(x, enclosure_bits))
            for _, x in row
        ]
        for h, (low, high) in zip(factors, factor_bounds, strict=True):
            log.require_at_most("2: 1/2 ≤ h", HALF, low)
            log.require_at_most("2: h ≤ 1", high, 1)
            log.require_at_most(
                "4: |h̃ − h| ≤ 2^-k", _compute_max_error(h, Bounds(low, high)), HALF**k
            )
        ends = zip(_enclose_decay(excess, enclosure_bits), *factor_bounds, strict=True)
        weight_bounds.append(Bounds(*(prod(end, start=Fraction(1)) for end in ends)))
        weights.append(approximate_exp_minus(excess, k, log) * prod(factors))
        log.require_at_most("2: V ≤ 1", weight_bounds[-1].high, 1)
        log.require_at_most(
            "4: |Ṽ − V| ≤ m·2^-k", _compute_max_error(weights[-1], weight_bounds[-1]), m * HALF**k
        )

    weight_sum = sum(v.low for v in weight_bounds)
    delta = sum(map(_compute_max_error, weights, weight_bounds), Fraction(0))
    log.require_at_most("2: 2^-n ≤ S", HALF**n, weight_sum)
    log.require_at_most("4: Δ ≤ m²·2^-k", delta, m * m * HALF**k)
    log.require_at_most("4: m²·2^-k ≤ 2^-r·2^-n/4", m * m * HALF**k, tolerance * HALF**n / 4)
    log.require_at_most("4: Δ/S ≤ 2^-r/4", delta / weight_sum, tolerance / 4)
    p_approximate = [v / sum(weights) for v in weights]
    p = compute_distribution(problem, enclosure_bits)
    # Both sides can be exactly 0, which enclosures cannot show, so their width is allowed.
    error = sum(map(_compute_max_error, p_approximate, p), Fraction(0)) / 2
    log.require_at_most("4: TV(p, p̃) ≤ Δ/S", error, delta / weight_sum + HALF**enclosure_bits)

    # Step 5: quantize the cumulative distribution to 2^K words.
    bits = r + ceil_log2(m) + 2
    word_count = 2**bits
    boundaries = [0] + [floor(word_count * cumulative) for cumulative in accumulate(p_approximate)]
    table = Table(bits, [upper - lower for lower, upper in pairwise(boundaries)])
    if min(table.cells) < 0 or boundaries[-1] != word_count:
        raise AssertionError("the boundaries do not increase from 0 to M")
    errors = [
        abs(q - target) for q, target in zip(table.get_probabilities(), p_approximate, strict=True)
    ]
    log.require_at_most("5: |q − p̃| ≤ 2/M", max(errors), Fraction(2, word_count))
    log.require_at_most("5: TV(q, p̃) ≤ m/M", sum(errors, Fraction(0)) / 2, Fraction(m, word_count))
    log.require_at_most("5: m/M ≤ 2^-r/4", Fraction(m, word_count), tolerance / 4)
    log.require_at_most(
        "5: TV(q, p) ≤ 2^-r/2", compute_total_variation(table, p).high, tolerance / 2
    )
    return table


def approximate_exp_minus(x: Fraction, k: int, log: InequalityLog) -> Fraction:
    """A rational z in [0, 1] within 2^-k of e^-x."""
    term_count, grid = 6 * (k + 2), 2 ** (k + 2)
    enclosure = _enclose_decay(x, term_count + 16)
    if x >= k + 2:
        log.require_at_most("3: e^-x ≤ 2^-(k+2) from x = k+2", enclosure.high, Fraction(1, grid))
        z = Fraction(0)
    else:
        taylor = Fraction(1)
        for j in reversed(range(1, term_count)):  # Σ (−x)^j / j!, by Horner's rule
            taylor = 1 - x / j * taylor
        log.require_at_most(
            "3: x^N/N! ≤ 2^-N", x**term_count / factorial(term_count), HALF**term_count
        )
        log.require_at_most(
            "3: |T − e^-x| ≤ 2^-N", _compute_max_error(taylor, enclosure), HALF**term_count
        )
        z = Fraction(min(max(floor(taylor * grid), 0), grid), grid)
    log.require_at_most("3: |z − e^-x| ≤ 2^-k", _compute_max_error(z, enclosure), HALF**k)
    return z


def _compute_contest_exponents(problem: Problem, a: int, b: int) -> tuple[Fraction, Fraction]:
    """This contest's term of E(a), and the x for which h(a, b) is a function of e^-x."""
    beta, d = problem.beta, problem.election.get_margin(a, b) / problem.election.total
    zero = Fraction(0)
    if problem.mechanism == "lap":
        return beta * max(-d, zero), beta * max(d, zero)
    if problem.mechanism == "exp":
        return beta / 2 * max(-d, zero), beta * abs(d) / 2
    if problem.mechanism == "rr":
        return (beta if d < 0 else zero), (beta if d != 0 else zero)
    raise ValueError(f"the theorem covers LAP, EXP and RR only; got {problem.mechanism!r}")


def _compute_factor(problem: Problem, u: Fraction) -> Fraction:
    """h as a function of u = e^-x. At x = 0 both forms give the theorem's constant 1/2."""
    return 1 - u / 2 if problem.mechanism == "lap" else 1 / (1 + u)


def _enclose_decay(x: Fraction, bits: int) -> Bounds:
    low, high = enclose_exp_minus(x.numerator, x.denominator, bits)
    return Bounds(Fraction(low, 2**bits), Fraction(high, 2**bits))


def _compute_max_error(value: Fraction, enclosure: Bounds) -> Fraction:
    """The largest distance from `value` to a point of the enclosure."""
    return max(value - enclosure.low, enclosure.high - value)
