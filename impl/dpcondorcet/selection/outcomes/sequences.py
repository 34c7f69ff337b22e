"""Ordered lists of k candidates.

A candidate's strength for seat i is its i-th smallest margin, and a sequence's score is the least
strength of a candidate for its seat. Whoever is eligible for a seat at a threshold is eligible for
all later seats, so the number of choices for a seat does not depend on the earlier choices.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import prod
from operator import mul, neg

import numpy as np

from ...mechanisms.base import IntegerArray
from .base import Outcome, OutcomeSpace


class SequenceSpace(OutcomeSpace):
    def __init__(self, strengths: IntegerArray) -> None:
        """`strengths` has a row for each seat and a column for each candidate."""
        self._strengths = strengths
        best_score = int(np.sort(strengths, axis=1)[:, ::-1].diagonal().min())
        choice_counts = self._count_choices(best_score)
        size = prod(choice_counts)
        size_by_score = {best_score: size}

        # Lowering the threshold to each remaining strength adds one choice for one seat.
        seats, candidates = (strengths < best_score).nonzero()
        values = strengths[seats, candidates]
        order = values.argsort()[::-1]
        for seat, score in zip(seats[order].tolist(), values[order].tolist(), strict=True):
            size += size // choice_counts[seat]
            choice_counts[seat] += 1
            size_by_score[score] = size
        super().__init__(list(size_by_score), list(size_by_score.values()))

    def _count_choices(self, threshold: int) -> list[int]:
        eligible_counts = (self._strengths >= threshold).sum(axis=1).tolist()
        return [count - seat for seat, count in enumerate(eligible_counts)]

    def _count_completions(self, threshold: int) -> list[int]:
        """For each seat, the number of ways to fill the seats after it."""
        return list(accumulate(self._count_choices(threshold)[:0:-1], mul, initial=1))[::-1]

    def get_outcome(self, group: int, offset: int) -> Outcome:
        return self._traverse_group(group, lambda seat, candidate, end: offset < end)[0]

    def locate_outcome(self, outcome: Sequence[int]) -> tuple[int, int]:
        score = int(self._strengths[range(len(outcome)), list(outcome)].min())
        group = bisect_left(self.scores, -score, key=neg)
        offset = self._traverse_group(
            group, lambda seat, candidate, end: candidate == outcome[seat]
        )[1]
        return group, offset

    def _traverse_group(
        self, group: int, is_chosen: Callable[[int, int, int], bool]
    ) -> tuple[Outcome, int]:
        """Fill the seats in order, and return the sequence and its offset.

        `is_chosen(seat, candidate, end)` also gets the offset at which the sequences that continue
        with this candidate end.
        """
        # The group is the sequences that reach its score, minus those that reach the next higher.
        threshold, higher_threshold = self.scores[group], self.scores[max(group - 1, 0)]
        completions = self._count_completions(threshold)
        higher_completions = self._count_completions(higher_threshold)
        prefix_is_higher = group > 0

        chosen: dict[int, None] = {}
        offset = 0
        for seat, row in enumerate(self._strengths):
            strengths = row.tolist()
            block_sizes = completions[seat], completions[seat] - higher_completions[seat]
            for candidate, strength in enumerate(strengths):
                if strength < threshold or candidate in chosen:
                    continue
                is_higher = prefix_is_higher and strength >= higher_threshold
                end = offset + block_sizes[is_higher]
                if is_chosen(seat, candidate, end):
                    chosen[candidate] = None
                    prefix_is_higher = is_higher
                    break
                offset = end
        return tuple(chosen), offset

    def compute_seat_probabilities(self, mixture_weights: Sequence[float]) -> list[float]:
        # A candidate who is first eligible for seat i is passed over with probability
        # Π over j ≥ i of (1 − 1/choices(j)). Its complement telescopes into one term for each seat.
        thresholds = np.array(self.scores[::-1], dtype=self._strengths.dtype)
        remaining_weights = np.array(mixture_weights[::-1])
        probabilities = np.zeros(self._strengths.shape[1])
        for seat in reversed(range(len(self._strengths))):
            row = self._strengths[seat]
            choice_counts = len(row) - np.sort(row).searchsorted(thresholds) - seat
            terms = remaining_weights / choice_counts
            remaining_weights -= terms
            probabilities += np.append(0, terms.cumsum())[thresholds.searchsorted(row, "right")]
        result: list[float] = probabilities.tolist()
        return result
