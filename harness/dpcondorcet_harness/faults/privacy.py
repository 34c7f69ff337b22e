"""Faults in the calibration from ε and in the floor."""

from fractions import Fraction

from flint import fmpq, fmpz

import dpcondorcet as dpc
from dpcondorcet.toolkit import MECHANISMS, compute_theorem_bits

from ..records.problems import parse_number
from .base import BaseSampler, StagedSampler
from .registry import register_fault


@register_fault("missing-floor")
class MissingFloor(BaseSampler):
    """With ε, the table is the theorem's, in which a cell can reach 0."""

    def apply_floor(self, weights: list[fmpz]) -> list[fmpz]:
        return weights


@register_fault("coarse-floor")
class CoarseFloor(BaseSampler):
    """The floor is there, but K does not grow as ε shrinks."""

    def compute_bits(self, outcome_count: int) -> int:
        return compute_theorem_bits(self.problem.precision, outcome_count) + 4


@register_fault("floor-underflow")
class FloorUnderflow(BaseSampler):
    """The floor's γ = 2^-(r+1) is a float, which is 0 from r = 1,074."""

    def apply_floor(self, weights: list[fmpz]) -> list[fmpz]:
        return super().apply_floor(weights) if 0.5 ** (self.problem.precision + 1) else weights


@register_fault("point-mass-shortcut")
class PointMassShortcut(BaseSampler):
    """If only one weight is above 0 at the working precision, the floor is skipped."""

    def apply_floor(self, weights: list[fmpz]) -> list[fmpz]:
        return weights if sum(map(bool, weights)) == 1 else super().apply_floor(weights)


@register_fault("bits-leak")
class BitsLeak(BaseSampler):
    """With ε, K depends on the number of ballots."""

    def compute_bits(self, outcome_count: int) -> int:
        return super().compute_bits(outcome_count) + len(self.problem.ballots) % 2


class _ChangedSensitivity(StagedSampler):
    def get_sensitivity(self, correct: int) -> int:
        raise NotImplementedError

    def compute_rate(self, tally: dpc.Tally) -> fmpq:
        rate = super().compute_rate(tally)
        correct = MECHANISMS[self.problem.mechanism].get_sensitivity(self.problem.candidate_count)
        return rate * correct / self.get_sensitivity(correct) if self.problem.epsilon else rate


@register_fault("lap-calibration")
class LapCalibration(_ChangedSensitivity):
    """LAP is calibrated with ε = 2(m−1)λ."""

    def get_sensitivity(self, correct: int) -> int:
        return min(correct, 2 * (self.problem.candidate_count - 1))


@register_fault("two-candidate-calibration")
class TwoCandidateCalibration(_ChangedSensitivity):
    """At m = 2, the sensitivity follows the formula for larger m."""

    def get_sensitivity(self, correct: int) -> int:
        get_correct = MECHANISMS[self.problem.mechanism].get_sensitivity
        return 2 * get_correct(3) - get_correct(4) if self.problem.candidate_count == 2 else correct


@register_fault("small-max-weight")
class SmallMaxWeight(StagedSampler):
    """λ is divided by a max_weight below 1, although a counted ballot weighs 1."""

    def compute_rate(self, tally: dpc.Tally) -> fmpq:
        bound = min(parse_number(self.problem.max_weight), Fraction(1))
        if MECHANISMS[self.problem.mechanism].uses_signs_only:
            bound = Fraction(1)
        return super().compute_rate(tally) * bound.denominator / bound.numerator


@register_fault("rr-divided-by-max-weight")
class RrDividedByMaxWeight(StagedSampler):
    """RR's λ is divided by max_weight, although it sees only signs."""

    def compute_rate(self, tally: dpc.Tally) -> fmpq:
        bound = max(parse_number(self.problem.max_weight), Fraction(1))
        if not MECHANISMS[self.problem.mechanism].uses_signs_only:
            bound = Fraction(1)
        return super().compute_rate(tally) * bound.denominator / bound.numerator
