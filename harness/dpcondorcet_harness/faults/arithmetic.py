"""Faults in β, the exponentials and the weights."""

from fractions import Fraction

from flint import arb, fmpq, fmpz
from msgspec.structs import replace

import dpcondorcet as dpc
from dpcondorcet.toolkit import MECHANISMS, Factors, format_exact

from ..records.problems import CondorcetProblem, parse_number
from .base import StagedSampler
from .registry import register_fault
from .stages import floor_midpoint, round_to_53_bits


class _ChangedNoise(StagedSampler):
    def change_noise(self, value: Fraction) -> Fraction:
        raise NotImplementedError

    def read_problem(self, problem: CondorcetProblem) -> CondorcetProblem:
        field = "beta" if problem.epsilon is None else "epsilon"
        value = self.change_noise(parse_number(getattr(problem, field)))
        return replace(problem, **{field: format_exact(value)})


@register_fault("float-beta")
class FloatBeta(_ChangedNoise):
    """β is rounded to 53 bits."""

    def change_noise(self, value: Fraction) -> Fraction:
        rounded = round_to_53_bits(value)
        return Fraction(int(rounded.p), int(rounded.q))


@register_fault("beta-cap")
class BetaCap(_ChangedNoise):
    """β is capped at the largest float."""

    def change_noise(self, value: Fraction) -> Fraction:
        return min(value, Fraction(2**1024))


@register_fault("tiny-beta-flushed")
class TinyBetaFlushed(StagedSampler):
    """An exponent below 2^-200 is treated as 0."""

    def compute_decay(self, x: fmpq) -> arb:
        return arb(1) if x * 2**200 < 1 else super().compute_decay(x)


@register_fault("missing-half")
class MissingHalf(StagedSampler):
    """EXP uses βd in place of βd/2."""

    def compute_rate(self, tally: dpc.Tally) -> fmpq:
        mechanism = MECHANISMS[self.problem.mechanism]
        return super().compute_rate(tally) * (mechanism.beta_divisor if mechanism.factors else 1)


@register_fault("float-exp")
class FloatExp(StagedSampler):
    """Exponentials are rounded to 53 bits."""

    def compute_decay(self, x: fmpq) -> arb:
        return arb(round_to_53_bits(super().compute_decay(x).mid().fmpq()))


@register_fault("exp-underflow")
class ExpUnderflow(StagedSampler):
    """e^-x is 0 from x = 745, as in floats."""

    def compute_decay(self, x: fmpq) -> arb:
        return arb(0) if x > 745 else super().compute_decay(x)


@register_fault("early-cut-off")
class EarlyCutOff(StagedSampler):
    """e^-x is 0 from x = 0.6·r + 20, a little short of r·ln 2."""

    def compute_decay(self, x: fmpq) -> arb:
        return arb(0) if 5 * x > 3 * self.problem.precision + 100 else super().compute_decay(x)


@register_fault("exponent-boundary")
class ExponentBoundary(StagedSampler):
    """Argument reduction halves x while x > 1 and then assumes x < 1, so e^-1 is wrong."""

    def compute_decay(self, x: fmpq) -> arb:
        return super().compute_decay(x / 2 if x == 1 else x)


@register_fault("winner-absorbed")
class WinnerAbsorbed(StagedSampler):
    """The factor of a contest won is exactly 1 from x = 1,000."""

    def compute_factor(self, factors: Factors, x: fmpq) -> arb:
        return arb(1) if x > 1000 else super().compute_factor(factors, x)


@register_fault("no-rescale")
class NoRescale(StagedSampler):
    """The smallest exponent is not subtracted, so a cycle underflows."""

    def rescale_exponents(self, exponents: list[fmpq]) -> list[arb]:
        least = min(*exponents, fmpq(0))
        return [self.compute_decay(exponent - least) for exponent in exponents]


@register_fault("rescale-after-rounding")
class RescaleAfterRounding(StagedSampler):
    """Exponents are rounded before the smallest is subtracted."""

    def rescale_exponents(self, exponents: list[fmpq]) -> list[arb]:
        return super().rescale_exponents([arb(exponent).mid().fmpq() for exponent in exponents])


@register_fault("skips-by-exponent")
class SkipsByExponent(StagedSampler):
    """A candidate is dropped on its exponent alone, whatever the others' factors."""

    def rescale_exponents(self, exponents: list[fmpq]) -> list[arb]:
        threshold = arb(2) ** -(self.compute_bits(len(exponents)) + 8)
        weights = super().rescale_exponents(exponents)
        return [arb(0) if weight < threshold else weight for weight in weights]


@register_fault("few-taylor-terms")
class FewTaylorTerms(StagedSampler):
    """Below x = 1, e^-x is off by the 150th term of its series."""

    def compute_decay(self, x: fmpq) -> arb:
        return super().compute_decay(x) - (arb(x) ** 150 / arb.fac_ui(150) if x < 1 else 0)


@register_fault("precision-cap")
class PrecisionCap(StagedSampler):
    """The working precision is capped at 2,048 bits."""

    def compute_working_bits(self) -> int:
        return min(super().compute_working_bits(), 2048)


@register_fault("fixed-point-weights")
class FixedPointWeights(StagedSampler):
    """Weights are kept to K + 16 fractional bits, though they may all be near 2^-m."""

    def convert_to_integers(self, weights: list[arb]) -> list[fmpz]:
        scale = arb(2) ** (self.compute_bits(len(weights)) + 16)
        return [floor_midpoint(weight * scale) for weight in weights]
