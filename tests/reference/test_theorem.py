from fractions import Fraction
from math import exp, factorial, floor, prod
from random import Random

import pytest

import dpcondorcet as dpc
from dpcondorcet_reference import (
    InequalityLog,
    approximate_exp_minus,
    compute_theorem_table,
    parse_problem,
    theorem,
)
from support import build_problem, build_reference_problem, generate_margins, is_within


@pytest.mark.parametrize("mechanism", ["exp", "lap", "rr"])
def test_theorem_reference_and_sampler_agree(mechanism):
    rng, log = Random(mechanism), InequalityLog()
    for beta in ("1/1000", "1/2", "7/2", "20", "300", "1e400") * 3:
        m, r = rng.randint(2, 4), rng.randint(1, 10)
        margins = generate_margins(rng, m, 3)
        reference = build_reference_problem(margins, 3, mechanism=mechanism, beta=beta, precision=r)
        table = compute_theorem_table(reference, log)
        assert is_within(table, reference, r + 1)
        law = dpc.law(dpc.Tally(range(m), margins, 3), mechanism=mechanism, beta=beta, precision=r)
        assert law.bits == table.bits
        assert all(abs(a - b) <= 2 for a, b in zip(law.cells, table.cells, strict=True))
    assert len(log.ratios) == 18
    assert all(0 < ratio <= 1 for ratio in log.ratios.values())


def test_exp_approximation_rounds_down_to_its_grid():
    assert approximate_exp_minus(Fraction(1), 4, InequalityLog()) == Fraction(
        23, 64
    )  # 64/e is 23.5
    assert approximate_exp_minus(Fraction(0), 4, InequalityLog()) == 1
    assert approximate_exp_minus(Fraction(6), 4, InequalityLog()) == 0


def test_imprecise_exp_approximation_violates_an_inequality(monkeypatch):
    monkeypatch.setattr(
        theorem, "approximate_exp_minus", lambda x, k, log: approximate_exp_minus(x, 1, log)
    )
    with pytest.raises(AssertionError, match="inequality"):
        compute_theorem_table(
            parse_problem(build_problem({"ABC": 2, "CAB": 1}, precision=10)), InequalityLog()
        )


def test_theorem_rejects_maximin():
    with pytest.raises(ValueError, match="LAP, EXP and RR"):
        compute_theorem_table(parse_problem(build_problem({"AB": 1}, "maximin")), InequalityLog())


class RecordingLog(InequalityLog):
    """Also records both sides of every inequality."""

    def __init__(self):
        super().__init__()
        self.sides = {}

    def require_at_most(self, name, left, right):
        super().require_at_most(name, left, right)
        self.sides.setdefault(name, []).append((left, right))


def approximate_value(value):
    return pytest.approx(value, rel=1e-7, abs=2**-50)


def test_log_keeps_the_largest_ratio_of_each_inequality():
    log = InequalityLog()
    for name, left, right in (("a", 1, 4), ("a", 2, 3), ("a", 1, 2), ("b", 5, 5), ("c", 0, 1)):
        log.require_at_most(name, left, right)
    assert log.ratios == {"a": Fraction(2, 3), "b": 1, "c": 0}


def test_exp_approximation_asserts_the_named_inequalities():
    """With k = 4 there are N = 36 terms, and the series is replaced by 0 from x = 6."""
    below, above, x = RecordingLog(), RecordingLog(), Fraction(59, 10)
    approximate_exp_minus(x, 4, below)
    taylor = sum((-x) ** j / factorial(j) for j in range(36))
    assert below.sides == {
        "3: x^N/N! ≤ 2^-N": [(x**36 / factorial(36), 2**-36)],
        "3: |T − e^-x| ≤ 2^-N": [(approximate_value(abs(taylor - exp(-x))), 2**-36)],
        "3: |z − e^-x| ≤ 2^-k": [(approximate_value(exp(-x)), 2**-4)],
    }
    approximate_exp_minus(Fraction(6), 4, above)
    assert above.sides == {
        "3: e^-x ≤ 2^-(k+2) from x = k+2": [(approximate_value(exp(-6)), 2**-6)],
        "3: |z − e^-x| ≤ 2^-k": [(approximate_value(exp(-6)), 2**-4)],
    }


@pytest.mark.parametrize("mechanism", ["exp", "lap", "rr"])
def test_theorem_table_asserts_the_named_inequalities(mechanism):
    """Both sides of each, recomputed in floats. With m = 3 and r = 4, k is 12 and M is 256."""
    margins, log = [[0, 3, -1], [-3, 0, 0], [1, 0, 0]], RecordingLog()
    reference = build_reference_problem(margins, 7, mechanism=mechanism, beta=5, precision=4)
    table = compute_theorem_table(reference, log)

    def get_exponent(w):
        return {"exp": 5 * abs(w) / 14, "lap": 5 * abs(w) / 7, "rr": 5 * abs(w and 1)}[mechanism]

    def compute_factor(w, compute_decay):
        return (
            1 - compute_decay(get_exponent(max(w, 0))) / 2
            if mechanism == "lap"
            else 1 / (1 + compute_decay(get_exponent(w)))
        )

    def compute_steps(compute_decay):
        rows = [row[:a] + row[a + 1 :] for a, row in enumerate(margins)]
        losses = [sum(get_exponent(w) for w in row if w < 0) for row in rows]
        factors = [[compute_factor(w, compute_decay) for w in row] for row in rows]
        v = [
            compute_decay(e - min(losses)) * prod(row)
            for e, row in zip(losses, factors, strict=True)
        ]
        return [factor for row in factors for factor in row], v, [x / sum(v) for x in v]

    def compute_errors(first, second):
        return [abs(x - y) for x, y in zip(first, second, strict=True)]

    factors, v, p = compute_steps(lambda x: exp(-x))
    rounded_factors, rounded_v, rounded_p = compute_steps(lambda x: floor(exp(-x) * 2**14) / 2**14)
    boundaries = [0, floor(256 * rounded_p[0]), floor(256 * sum(rounded_p[:2])), 256]
    assert (table.bits, table.cells) == (8, compute_errors(boundaries[1:], boundaries[:-1]))
    q, delta = table.get_probabilities(), sum(compute_errors(v, rounded_v))
    expected = {
        "2: 1/2 ≤ h": [(1 / 2, factor) for factor in factors],
        "2: h ≤ 1": [(factor, 1) for factor in factors],
        "2: V ≤ 1": [(weight, 1) for weight in v],
        "2: 2^-n ≤ S": [(1 / 4, sum(v))],
        "4: |h̃ − h| ≤ 2^-k": [
            (error, 2**-12) for error in compute_errors(factors, rounded_factors)
        ],
        "4: |Ṽ − V| ≤ m·2^-k": [(error, 3 * 2**-12) for error in compute_errors(v, rounded_v)],
        "4: Δ ≤ m²·2^-k": [(delta, 9 * 2**-12)],
        "4: m²·2^-k ≤ 2^-r·2^-n/4": [(9 * 2**-12, 2**-8)],
        "4: Δ/S ≤ 2^-r/4": [(delta / sum(v), 2**-6)],
        "4: TV(p, p̃) ≤ Δ/S": [(sum(compute_errors(p, rounded_p)) / 2, delta / sum(v))],
        "5: |q − p̃| ≤ 2/M": [(max(compute_errors(q, rounded_p)), 2 / 256)],
        "5: TV(q, p̃) ≤ m/M": [(sum(compute_errors(q, rounded_p)) / 2, 3 / 256)],
        "5: m/M ≤ 2^-r/4": [(3 / 256, 2**-6)],
        "5: TV(q, p) ≤ 2^-r/2": [(sum(compute_errors(q, p)) / 2, 2**-5)],
    }
    for name, sides in expected.items():
        assert log.sides[name] == list(map(approximate_value, sides)), name


def test_last_boundary_below_the_word_count_is_rejected(monkeypatch):
    monkeypatch.setattr(theorem, "accumulate", iter)
    with pytest.raises(AssertionError, match=r"^the boundaries do not increase from 0 to M$"):
        compute_theorem_table(
            parse_problem(build_problem({"AB": 1, "BA": 1}, precision=3)), InequalityLog()
        )
