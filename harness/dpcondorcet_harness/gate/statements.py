"""State in words what a run showed, under which limits, and what it did not show."""

from ..checks import CHECKS, has_exact_table
from ..records.hello import Hello
from ..records.outcomes import Verdict
from ..records.runs import Run
from ..targets import TARGETS
from .plan import get_applicable_checks, get_target_checks


def describe_verdict(run: Run, obstacle: str | None) -> str:
    """Return the verdict line. `obstacle` is the reason for a run without a verdict."""
    clauses = {
        "Checked": [name for name in CHECKS if run.checks[name]],
        "Not checked": get_unchecked_ids(run) if run.cases else [],
        "Limits": describe_limits(run.subject),
        "Assumes": describe_assumptions(run) if run.verdict is Verdict.PASS else [],
        "Unknown hello fields, ignored": run.subject.unknown_fields,
    }
    sentences = [f"{label}: {', '.join(items)}." for label, items in clauses.items() if items]
    return " ".join([_describe_outcome(run, obstacle), *sentences])


def _describe_outcome(run: Run, obstacle: str | None) -> str:
    name = run.subject.name
    if run.verdict is Verdict.FAIL:
        kinds = ", ".join(failure.kind for failure in run.failures)
        return (
            f"FAIL: {name} broke the guarantee on {run.failed_cases:,} of "
            f"{max(run.cases, run.failed_cases):,} cases ({kinds})."
        )
    if run.verdict is Verdict.NONE:
        return f"NO VERDICT: {obstacle}"
    if not has_exact_table(run.subject):
        return (
            f"PASS, statistical only: the draws of {name} fit the distribution on {run.cases:,} "
            f"cases, so 2^-r is not confirmed. {describe_power(run)}"
        ).strip()
    worst_ratio = max((record.ratio for record in run.precision.values()), default=None)
    detail = (
        "" if worst_ratio is None else f"; the worst TV was {worst_ratio:.3g} of the allowed 2^-r"
    )
    return f"PASS: {name} kept the guarantee on all {run.cases:,} cases{detail}."


def describe_power(run: Run) -> str:
    if not run.samples:
        return ""
    samples = sorted(run.samples, key=lambda sample: sample.detectable)
    best, median = samples[0], samples[len(samples) // 2]
    return (
        f"With power 0.99, the best test ({best.n:,} draws) detects a distance of "
        f"{best.detectable:.2g} in one probability, and the median test ({median.n:,} draws) "
        f"{median.detectable:.2g}."
    )


def describe_limits(hello: Hello) -> list[str]:
    limits = hello.limits
    descriptions = [
        (hello.mechanisms, f"mechanism {'/'.join(hello.mechanisms or ())}"),
        (limits.max_precision, f"precision r ≤ {limits.max_precision}"),
        (limits.max_candidates, f"at most {limits.max_candidates} candidates"),
        (limits.numbers, f"{limits.numbers} numbers"),
    ]
    return [description for value, description in descriptions if value]


def describe_assumptions(run: Run) -> list[str]:
    return [
        f"{record.statement.rstrip('.')} (on one problem, the probe could miss a violation "
        f"on up to {record.ratio:.2g} of all words)"
        for record in run.assumptions.values()
    ]


def get_unchecked_ids(run: Run) -> list[str]:
    """Return the checks of the subject's target that did not run."""
    if run.subject.target not in TARGETS:
        return []
    applicable = get_applicable_checks(run.subject)
    return [
        check.id
        for check in get_target_checks(run.subject.target)
        if not run.checks[check.id] and (not check.is_optional or check in applicable)
    ]


def describe_gaps(run: Run) -> list[str]:
    gaps = [
        f"That {CHECKS[name].claim} (the {name} check did not run)."
        for name in get_unchecked_ids(run)
    ]
    if target := TARGETS.get(run.subject.target):
        tested_mechanisms = get_tested_mechanisms(run)
        mechanisms = [name for name in target.mechanisms if name not in tested_mechanisms]
        # A feature that names a mechanism is reported among the mechanisms.
        features = [
            name
            for name in target.features
            if name not in (*run.subject.features, *target.mechanisms)
        ]
        for noun, names in (("Features", features), ("Mechanisms", mechanisms)):
            if names:
                gaps.append(f"{noun} that the subject does not declare: {', '.join(names)}.")
    if run.empty_regions:
        gaps.append(f"{len(run.empty_regions)} of {len(run.required_regions)} input regions.")
    if run.skipped_counterexamples:
        gaps.append(
            f"{run.skipped_counterexamples} saved counterexamples, which need more than the "
            "subject declares."
        )
    return gaps


def get_tested_mechanisms(run: Run) -> list[str]:
    target = TARGETS.get(run.subject.target)
    return list(target.get_mechanisms(run.subject)) if target else []
