"""Problems as subjects receive them. Numbers stay in their JSON form."""

import hashlib
import json
import math
from fractions import Fraction
from typing import Any, TypeAlias

import msgspec

import dpcondorcet_reference as reference

Number: TypeAlias = str | int | float
Ranking: TypeAlias = tuple[str | tuple[str, ...], ...]
"""Best first. A nested tuple is a tie."""


class Ballot(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    ranking: Ranking
    weight: Number | None = None
    count: Number | None = None


class _BaseProblem(msgspec.Struct, frozen=True, omit_defaults=True, cache_hash=True):
    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return document

    def compute_digest(self) -> str:
        """The key of an anchor in run.json. It depends on the order of the fields."""
        return hashlib.sha256(json.dumps(msgspec.to_builtins(self)).encode()).hexdigest()[:12]


class CondorcetProblem(_BaseProblem, frozen=True, kw_only=True):
    candidates: tuple[str, ...]
    ballots: tuple[Ballot, ...]
    mechanism: str
    beta: Number | None = None
    epsilon: Number | None = None
    precision: int
    unranked: str | None = None
    max_weight: Number | None = None
    seats: int | None = None
    ordered: bool = False

    @property
    def candidate_count(self) -> int:
        return len(self.candidates)

    @property
    def outcome_count(self) -> int:
        count_outcomes = math.perm if self.ordered else math.comb
        return count_outcomes(len(self.candidates), self.seats or 1)


class SelectionProblem(_BaseProblem, frozen=True, kw_only=True):
    scores: tuple[Number, ...]
    epsilon: Number
    sensitivity: Number
    mechanism: str
    precision: int

    @property
    def candidate_count(self) -> int:
        return len(self.scores)

    @property
    def outcome_count(self) -> int:
        return len(self.scores)


Problem: TypeAlias = CondorcetProblem | SelectionProblem


def parse_problem(document: object) -> Problem:
    """Raises msgspec.ValidationError if `document` has the shape of neither problem type."""
    if isinstance(document, dict) and "scores" in document:
        return msgspec.convert(document, SelectionProblem)
    return msgspec.convert(document, CondorcetProblem)


def parse_number(value: Number | None) -> Fraction:
    """An omitted weight, count or max_weight is 1."""
    return (
        Fraction(1) if value is None else reference.parse_number(value, "a number of the problem")
    )


def compute_log2(value: Fraction | int) -> float:
    """For display and for classifying inputs; it decides no verdict."""
    return math.log2(value.numerator) - math.log2(value.denominator) if value else -math.inf
