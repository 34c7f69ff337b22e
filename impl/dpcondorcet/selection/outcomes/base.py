"""The interface of an outcome space."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import sub
from typing import TypeAlias

# Candidate indices: ascending for a set, best first for a sequence.
Outcome: TypeAlias = tuple[int, ...]


class OutcomeSpace(ABC):
    """All outcomes in groups of equal score, each group in lexicographic order."""

    def __init__(self, scores: list[int], cumulative_sizes: list[int]) -> None:
        self.scores = scores
        """The distinct scores, descending."""
        self.cumulative_sizes = cumulative_sizes
        """The number of outcomes with at least each score."""
        self.sizes: list[int] = list(map(sub, cumulative_sizes, [0, *cumulative_sizes]))

    @abstractmethod
    def get_outcome(self, group: int, offset: int) -> Outcome:
        """The outcome with the 0-based lexicographic index `offset` in its group."""

    @abstractmethod
    def locate_outcome(self, outcome: Sequence[int]) -> tuple[int, int]:
        """The inverse of `get_outcome`."""

    @abstractmethod
    def compute_seat_probabilities(self, mixture_weights: Sequence[float]) -> list[float]:
        """For display: each candidate's probability of a seat under a mixture of distributions.

        The i-th of them is uniform on the outcomes whose score is at least scores[i].
        """
