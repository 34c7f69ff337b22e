"""Derive a run's verdict from its findings."""

from msgspec.structs import replace

from ..records.counterexamples import Counterexample
from ..records.outcomes import Verdict
from ..records.runs import Run
from .plan import get_applicable_checks
from .statements import describe_gaps, describe_verdict


def decide_verdict(run: Run) -> Run:
    """Return `run` with its verdict and every other derived field recomputed."""
    run = replace(
        run,
        failures=_select_smallest_failures(run.failures),
        empty_regions=[name for name in run.required_regions if not run.coverage[name]],
        detectable_distance=min((sample.detectable for sample in run.samples), default=None),
    )
    obstacle = _find_obstacle_to_pass(run)
    run.verdict = Verdict.FAIL if run.failures else Verdict.NONE if obstacle else Verdict.PASS
    run.not_checked = describe_gaps(run)
    run.summary = describe_verdict(run, obstacle)
    return run


def _select_smallest_failures(failures: list[Counterexample]) -> list[Counterexample]:
    """Keep the failure with the smallest input for each kind."""

    def measure_input(failure: Counterexample) -> int:
        return len(str([failure.problem, failure.neighbour, failure.earlier_requests]))

    by_kind = {f.kind: f for f in sorted(failures, key=measure_input, reverse=True)}
    return [by_kind[kind] for kind in sorted(by_kind)]


def _find_obstacle_to_pass(run: Run) -> str | None:
    """Return why a run without failures is not a pass, if it is not."""
    if run.undecided:
        return run.undecided[0].partition("\n")[0]
    if not run.cases:
        return (
            "Nothing was checked; a run needs cases, and a subject with `law`, `sample`, "
            "or `draw` and `bits`."
        )
    if not run.complete:
        return "The run stopped before its last case."
    missing_checks = [name for name in run.settings.require if not run.checks[name]]
    if run.settings.shard[1] > 1:  # another shard may run any check that the subject supports
        supported_ids = {check.id for check in get_applicable_checks(run.subject)}
        missing_checks = [name for name in missing_checks if name not in supported_ids]
    if missing_checks:
        return f"Required checks did not run: {', '.join(missing_checks)}."
    if run.is_full and (regions := run.empty_regions):
        return f"{len(regions)} input regions were not reached, such as “{regions[0]}”."
    return None
