"""The form of the paper's mechanisms: p(a) is proportional to W(a) = Π g(d(a, b)) over b ≠ a.

As in the theorem's step 2, g = e^-(unit · loss) · h with h in [1/2, 1], and h is a function of
u = e^-(unit · level). The loss and the level are integers that depend on the margin alone.
"""

from abc import abstractmethod
from collections import Counter
from fractions import Fraction
from functools import cache

from ..election import Margins, get_opponent_margins
from ..intervals import Interval, IntervalArithmetic
from ..scores import enclose_relative_weights, normalize_weights
from .base import Mechanism, ProgressCallback


class PairwiseMechanism(Mechanism):
    in_paper = True
    has_factors = True

    @abstractmethod
    def get_loss(self, margin: int) -> int: ...

    @abstractmethod
    def get_level(self, margin: int) -> int: ...

    @abstractmethod
    def compute_factor(self, u: Interval) -> Interval:
        """h"""

    def compute_loss_exponents(self, margins: Margins) -> list[int]:
        get_loss = cache(self.get_loss)
        return [sum(map(get_loss, get_opponent_margins(margins, a))) for a in range(len(margins))]

    def enclose_distribution(
        self,
        margins: Margins,
        unit: Fraction,
        arithmetic: IntervalArithmetic,
        on_progress: ProgressCallback,
    ) -> list[Interval]:
        m, bits = len(margins), arithmetic.precision
        # Factors are doubled, which cancels in p. A product then lies in [1, 2^(m−1)], so it keeps
        # its relative precision in fixed point, and the decay beside it needs m more bits.
        decays = enclose_relative_weights(self.compute_loss_exponents(margins), unit, arithmetic, m)
        get_level = cache(self.get_level)
        # Where the decay is negligible, that range serves as the product.
        level_counts = {
            a: Counter(map(get_level, get_opponent_margins(margins, a)))
            for a, decay in enumerate(decays)
            if 0 not in decay
        }
        level_decays = arithmetic.enclose_decays(unit, set().union(*level_counts.values()))
        factors = {level: 2 * self.compute_factor(u) for level, u in level_decays.items()}

        @cache
        def enclose_power(level: int, count: int) -> tuple[int, int]:
            return arithmetic.to_fixed(factors[level] ** count, bits)

        weights = []
        for a, decay in enumerate(decays):
            low = high = 1 << bits
            if a in level_counts:
                for level, count in level_counts[a].items():
                    power_low, power_high = enclose_power(level, count)
                    low, high = low * power_low >> bits, -(-high * power_high >> bits)
            else:
                high <<= m - 1
            weights.append(decay * arithmetic.from_fixed(low, high, bits))
            on_progress(a + 1)
        return normalize_weights(weights)
