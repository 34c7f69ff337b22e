"""Compare a run with a baseline, counting no difference that another seed could explain."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..checks import CHECKS
from ..gate.statements import get_tested_mechanisms
from ..records.outcomes import Verdict
from ..records.runs import Run

# Another correct rounding moves the worst TV slightly; one bit fewer doubles it.
WORSE_TV_FACTOR = 1.5
# Below this fraction of 2^-r, a ratio is mostly the width of the reference's bounds.
_MIN_SIGNIFICANT_RATIO = 2**-16


@dataclass(frozen=True)
class Comparison:
    baseline: Run
    new_failures: list[str]
    fixed_failures: list[str]
    lost_coverage: list[str]
    worse_tv: list[str]
    lost_verdict: bool

    @property
    def regressions(self) -> dict[str, list[str]]:
        sections = {
            "New failures": self.new_failures,
            "Lost coverage": self.lost_coverage,
            "Worse TV": self.worse_tv,
            "Lost verdict": ["The baseline had a verdict; this run has none."] * self.lost_verdict,
        }
        return {heading: entries for heading, entries in sections.items() if entries}

    @property
    def summary(self) -> str:
        if not self.regressions:
            return "No regression against the baseline."
        kinds = ", ".join(heading[0].lower() + heading[1:] for heading in self.regressions)
        return f"Regression against the baseline: {kinds}."

    def describe_verdict(self, run: Run) -> str:
        """Return the run's verdict line, which must not read PASS beside a regression."""
        if run.verdict is Verdict.PASS and self.regressions:
            return "REGRESSION, although no check failed" + run.summary.removeprefix("PASS")
        return run.summary


def compare_runs(run: Run, baseline: Run) -> Comparison:
    current, previous = ({failure.kind: failure for failure in r.failures} for r in (run, baseline))
    stopped_at_failure = run.failures and not run.complete
    return Comparison(
        baseline,
        new_failures=[f"{kind}: {f.reason}" for kind, f in current.items() if kind not in previous],
        fixed_failures=[
            f"{kind}: {failure.reason}"
            for kind, failure in previous.items()
            if kind not in current and run.complete and run.checks[failure.check]
        ],
        lost_coverage=[]
        if stopped_at_failure
        else [*_iter_narrowed_declarations(run, baseline), *_iter_lost_cases(run, baseline)],
        worse_tv=list(_iter_worse_tv(run, baseline)),
        lost_verdict=run.verdict is Verdict.NONE and baseline.verdict is not Verdict.NONE,
    )


def _iter_narrowed_declarations(run: Run, baseline: Run) -> Iterator[str]:
    current, previous = run.subject, baseline.subject
    if current.target != previous.target:
        yield f"The target is {current.target}; the baseline's is {previous.target}."
    optional_ops = {check.id for check in CHECKS.values() if check.is_optional}
    offered = {*current.ops, *current.features, *get_tested_mechanisms(run), *optional_ops}
    for name in dict.fromkeys(
        (*previous.ops, *previous.features, *get_tested_mechanisms(baseline))
    ):
        if name not in offered:
            yield f"The subject no longer offers {name}."
    for name in current.limits.__struct_fields__:
        limit, previous_limit = getattr(current.limits, name), getattr(previous.limits, name)
        if limit is not None and (previous_limit is None or limit < previous_limit):
            yield f"The limit {name} is {limit}; the baseline's is {previous_limit or 'none'}."


def _iter_lost_cases(run: Run, baseline: Run) -> Iterator[str]:
    requested, previously_requested = run.settings.cases, baseline.settings.cases
    if requested is not None and requested < (previously_requested or baseline.cases):
        yield f"The run was shortened to {requested:,} cases; the baseline has {baseline.cases:,}."
    if baseline.settings.deep and not run.settings.deep:
        yield "The baseline was run with --deep; this run was not."
    reached_regions = [name for name in baseline.required_regions if baseline.coverage[name]]
    if not run.is_full and not baseline.is_full:
        # Which checks and regions a shortened run reaches depends on its seed.
        yield from (name for name in reached_regions if name not in run.required_regions)
        return
    for check in CHECKS.values():
        if baseline.checks[check.id] and not run.checks[check.id] and not check.is_optional:
            yield f"The {check.id} check no longer runs."
    yield from (name for name in reached_regions if not run.coverage[name])


def _iter_worse_tv(run: Run, baseline: Run) -> Iterator[str]:
    """Compare only the anchor problems, which are the same for every seed."""
    for mechanism in sorted({anchor.mechanism for anchor in run.anchors.values()}):
        shared_keys = [
            key
            for key, anchor in run.anchors.items()
            if key in baseline.anchors and anchor.mechanism == mechanism
        ]
        ratio, previous_ratio = (
            max((r.anchors[key].ratio for key in shared_keys), default=0) for r in (run, baseline)
        )
        if ratio > WORSE_TV_FACTOR * max(previous_ratio, _MIN_SIGNIFICANT_RATIO):
            yield (
                f"{mechanism}: the worst TV / 2^-r on {len(shared_keys)} fixed problems "
                f"rose from {previous_ratio:.3g} to {ratio:.3g}."
            )
