"""Faults in state that is kept between requests."""

from collections.abc import Hashable
from fractions import Fraction
from itertools import chain

from flint import arb, fmpq
from msgspec.structs import replace

from dpcondorcet.toolkit import MECHANISMS, Factors

from ..records.problems import CondorcetProblem, parse_number
from ..strategies.condorcet.builders import decode_ranking
from .base import BaseSampler, OrderedTable, StagedSampler
from .registry import register_fault
from .stages import round_to_53_bits


class _CachingSampler(BaseSampler):
    omitted_field = ""
    cached_ops: tuple[str, ...] = ("law", "draw", "sample")

    def __init__(self) -> None:
        self.tables: dict[Hashable, OrderedTable] = {}

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        return replace(problem, **{self.omitted_field: None})

    def get_table(self, problem: CondorcetProblem, op: str) -> OrderedTable:
        if op not in self.cached_ops:
            return super().get_table(problem, op)
        if (key := self.get_key(problem)) not in self.tables:
            self.tables[key] = self.compute_table(problem)
        return self.tables[key]


@register_fault("cache-ignores-precision")
class CacheIgnoresPrecision(_CachingSampler):
    """Tables are cached under a key without r."""

    omitted_field = "precision"


@register_fault("cache-ignores-mechanism")
class CacheIgnoresMechanism(_CachingSampler):
    """Tables are cached under a key without the mechanism."""

    omitted_field = "mechanism"


@register_fault("cache-ignores-epsilon")
class CacheIgnoresEpsilon(_CachingSampler):
    """Tables are cached under a key without ε."""

    omitted_field = "epsilon"


@register_fault("cache-ignores-unranked")
class CacheIgnoresUnranked(_CachingSampler):
    """Tables are cached under a key without the rule for unranked candidates."""

    omitted_field = "unranked"


@register_fault("cache-ignores-max-weight")
class CacheIgnoresMaxWeight(_CachingSampler):
    """Tables are cached under a key without max_weight."""

    omitted_field = "max_weight"


@register_fault("cache-ignores-ordered")
class CacheIgnoresOrdered(_CachingSampler):
    """Tables are cached under a key that does not say whether seats are ordered."""

    omitted_field = "ordered"


@register_fault("sample-cache-ignores-beta")
class SampleCacheIgnoresBeta(_CachingSampler):
    """Only `sample` caches its tables, under a key without β."""

    omitted_field = "beta"
    cached_ops = ("sample",)


@register_fault("cache-ignores-order")
class CacheIgnoresOrder(_CachingSampler):
    """Tables are cached under the set of candidates."""

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        return replace(problem, candidates=tuple(sorted(problem.candidates)))


@register_fault("cache-keyed-by-float")
class CacheKeyedByFloat(_CachingSampler):
    """Tables are cached under β as a float."""

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        return replace(problem, beta=None), round_to_53_bits(parse_number(problem.beta))


@register_fault("cache-flattens-ties")
class CacheFlattensTies(_CachingSampler):
    """Tables are cached under rankings whose ties are flattened."""

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        flat = (
            replace(b, ranking=tuple(chain(*decode_ranking(b.ranking)))) for b in problem.ballots
        )
        return replace(problem, ballots=tuple(flat))


@register_fault("cache-joins-names")
class CacheJoinsNames(_CachingSampler):
    """Tables are cached under rankings whose names are joined with commas."""

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        joined = (replace(b, ranking=(",".join(map(str, b.ranking)),)) for b in problem.ballots)
        return replace(problem, ballots=tuple(joined))


@register_fault("cache-keyed-by-ballot-set")
class CacheKeyedByBallotSet(_CachingSampler):
    """Tables are cached under the set of ballots, which ignores repeated ones."""

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        return replace(problem, ballots=()), frozenset(problem.ballots)


@register_fault("cache-keyed-by-noise-per-vote")
class CacheKeyedByNoisePerVote(_CachingSampler):
    """Tables are cached under ε / max_weight, although K depends on ε itself."""

    def get_key(self, problem: CondorcetProblem) -> Hashable:
        if problem.epsilon is None or MECHANISMS[problem.mechanism].uses_signs_only:
            return problem
        bound = max(parse_number(problem.max_weight), Fraction(1))
        return replace(problem, epsilon=None, max_weight=None), parse_number(
            problem.epsilon
        ) / bound


@register_fault("factor-cache-ignores-precision")
class FactorCacheIgnoresPrecision(StagedSampler):
    """RR's contest factor is computed with 512 guard bits, and cached under a key without r."""

    def __init__(self) -> None:
        self.factors: dict[fmpq, arb] = {}

    def compute_working_bits(self) -> int:
        return super().compute_working_bits() + 512

    def compute_factor(self, factors: Factors, x: fmpq) -> arb:
        factor = super().compute_factor(factors, x)
        is_cached = MECHANISMS[self.problem.mechanism].uses_signs_only
        return self.factors.setdefault(x, factor) if is_cached else factor


@register_fault("cache-eviction-keeps-key")
class CacheEvictionKeepsKey(BaseSampler):
    """A ring of 100 tables overwrites the oldest, whose key still points to the slot."""

    def __init__(self) -> None:
        self.slots: dict[CondorcetProblem, int] = {}
        self.tables: dict[int, OrderedTable] = {}

    def get_table(self, problem: CondorcetProblem, op: str) -> OrderedTable:
        if problem not in self.slots:
            self.slots[problem] = len(self.slots) % 100
            self.tables[self.slots[problem]] = self.compute_table(problem)
        return self.tables[self.slots[problem]]


@register_fault("sticky-precision")
class StickyPrecision(StagedSampler):
    """The working precision is set on the first call and never again."""

    first_working_bits = 0

    def compute_working_bits(self) -> int:
        self.first_working_bits = self.first_working_bits or super().compute_working_bits() + 256
        return self.first_working_bits


@register_fault("stale-draw-table")
class StaleDrawTable(BaseSampler):
    """The draw uses the table of the last `law` request."""

    def get_table(self, problem: CondorcetProblem, op: str) -> OrderedTable:
        if op == "draw" and self._last is not None:
            return self._last[1]
        return super().get_table(problem, op)
