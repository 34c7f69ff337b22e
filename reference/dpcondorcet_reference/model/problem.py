"""A problem: an election and the parameters of a draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, permutations
from math import comb, perm

from .election import Election
from .mechanisms import Mechanism, get_mechanism
from .outcomes import Outcome, OutcomeSpace, SequenceSpace, SetSpace


@dataclass(frozen=True)
class Problem:
    election: Election
    mechanism: str
    precision: int
    beta: Fraction
    """As given, or as calibrated from epsilon."""
    epsilon: Fraction | None
    seats: int | None = None
    ordered: bool = False

    @property
    def exponent_unit(self) -> Fraction:
        mechanism = get_mechanism(self.mechanism)
        return mechanism.get_exponent_unit(self.beta, self.election.scaled_total)

    @property
    def has_groups(self) -> bool:
        """Whether a table has one entry per distinct score, and not one per candidate."""
        return (self.seats or 1) > 1

    @property
    def outcome_count(self) -> int:
        return (perm if self.ordered else comb)(len(self.election.candidates), self.seats or 1)

    @cached_property
    def outcome_space(self) -> OutcomeSpace:
        space = SequenceSpace if self.ordered else SetSpace
        return space(self.election.scaled_margins, self.seats or 1)

    def iter_outcomes(self) -> Iterator[Outcome]:
        """Every outcome, in lexicographic order."""
        indices = range(len(self.election.candidates))
        return (permutations if self.ordered else combinations)(indices, self.seats or 1)


def calibrate_beta(
    mechanism: Mechanism, election: Election, epsilon: Fraction, max_weight: Fraction
) -> Fraction:
    """The β at which one ballot of weight up to `max_weight` changes no ln p by more than ε."""
    noise_per_vote = epsilon / mechanism.get_sensitivity(len(election.candidates))
    if mechanism.signs_only:
        return noise_per_vote
    return noise_per_vote / max(max_weight, Fraction(1)) * election.total
