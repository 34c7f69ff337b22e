"""What a run has observed. The findings of tasks, workers and shards merge in the same way."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar

from msgspec import Meta, Struct, field

from .counterexamples import CheckId, Counterexample, ProblemJson

Count: TypeAlias = Annotated[int, Meta(ge=0)]
NonNegative: TypeAlias = Annotated[float, Meta(ge=0)]
# The schema generator expands this title into the names in the mechanism registries.
MechanismName: TypeAlias = Annotated[str, Meta(title="mechanism name")]

if TYPE_CHECKING:
    CheckCounts: TypeAlias = Counter[str]
    RegionCounts: TypeAlias = Counter[str]
else:  # msgspec decodes plain dictionaries, which Findings converts
    CheckCounts = dict[CheckId, Count]
    RegionCounts = dict[str, Count]


class RatioRecord(Struct, kw_only=True):
    """A measurement of which only the largest `ratio` is kept."""

    ratio: NonNegative


class PrecisionRecord(RatioRecord):
    """The largest TV / 2^-r in one band of m and r, with its input."""

    mechanism: MechanismName
    m: Count
    r: Annotated[int, Meta(ge=1, le=100_000)]
    problem: ProblemJson


class AnchorRecord(RatioRecord):
    """TV / 2^-r on a problem that is the same for every seed."""

    mechanism: MechanismName


class PrivacyRecord(RatioRecord):
    """The largest privacy loss / epsilon in one band of epsilon."""

    mechanism: MechanismName
    m: Count
    epsilon: NonNegative


class ProofRecord(RatioRecord):
    """The largest left side / right side of one inequality in the theorem's proof."""


class AssumptionRecord(RatioRecord):
    """An assumption of the verdict. `ratio` is the probability mass that its probe could miss."""

    statement: str


class SampleRecord(Struct):
    """One statistical test, and the error in one probability that it detects with power 0.99."""

    n: Count
    p_value: float | None
    detectable: NonNegative


class Findings(Struct, kw_only=True):
    cases: Count = 0
    checks: CheckCounts = field(default_factory=Counter)
    """How often each check was applied."""
    coverage: RegionCounts = field(default_factory=Counter)
    """The number of cases in each input region, keyed by 'mechanism: region'."""
    precision: dict[str, PrecisionRecord] = field(default_factory=dict)
    anchors: dict[str, AnchorRecord] = field(default_factory=dict)
    privacy: dict[str, PrivacyRecord] = field(default_factory=dict)
    proof: dict[str, ProofRecord] = field(default_factory=dict)
    assumptions: dict[str, AssumptionRecord] = field(default_factory=dict)
    samples: list[SampleRecord] = field(default_factory=list)
    failures: list[Counterexample] = field(default_factory=list)
    failed_cases: Count = 0
    undecided: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.checks, self.coverage = Counter(self.checks), Counter(self.coverage)

    def merge_findings(self, other: "Findings") -> None:
        """Add the findings in `other` to these."""
        for name in Findings.__struct_fields__:
            current, addition = getattr(self, name), getattr(other, name)
            if isinstance(current, int | list | Counter):
                current += addition
                setattr(self, name, current)
            else:
                for key, record in addition.items():
                    keep_worst(current, key, record)


RecordT = TypeVar("RecordT", bound=RatioRecord)


def keep_worst(records: dict[str, RecordT], key: str, record: RecordT) -> None:
    if key not in records or record.ratio > records[key].ratio:
        records[key] = record
