"""Unordered committees of k candidates.

A candidate's strength is its k-th smallest margin. A set's score is the least of its members'
strengths and its non-members' negated strengths. So a set scores at least t exactly when it
contains every candidate of strength above −t, and no candidate of strength below t.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from math import comb

import numpy as np

from .base import Outcome, OutcomeSpace


class SetSpace(OutcomeSpace):
    def __init__(self, strengths: list[int], seats: int) -> None:
        self._strengths, self._seats = strengths, seats
        self._sorted_strengths = ascending = sorted(strengths)
        best_score = min(ascending[-seats], -ascending[-seats - 1])
        thresholds = {sign * strength for strength in set(strengths) for sign in (1, -1)}
        scores: list[int] = []
        cumulative_sizes = [0]
        for threshold in sorted([t for t in thresholds if t <= best_score], reverse=True):
            size = comb(*self._count_free_choices(threshold))
            if size > cumulative_sizes[-1]:
                scores.append(threshold)
                cumulative_sizes.append(size)
        super().__init__(scores, cumulative_sizes[1:])

    def _count_free_choices(self, threshold: int) -> tuple[int, int]:
        """How many candidates are optional at a threshold, and how many seats are left for them."""
        ascending = self._sorted_strengths
        first_required = bisect_right(ascending, -threshold)
        optional_count = first_required - bisect_left(ascending, threshold)
        return optional_count, self._seats - (len(ascending) - first_required)

    def get_outcome(self, group: int, offset: int) -> Outcome:
        return self._traverse_group(group, lambda candidate, end: offset < end)[0]

    def locate_outcome(self, outcome: Sequence[int]) -> tuple[int, int]:
        members = set(outcome)
        score = min(s if a in members else -s for a, s in enumerate(self._strengths))
        group = self.scores.index(score)
        return group, self._traverse_group(group, lambda candidate, end: candidate in members)[1]

    def _traverse_group(
        self, group: int, is_member: Callable[[int, int], bool]
    ) -> tuple[Outcome, int]:
        """Decide the candidates in index order, and return the members and the set's offset.

        `is_member(candidate, end)` also gets the offset at which the sets with this candidate end.
        """
        # The group is the sets that reach its score, minus the sets that reach the next higher one.
        threshold, count = self.scores[group], self.cumulative_sizes[group]
        optional, open_seats = self._count_free_choices(threshold)
        higher_threshold = self.scores[max(group - 1, 0)]
        higher_count = count - self.sizes[group]
        higher_optional, higher_open_seats = self._count_free_choices(higher_threshold)

        members, offset = [], 0
        for candidate, strength in enumerate(self._strengths):
            if strength < threshold:
                continue
            if strength > -threshold:  # required at both thresholds
                members.append(candidate)
                continue
            with_candidate = count * open_seats // optional
            optional -= 1
            is_higher_optional = higher_count and higher_threshold <= strength <= -higher_threshold
            if is_higher_optional:
                higher_with_candidate = higher_count * higher_open_seats // higher_optional
                higher_optional -= 1
            else:
                higher_with_candidate = 0 if strength < higher_threshold else higher_count

            end = offset + with_candidate - higher_with_candidate
            if is_member(candidate, end):
                members.append(candidate)
                count, higher_count = with_candidate, higher_with_candidate
                open_seats -= 1
                higher_open_seats -= bool(is_higher_optional)
            else:
                offset = end
                count -= with_candidate
                higher_count -= higher_with_candidate
        return tuple(members), offset

    def compute_seat_probabilities(self, mixture_weights: Sequence[float]) -> list[float]:
        ascending = self._sorted_strengths
        by_rank = np.zeros(len(ascending))
        for threshold, weight in zip(self.scores, mixture_weights, strict=True):
            optional, open_seats = self._count_free_choices(threshold)
            start = bisect_left(ascending, threshold)
            by_rank[start : start + optional] += weight * open_seats / max(optional, 1)
            by_rank[start + optional :] += weight
        return [float(by_rank[bisect_left(ascending, strength)]) for strength in self._strengths]
