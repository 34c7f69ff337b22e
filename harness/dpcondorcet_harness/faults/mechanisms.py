"""Faults in permute-and-flip and in the draw of several seats."""

from collections.abc import Sequence

from flint import arb, ctx, fmpq, fmpz

import dpcondorcet as dpc

from ..records.problems import CondorcetProblem
from .base import BaseSampler, OrderedTable, StagedSampler
from .registry import register_fault


@register_fault("flip-is-exponential")
class FlipIsExponential(StagedSampler):
    """Permute-and-flip normalizes the acceptance probabilities, as maximin does."""

    def compute_flip_probabilities(self, acceptances: list[arb]) -> list[arb]:
        return acceptances


@register_fault("flip-without-permutation")
class FlipWithoutPermutation(StagedSampler):
    """Permute-and-flip visits the candidates in their declared order."""

    def compute_flip_probabilities(self, acceptances: list[arb]) -> list[arb]:
        probabilities, remaining = [], arb(1)
        for acceptance in acceptances:
            probabilities.append(remaining * acceptance)
            remaining *= 1 - acceptance
        return probabilities


@register_fault("flip-merges-equal-scores")
class FlipMergesEqualScores(StagedSampler):
    """Permute-and-flip has one factor for each distinct score, without its multiplicity."""

    def compute_flip_probabilities(self, acceptances: list[arb]) -> list[arb]:
        distinct = {acceptance.mid().fmpq(): acceptance for acceptance in acceptances}
        merged = super().compute_flip_probabilities(list(distinct.values()))
        probabilities = dict(zip(distinct, merged, strict=True))
        return [probabilities[acceptance.mid().fmpq()] for acceptance in acceptances]


@register_fault("flip-cancellation")
class FlipCancellation(StagedSampler):
    """Permute-and-flip's polynomial gets 32 guard bits, though it cancels about m."""

    def compute_flip_probabilities(self, acceptances: list[arb]) -> list[arb]:
        with ctx.workprec(self.compute_bits(len(acceptances)) + 32):
            return super().compute_flip_probabilities(acceptances)


@register_fault("seats-ignore-non-members")
class SeatsIgnoreNonMembers(StagedSampler):
    """A set's score is the least over its members only."""

    def compute_outcome_score(self, sorted_rows: list[list[int]], outcome: Sequence[int]) -> int:
        if self.problem.ordered:
            return super().compute_outcome_score(sorted_rows, outcome)
        return min(sorted_rows[a][len(outcome) - 1] for a in outcome)


@register_fault("seats-wrong-order-statistic")
class SeatsWrongOrderStatistic(StagedSampler):
    """Every seat of a sequence is scored by the maximin score."""

    def compute_outcome_score(self, sorted_rows: list[list[int]], outcome: Sequence[int]) -> int:
        if self.problem.ordered:
            return min(sorted_rows[a][0] for a in outcome)
        return super().compute_outcome_score(sorted_rows, outcome)


@register_fault("seats-split-epsilon")
class SeatsSplitEpsilon(StagedSampler):
    """ε is divided among the seats, although they are drawn jointly."""

    def compute_rate(self, tally: dpc.Tally) -> fmpq:
        divisor = self.problem.seats if self.problem.epsilon else None
        return super().compute_rate(tally) / (divisor or 1)


@register_fault("seats-bits-from-candidates")
class SeatsBitsFromCandidates(BaseSampler):
    """K follows from the number of candidates, not from the number of outcomes."""

    def compute_bits(self, outcome_count: int) -> int:
        return super().compute_bits(self.problem.candidate_count)


@register_fault("seats-missing-floor")
class SeatsMissingFloor(BaseSampler):
    """With several seats, the floor is not applied."""

    def apply_floor(self, weights: list[fmpz]) -> list[fmpz]:
        return weights if (self.problem.seats or 1) > 1 else super().apply_floor(weights)


@register_fault("seats-reversed-in-group")
class SeatsReversedInGroup(BaseSampler):
    """The draw decodes outcomes of equal score in reverse order."""

    def compute_table(self, problem: CondorcetProblem) -> OrderedTable:
        table = super().compute_table(problem)
        if (problem.seats or 1) == 1:
            return table
        weights = self.compute_weights(problem).values
        order = sorted(table.word_order, key=lambda outcome: (-weights[outcome], -outcome))
        return table._replace(word_order=order)
