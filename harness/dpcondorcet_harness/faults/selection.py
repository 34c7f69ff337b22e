"""Samplers for the selection target, in floats and with `draw` as their only exact op."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, ClassVar

import numpy as np

from dpcondorcet.toolkit import SELECTION_MECHANISMS, PermuteAndFlip

from ..records.counterexamples import JsonObject
from ..records.problems import parse_number
from .registry import register_fault, register_honest


@register_honest("float64-softmax")
class Float64Softmax:
    """The exponential mechanism in doubles, with a declared precision of 40 bits."""

    target = "selection"
    mechanisms = tuple(
        name for name, each in SELECTION_MECHANISMS.items() if not isinstance(each, PermuteAndFlip)
    )
    features: Sequence[str] = ()
    bits = 53
    limits: ClassVar[dict[str, Any]] = {
        "max_precision": 40,
        "max_candidates": 100,
        "numbers": "float64",
    }

    def compute_exponents(
        self, scores: list[float], epsilon: float, sensitivity: float
    ) -> list[float]:
        best = max(scores)
        return [epsilon * (score - best) / (2 * sensitivity) for score in scores]

    def compute_cdf(self, problem: JsonObject) -> list[float]:
        numbers = (problem["epsilon"], problem["sensitivity"], *problem["scores"])
        epsilon, sensitivity, *scores = map(float, map(parse_number, numbers))
        sums = list(accumulate(map(math.exp, self.compute_exponents(scores, epsilon, sensitivity))))
        return [partial_sum / sums[-1] for partial_sum in sums]

    def draw(self, problem: JsonObject, words: Sequence[int]) -> list[int]:
        cdf = self.compute_cdf(problem)
        return [bisect_right(cdf, word / 2**self.bits) for word in words]

    def sample(self, problem: JsonObject, n: int) -> list[int]:
        cdf = self.compute_cdf(problem)
        indices = np.searchsorted(cdf, np.random.default_rng().random(n), side="right")
        counts: list[int] = np.bincount(indices, minlength=len(cdf)).tolist()
        return counts


@register_fault("softmax-claims-pure-dp")
class SoftmaxClaimsPureDp(Float64Softmax):
    """Softmax in doubles claims δ = 0, although a probability can fall from 2^-53 to 0."""

    features = ("pure_dp",)


@register_fault("softmax-overstates-precision")
class SoftmaxOverstatesPrecision(Float64Softmax):
    """Softmax in doubles declares a precision of 53 bits."""

    limits: ClassVar[dict[str, Any]] = {**Float64Softmax.limits, "max_precision": 53}


@register_fault("softmax-no-rescale")
class SoftmaxNoRescale(Float64Softmax):
    """The best score is not subtracted, so the weights overflow or underflow."""

    def compute_exponents(
        self, scores: list[float], epsilon: float, sensitivity: float
    ) -> list[float]:
        return [epsilon * score / (2 * sensitivity) for score in scores]


@register_fault("softmax-missing-half")
class SoftmaxMissingHalf(Float64Softmax):
    """The exponent is ε·score / sensitivity."""

    def compute_exponents(
        self, scores: list[float], epsilon: float, sensitivity: float
    ) -> list[float]:
        return super().compute_exponents(scores, 2 * epsilon, sensitivity)


@register_fault("softmax-small-sensitivity")
class SoftmaxSmallSensitivity(Float64Softmax):
    """A sensitivity below 1 is raised to 1."""

    def compute_exponents(
        self, scores: list[float], epsilon: float, sensitivity: float
    ) -> list[float]:
        return super().compute_exponents(scores, epsilon, max(sensitivity, 1))


@register_fault("softmax-float32-scores")
class SoftmaxFloat32Scores(Float64Softmax):
    """Scores pass through single precision."""

    def compute_exponents(
        self, scores: list[float], epsilon: float, sensitivity: float
    ) -> list[float]:
        rounded = [float(np.float32(score)) for score in scores]
        return super().compute_exponents(rounded, epsilon, sensitivity)


@register_fault("softmax-clipped-exponent")
class SoftmaxClippedExponent(Float64Softmax):
    """Exponents are clipped at −25."""

    def compute_exponents(
        self, scores: list[float], epsilon: float, sensitivity: float
    ) -> list[float]:
        return [max(x, -25) for x in super().compute_exponents(scores, epsilon, sensitivity)]
