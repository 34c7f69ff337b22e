"""A correct computation of weights in small stages, so that a fault overrides one stage."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate, combinations, permutations
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_poly, ctx, fmpq, fmpz

import dpcondorcet as dpc
from dpcondorcet.toolkit import (
    MECHANISMS,
    DrawParameters,
    Factors,
    IntegerMatrix,
    PermuteAndFlip,
    resolve_parameters,
)

from ..records.problems import CondorcetProblem


class Weights(NamedTuple):
    parameters: DrawParameters
    values: list[fmpz]
    """Integers in proportion to the outcomes' probabilities."""
    word_order: Sequence[int]


class WeightStages:
    problem: CondorcetProblem
    parameters: DrawParameters
    """Those of the current request."""

    def read_problem(self, problem: CondorcetProblem) -> CondorcetProblem:
        return problem

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        return tally.scaled_margins

    def compute_signs(self, margins: IntegerMatrix) -> IntegerMatrix:
        return np.sign(margins).astype(int)

    def compute_losses(self, margins: IntegerMatrix) -> list[int]:
        losses: list[int] = MECHANISMS[self.problem.mechanism].compute_losses(margins).tolist()
        return losses

    def compute_outcome_score(self, sorted_rows: list[list[int]], outcome: Sequence[int]) -> int:
        """`sorted_rows[a][j]` is the order statistic s_(j+1)(a)."""
        if self.problem.ordered:
            return min(sorted_rows[a][rank] for rank, a in enumerate(outcome))
        column = [row[len(outcome) - 1] for row in sorted_rows]
        return min(score if a in outcome else -score for a, score in enumerate(column))

    def compute_rate(self, tally: dpc.Tally) -> fmpq:
        return self.parameters.compute_rate(tally)

    def compute_working_bits(self) -> int:
        bits = self.parameters.compute_bits(self.problem.outcome_count)
        return bits + 2 * self.problem.candidate_count + 64

    def compute_decay(self, x: fmpq) -> arb:
        """e^-x"""
        return (-arb(x)).exp() if x < 2 * ctx.prec else arb(0)

    def compute_factor(self, factors: Factors, x: fmpq) -> arb:
        return 1 / factors.compute_divisor(self.compute_decay(x))

    def rescale_exponents(self, exponents: list[fmpq]) -> list[arb]:
        """e^-x for each exponent, after the smallest is subtracted."""
        least, compute_decay = min(exponents), cache(self.compute_decay)
        return [compute_decay(exponent - least) for exponent in exponents]

    def compute_flip_probabilities(self, acceptances: list[arb]) -> list[arb]:
        return integrate_flips(acceptances)

    def convert_to_integers(self, weights: list[arb]) -> list[fmpz]:
        scale = arb(2) ** ctx.prec / sum(weights, arb(0)).mid()
        return [floor_midpoint(weight * scale) for weight in weights]

    def compute_weights(self, problem: CondorcetProblem) -> Weights:
        self.problem = self.read_problem(problem)
        tally = count_ballots(self.problem)
        self.parameters = resolve_parameters(
            tally.defaults, seats=self.problem.seats, ordered=self.problem.ordered
        )
        margins, rate = self.compute_margins(tally), self.compute_rate(tally)
        word_order: Sequence[int] = range(self.problem.outcome_count)
        with ctx.workprec(self.compute_working_bits()):
            if (self.problem.seats or 1) > 1:
                scores = self._compute_outcome_scores(margins, tally.scaled_total)
                weights = self.rescale_exponents([-rate * score for score in scores])
                word_order = sorted(word_order, key=lambda outcome: -scores[outcome])
            else:
                weights = self._compute_candidate_weights(margins, rate)
            return Weights(self.parameters, self.convert_to_integers(weights), word_order)

    def _compute_outcome_scores(self, margins: IntegerMatrix, total: int) -> list[int]:
        rows = enumerate(margins.tolist())
        sorted_rows = [sorted([*row[:a], total, *row[a + 1 :]]) for a, row in rows]
        enumerate_outcomes = permutations if self.problem.ordered else combinations
        outcomes = enumerate_outcomes(range(len(margins)), self.problem.seats or 1)
        return [self.compute_outcome_score(sorted_rows, outcome) for outcome in outcomes]

    def _compute_candidate_weights(self, margins: IntegerMatrix, rate: fmpq) -> list[arb]:
        mechanism = MECHANISMS[self.problem.mechanism]
        margins = self.compute_signs(margins) if mechanism.uses_signs_only else margins
        weights = self.rescale_exponents([rate * loss for loss in self.compute_losses(margins)])
        if isinstance(mechanism, PermuteAndFlip):
            return self.compute_flip_probabilities(weights)
        if (factors := mechanism.factors) is None:
            return weights
        get_factor = cache(lambda level: self.compute_factor(factors, rate * level))
        rows = zip(weights, factors.compute_levels(margins).tolist(), strict=True)
        return [math.prod(map(get_factor, row), start=weight) for weight, row in rows]


def integrate_flips(acceptances: list[arb]) -> list[arb]:
    """Permute-and-flip: q(a) times the integral over [0, 1] of Π (1 − q(b)·t) for b ≠ a."""
    terms = [arb_poly([1, -acceptance]) for acceptance in acceptances]
    prefixes = accumulate(terms[:-1], mul, initial=arb_poly([1]))
    suffixes = list(accumulate(terms[:0:-1], mul, initial=arb_poly([1])))[::-1]
    return [
        acceptance * (prefix * suffix).integral()(arb(1))
        for acceptance, prefix, suffix in zip(acceptances, prefixes, suffixes, strict=True)
    ]


@lru_cache(maxsize=1 << 15)
def count_ballots(problem: CondorcetProblem) -> dpc.Tally:
    """Cached, since every sampler is sent the same problems."""
    return dpc.tally(problem.to_json())


def floor_midpoint(interval: Any) -> fmpz:
    integer = interval.mid().floor().unique_fmpz()
    if integer is None:
        raise ZeroDivisionError("every weight is 0")
    return fmpz(max(integer, 0))


def round_to_53_bits(value: Fraction | fmpq) -> fmpq:
    """Rounded as a double would be, but without overflow."""
    with ctx.workprec(53):
        return (arb(fmpq(value.numerator, value.denominator)) * 1).mid().fmpq()
