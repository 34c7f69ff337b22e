"""What a check may ask about a problem. Each target implements it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple, Protocol

from dpcondorcet_reference import Bounds

from ..records.hello import Hello
from ..records.problems import Number, Problem


class Renaming(NamedTuple):
    problem: Problem
    new_indices: Sequence[int]
    """For each outcome of the original problem, its index in `problem`."""


class Promotion(NamedTuple):
    problem: Problem
    outcome: int
    description: str


class Dominance(NamedTuple):
    """Two events, as lists of outcomes, of which the first must be at least as likely."""

    better: Sequence[int]
    worse: Sequence[int]
    description: str


class Path(NamedTuple):
    """Problems for the steps 0 to `length`, of which consecutive ones are neighbours."""

    length: int
    get_problem: Callable[[int], Problem]


class Oracle(Protocol):
    """The reference's view of one problem. An axiom that does not hold for it gives None."""

    def validate_problem(self) -> None:
        """Raises the reference's error if the problem is malformed."""

    def compute_distribution(self, bits: int | None = None) -> list[Bounds]:
        """Bounds on each outcome's probability, about 2^-bits apart; by default 2^-(r+24)."""

    def get_outcome_name(self, outcome: int) -> str: ...

    def get_word_order(self) -> Sequence[int]:
        """The outcomes in the order in which their cells cover the words."""

    def get_features(self) -> set[str]:
        """The features that a subject needs for this problem."""

    def list_numbers(self) -> Sequence[Number]: ...

    def describe_move(self, neighbour: Problem) -> str | None:
        """How one individual turns `neighbour` into this problem; None if one cannot."""

    def build_path(self) -> Path:
        """A path from a nearly empty input to this problem."""

    def rotate_candidates(self) -> Renaming: ...

    def split_ballots(self, fraction: Fraction) -> Problem | None: ...

    def promote_candidate(self, rng: Random) -> Promotion | None: ...

    def list_dominances(self) -> Sequence[Dominance]: ...

    def find_condorcet_winner(self) -> int | None: ...


class ProblemDomain(Protocol):
    """The part of a target that checks use."""

    def get_oracle(self, problem: Problem) -> Oracle: ...

    def is_accepted(self, problem: Problem, hello: Hello) -> bool:
        """Whether `problem` is within the subject's features, mechanisms and limits."""
