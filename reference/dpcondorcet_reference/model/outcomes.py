"""The outcomes for k seats, in groups of equal score.

s_j(a) is the j-th smallest of a's margins. An outcome is a tuple of candidate indices, ascending
for a set. Outcomes are counted, never enumerated: a group's size is the number of outcomes with
at least its score, less the number with a higher score.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import comb
from operator import mul

from .election import Margins, get_opponent_margins

Outcome = tuple[int, ...]


class OutcomeSpace(ABC):
    scores: list[int]
    """Each score that some outcome has, descending, in the units of the scaled margins."""
    sizes: list[int]
    """The number of outcomes with each score."""

    @abstractmethod
    def compute_score(self, outcome: Sequence[int]) -> int: ...

    @abstractmethod
    def _find_outcome(self, score: int, offset: int) -> Outcome: ...

    def get_outcome(self, group: int, offset: int) -> Outcome:
        """The group's outcome at `offset` in lexicographic order, counted from 0."""
        if not 0 <= offset < self.sizes[group]:
            raise IndexError(f"offset must be below the size of group {group}")
        return self._find_outcome(self.scores[group], offset)

    def _set_groups(self, cumulative_counts: Iterable[tuple[int, int]]) -> None:
        """Takes (t, the number of outcomes with score ≥ t) for every possible t, descending."""
        self.scores, self.sizes, previous = [], [], 0
        for score, count in cumulative_counts:
            if count > previous:
                self.scores.append(score)
                self.sizes.append(count - previous)
            previous = count


class SetSpace(OutcomeSpace):
    """A set's score is the least of s_k(a) over members and of −s_k(b) over non-members.

    It is at least t when every member has s_k ≥ t, and every candidate with s_k > −t is a member.
    """

    def __init__(self, margins: Margins, seats: int) -> None:
        self._seats = seats
        self._values = [
            sorted(get_opponent_margins(margins, a))[seats - 1] for a in range(len(margins))
        ]
        ascending = sorted(self._values)
        thresholds = sorted({*ascending, *(-value for value in ascending)}, reverse=True)
        self._set_groups((t, _count_subsets(ascending, seats, t)) for t in thresholds)

    def compute_score(self, outcome: Sequence[int]) -> int:
        members = set(outcome)
        return min(value if a in members else -value for a, value in enumerate(self._values))

    def _find_outcome(self, score: int, offset: int) -> Outcome:
        members: list[int] = []
        undecided = sorted(self._values)
        prefix_score = score + 1  # the least term of the candidates decided so far, capped
        for a, value in enumerate(self._values):
            undecided.pop(bisect_left(undecided, value))
            at_least, above = (
                _count_subsets(undecided, self._seats - len(members) - 1, t)
                if min(prefix_score, value) >= t
                else 0
                for t in (score, score + 1)
            )
            # The sets that continue with a come before those that omit a.
            if offset < at_least - above:
                members.append(a)
                prefix_score = min(prefix_score, value)
            else:
                offset -= at_least - above
                prefix_score = min(prefix_score, -value)
        return tuple(members)


def _count_subsets(ascending: Sequence[int], size: int, threshold: int) -> int:
    """The subsets of this size with each member ≥ threshold and each non-member ≤ −threshold."""
    allowed = len(ascending) - bisect_left(ascending, threshold)
    required = len(ascending) - bisect_left(ascending, 1 - threshold)
    # Both are suffixes of one list, so the smaller is a subset of the larger.
    return comb(allowed - required, size - required) if required <= min(allowed, size) else 0


class SequenceSpace(OutcomeSpace):
    """A sequence's score is the least of s_i(a_i) over its positions i.

    It is at least t when each a_i is in A_i = {a: s_i(a) ≥ t}. These sets are nested, so position
    i has |A_i| − (i − 1) choices, whichever valid candidates precede it.
    """

    def __init__(self, margins: Margins, seats: int) -> None:
        # s_m is +∞. No margin exceeds this value, so it never decides a score either.
        infinity = max(map(max, margins))
        rows = [
            [*sorted(get_opponent_margins(margins, a)), infinity][:seats]
            for a in range(len(margins))
        ]
        self._columns: list[Sequence[int]] = list(zip(*rows, strict=True))
        self._set_groups(self._iter_cumulative_counts())

    def compute_score(self, outcome: Sequence[int]) -> int:
        return min(column[a] for column, a in zip(self._columns, outcome, strict=True))

    def _iter_cumulative_counts(self) -> Iterator[tuple[int, int]]:
        """Lower t through the values s_i(a). Each adds one choice to one position."""
        positions = defaultdict(list)
        for i, column in enumerate(self._columns):
            for value in column:
                positions[value].append(i)
        choices = [-i for i in range(len(self._columns))]
        product, blocked_count = 1, len(choices)  # of the positions with and without a choice
        for threshold in sorted(positions, reverse=True):
            for i in positions[threshold]:
                choices[i] += 1
                if choices[i] == 1:
                    blocked_count -= 1
                elif choices[i] > 1:
                    product = product // (choices[i] - 1) * choices[i]
            yield threshold, 0 if blocked_count else product

    def _count_completions(self, threshold: int) -> list[int]:
        """Entry j counts the ways to complete a valid prefix of length j with score ≥ threshold."""
        choices = [
            max(sum(value >= threshold for value in column) - i, 0)
            for i, column in enumerate(self._columns)
        ]
        return list(accumulate(reversed(choices), mul, initial=1))[::-1]

    def _find_outcome(self, score: int, offset: int) -> Outcome:
        completions = {t: self._count_completions(t) for t in (score, score + 1)}
        outcome: list[int] = []
        unused = list(range(len(self._columns[0])))
        prefix_score = score + 1  # the least term of the positions filled so far, capped
        for i, column in enumerate(self._columns):
            for a in unused:
                at_least, above = (
                    counts[i + 1] if min(prefix_score, column[a]) >= t else 0
                    for t, counts in completions.items()
                )
                if offset < at_least - above:
                    break
                offset -= at_least - above
            outcome.append(a)
            unused.remove(a)
            prefix_score = min(prefix_score, column[a])
        return tuple(outcome)
