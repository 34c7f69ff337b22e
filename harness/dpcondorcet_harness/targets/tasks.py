"""A task: a source of examples, and the checks to apply to each."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple, Protocol, TypeAlias

from ..checks import AXIOMS, CHECKS, CheckContext, counts, distance, draw, privacy
from ..records.findings import AnchorRecord, Findings
from ..records.hello import Limits
from ..records.problems import Problem
from ..strategies.examples import Example, Family
from ..strategies.parameters import ParameterRange
from ..strategies.search import Search, generate_examples, maximize_score

DEFAULT_DRAWS = 200_000
SMALL_DRAWS = 4_000

ACCURACY = (distance.CHECK.id, draw.CHECK.id, counts.CHECK.id)
PRIVACY = (privacy.CHECK.id,)
AXIOM_IDS = tuple(check.id for check in AXIOMS)

Generated: TypeAlias = tuple[Example, Search | None]
"""An example, and the search that can shrink it."""
PairFinder: TypeAlias = Callable[[CheckContext, Problem], tuple[Problem, Problem]]


class Source(Protocol):
    @property
    def minimum_count(self) -> int:
        """How many examples cover every size and variant."""

    def describe(self) -> str:
        """The family's name, then what tells this source from others of the family."""

    def generate_cases(self, count: int, seeds: Random) -> Sequence[Generated]: ...

    def restrict_to_limits(self, limits: Limits) -> "Source | None":
        """The source for a subject with these limits; None if no example would fit."""


@dataclass(frozen=True)
class Task:
    source: Source
    checks: tuple[str, ...]
    count: int
    features: tuple[str, ...] = ()
    draws: int = SMALL_DRAWS
    sample_stride: int = 1
    """Statistical checks run on the examples whose index is a multiple of this."""
    find_pair: PairFinder | None = None
    """Turns an example into a neighbouring pair, by querying the subject."""
    add_findings: Callable[[Any, Findings], None] | None = None
    """Runs after each case, with its problem and its findings."""
    is_essential: bool = False
    """Whether a run shortened by `--cases` gives it a case before any other task."""
    index: int = 0
    """Its position in the plan. With the run's seed, it determines the examples."""

    def describe(self) -> str:
        """Unlike `index`, this stays the same when other tasks are added to the plan."""
        return " ".join((self.source.describe(), *self.checks[:1], f"n={self.draws}"))

    def select_checks(self, example_index: int) -> tuple[str, ...]:
        if example_index % self.sample_stride == 0:
            return self.checks
        return tuple(check_id for check_id in self.checks if not CHECKS[check_id].is_statistical)

    def count_statistical_cases(self) -> int:
        check_count = sum(CHECKS[check_id].is_statistical for check_id in self.checks)
        return check_count * len(range(0, self.count, self.sample_stride))


@dataclass(frozen=True)
class StratifiedSource:
    """Hypothesis generates equally many examples of a family in each stratum."""

    family: Family
    strata: tuple[ParameterRange, ...]

    @property
    def minimum_count(self) -> int:
        return len({replace(bounds, position=(0, 1)) for bounds in self.strata})

    def describe(self) -> str:
        return _describe_range(self.family, self.strata[0])

    def generate_cases(self, count: int, seeds: Random) -> Sequence[Generated]:
        # With fewer examples than strata, the seed decides which strata are left out.
        offset = seeds.randrange(len(self.strata)) if count < len(self.strata) else 0
        counts = Counter((step * len(self.strata) + offset) // count for step in range(count))
        return [
            generated
            for index, example_count in counts.items()
            for generated in generate_examples(
                self.family, self.strata[index], example_count, seeds
            )
        ]

    def restrict_to_limits(self, limits: Limits) -> "StratifiedSource | None":
        if self.family.minimum_m > (limits.max_candidates or self.family.minimum_m):
            return None
        clipped = (_clip_range(bounds, limits) for bounds in self.strata)
        return replace(self, strata=tuple(dict.fromkeys(clipped)))


@dataclass(frozen=True)
class TargetedSource:
    """The highest-scoring examples of a Hypothesis search that maximizes a score."""

    family: Family
    bounds: ParameterRange
    compute_score: Callable[[Example], float]
    search_size: int
    minimum_count: int = 1

    def describe(self) -> str:
        return _describe_range(self.family, self.bounds)

    def generate_cases(self, count: int, seeds: Random) -> Sequence[Generated]:
        search = Search(self.family, self.bounds, seeds.getrandbits(64))
        search_size = min(self.search_size, 16 * count)
        best = maximize_score(search, self.compute_score, search_size)[:count]
        return [(example, None) for example in best]

    def restrict_to_limits(self, limits: Limits) -> "TargetedSource":
        return replace(self, bounds=_clip_range(self.bounds, limits))


@dataclass(frozen=True)
class AnchorSource:
    """Problems that every seed shares, so that two runs compare exactly."""

    list_anchors: Callable[[str], Sequence[Problem]]
    mechanism: str
    minimum_count: int = 1

    def describe(self) -> str:
        return f"anchors {self.mechanism}"

    def generate_cases(self, count: int, seeds: Random) -> Sequence[Generated]:
        anchors = islice(cycle(self.list_anchors(self.mechanism)), count)
        return [(Example(anchor), None) for anchor in anchors]

    def restrict_to_limits(self, limits: Limits) -> "AnchorSource":
        """An anchor is never altered; one outside the limits is skipped."""
        return self


def record_anchor(problem: Problem, findings: Findings) -> None:
    for record in findings.precision.values():
        anchor = AnchorRecord(ratio=record.ratio, mechanism=problem.mechanism)
        findings.anchors[problem.compute_digest()] = anchor


def _describe_range(family: Family, bounds: ParameterRange) -> str:
    sizes = f"m={bounds.m[0]} r={bounds.r[0]} ballots={bounds.ballot_count}"
    return " ".join((family.name, bounds.mechanism, sizes, *bounds.features))


def _clip_range(bounds: ParameterRange, limits: Limits) -> ParameterRange:
    def clip_range(ends: tuple[int, int], limit: int | None) -> tuple[int, int]:
        return (min(ends[0], limit), min(ends[1], limit)) if limit else ends

    return replace(
        bounds,
        m=clip_range(bounds.m, limits.max_candidates),
        r=clip_range(bounds.r, limits.max_precision),
        is_float64=limits.numbers is not None,
    )


class Size(NamedTuple):
    m: tuple[int, int]
    r: tuple[int, int]


@dataclass(frozen=True)
class TaskFactory:
    """Builds the tasks of one mechanism."""

    mechanism: str
    checks: tuple[str, ...] = ACCURACY
    features: tuple[str, ...] = ()

    def with_checks(self, *checks: str) -> "TaskFactory":
        return replace(self, checks=checks)

    def with_features(self, *features: str) -> "TaskFactory":
        return replace(self, features=features)

    def build_anchors(self, list_anchors: Callable[[str], Sequence[Problem]]) -> Task:
        source, count = (
            AnchorSource(list_anchors, self.mechanism),
            len(list_anchors(self.mechanism)),
        )
        return Task(source, self.checks, count, sample_stride=count, add_findings=record_anchor)

    def build_sweep(
        self, family: Family, size: Size, count: int, variant: Any = None, **options: Any
    ) -> Task:
        """`count` examples, with their position stratified so that no part is left to chance."""
        strata_count = min(count, 24)
        fields = [
            {"position": (step / strata_count, (step + 1) / strata_count), "variant": variant}
            for step in range(strata_count)
        ]
        stride = 6 if len(self.checks) > 1 else 1
        task = self.build_grid(family, size, fields, **{"sample_stride": stride, **options})
        return replace(task, count=count)

    def build_batch(self, family: Family, size: Size, count: int, **options: Any) -> Task:
        """`count` examples from one stratum."""
        stride = 6 if len(self.checks) > 1 else 1
        task = self.build_grid(family, size, [{}], **{"sample_stride": stride, **options})
        return replace(task, count=count)

    def build_grid(
        self, family: Family, size: Size, fields: Iterable[dict[str, Any]], **options: Any
    ) -> Task:
        """One example for each entry of `fields`, which overrides fields of the ParameterRange."""
        base = ParameterRange(self.mechanism, size.m, size.r, features=self.features)
        strata = tuple(replace(base, **overrides) for overrides in fields)
        source = StratifiedSource(family, strata)
        return Task(source, self.checks, len(strata), self.features, **options)


def fix_values(field: str, values: Iterable[int]) -> list[dict[str, Any]]:
    """For `build_grid`: one stratum for each value of `m` or of `r`."""
    return [{field: (value, value)} for value in values]


def list_variants(variants: Iterable[Any]) -> list[dict[str, Any]]:
    return [{"variant": variant} for variant in variants]
