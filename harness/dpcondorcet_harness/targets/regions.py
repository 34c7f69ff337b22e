"""Regions of input that both targets have. A region is measured on the problem itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dpcondorcet_reference import Bounds

from ..checks import CHECKS, Check
from ..checks.distance import M_BANDS, R_BANDS, get_band
from ..checks.independence import CHECK as INDEPENDENCE
from ..checks.independence import SAMPLE_SIZE_REGIONS
from ..records.hello import Hello
from ..records.problems import Problem, compute_log2

BOUNDARY_M = (*(2**k + step for k in (4, 5, 6, 7) for step in (-1, 0, 1)), 257)
BOUNDARY_R = (*(2**k + step for k in (8, 10, 11) for step in (-1, 0, 1)), 1074, 1075)
_THRESHOLD_REGIONS = {1: "a chance just above 2^-r", -1: "a chance just below 2^-r"}


@dataclass(frozen=True)
class Region:
    """A region that a full run must reach, unless the subject's hello rules it out."""

    name: str
    m: int = 2
    r: int = 1
    """The smallest limits under which the plan reaches it."""
    needs_exact_numbers: bool = False
    features: tuple[str, ...] = ()
    check: Check | None = None

    def is_reachable(self, hello: Hello, target_features: Sequence[str]) -> bool:
        limits = hello.limits
        return (
            self.m <= (limits.max_candidates or self.m)
            and self.r <= (limits.max_precision or self.r)
            and not (self.needs_exact_numbers and limits.numbers)
            and set(self.features) <= set(hello.features)
            and (self.check is None or self.check.is_supported(hello, target_features))
        )


def format_op_region(op: str, feature: str) -> str:
    return f"{op} with {feature}"


def list_op_regions(features: tuple[str, ...], m: int = 2) -> Iterator[Region]:
    """Each op with the last of `features`, which needs the others."""
    for op, check_id in (("draw", "draw"), ("sample", "counts")):
        name = format_op_region(op, features[-1])
        yield Region(name, m, features=features, check=CHECKS[check_id])


def list_common_required_regions() -> Iterator[Region]:
    for bands, field, smallest in ((M_BANDS, "m", 2), (R_BANDS, "r", 1)):
        starts = [smallest, *(int(largest) + 1 for largest in list(bands)[:-1])]
        for start, name in zip(starts, bands.values(), strict=True):
            yield Region(name, m=start) if field == "m" else Region(name, r=start)
    yield from (Region(f"m = {m}", m) for m in BOUNDARY_M)
    yield from (Region(f"r = {r}", r=r) for r in BOUNDARY_R)
    yield from (Region(name, m=3, r=17) for name in _THRESHOLD_REGIONS.values())
    # A slow subject gets smaller samples, so the largest band is not required.
    yield from (Region(name, check=INDEPENDENCE) for name in list(SAMPLE_SIZE_REGIONS.values())[:2])


def list_common_regions(
    problem: Problem, previous: Problem | None, distribution: Sequence[Bounds]
) -> Iterator[str]:
    m, r = problem.candidate_count, problem.precision
    yield from (get_band(M_BANDS, m), get_band(R_BANDS, r))
    if m in BOUNDARY_M:
        yield f"m = {m}"
    if r in BOUNDARY_R:
        yield f"r = {r}"
    offsets = {compute_log2(bounds.low) + r for bounds in distribution}
    for sign, name in _THRESHOLD_REGIONS.items():
        if any(0 < sign * offset < 2 for offset in offsets):
            yield name
    if previous is not None:
        fields = problem.__struct_fields__
        changed = [name for name in fields if getattr(problem, name) != getattr(previous, name)]
        if len(changed) == 1:
            yield format_change_region(changed[0])


def format_change_region(field: str) -> str:
    return f"only {field} changed"
