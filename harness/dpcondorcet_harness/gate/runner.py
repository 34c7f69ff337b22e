"""Plan a run for a subject, execute it, and record it."""

import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from msgspec import structs

from dpcondorcet import InputError

from ..records.findings import Findings
from ..records.outcomes import UndecidedError, Verdict
from ..records.runs import DEFAULT_TIMEOUT, FALSE_ALARM_BUDGET, Run, RunSettings
from ..subjects import Subject
from .cases import Case, adapt_case, load_case
from .declarations import parse_required_checks, validate_hello
from .execution import TaskExecutor
from .outputs import prepare_output_directory, write_outputs
from .plan import Plan, build_plan
from .pool import count_usable_cores, interrupt_on_termination
from .provenance import describe_environment, describe_subject, is_python_object
from .scheduling import TaskRunner, run_tasks
from .verdict import decide_verdict

_MAX_DEFAULT_WORKERS = 8
# A shorter run is over before worker processes would have started.
_MIN_PARALLEL_CASES = 100


@dataclass(frozen=True)
class Settings:
    """What determines the cases of a run."""

    seed: int = field(default_factory=lambda: secrets.randbelow(10**9))
    cases: int | None = None
    deep: bool = False
    shard: tuple[int, int] = (1, 1)


def gate(
    target: object = None,
    settings: Settings | None = None,
    *,
    out: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    require: str | Iterable[str] = (),
) -> Run:
    """Check `target`: a shell command, a Python object or its class, or by default our sampler.

    With `out`, replay the counterexamples saved there first, and write the results there.
    The run has no verdict unless every check in `require` ran.
    """
    settings, start_time = settings or Settings(), time.monotonic()
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1; got {jobs}")
    required_checks = parse_required_checks(require)
    output_directory = None if out is None else Path(out)
    saved_cases = []
    if output_directory is not None:
        saved_cases = list(map(load_case, sorted(output_directory.glob("counterexamples/*.json"))))
        prepare_output_directory(output_directory)
    environment = describe_environment(target)
    findings, plan = Findings(), Plan([], [], 0)
    replayable_cases: list[Case] = []
    shard_number, shard_count = settings.shard

    with interrupt_on_termination(), Subject(target, timeout) as subject:
        try:
            validate_hello(subject.start())
            plan = build_plan(subject.hello, settings.deep, settings.cases)
            replayable_cases = [c for s in saved_cases if (c := adapt_case(s, subject.hello))]
        except UndecidedError as error:
            findings.undecided.append(str(error))
        subject_record = describe_subject(subject, target)
        # Every shard plans the whole run, and may replay the same cases, within one budget.
        test_count = plan.statistical_case_count + shard_count * len(replayable_cases)
        alpha = FALSE_ALARM_BUDGET / max(test_count, 1)
        executor = TaskExecutor(subject, alpha)
        is_complete = _replay_cases(executor, replayable_cases, findings) and run_tasks(
            TaskRunner(target, timeout, alpha, settings.seed, executor),
            plan.tasks[shard_number - 1 :: shard_count],
            jobs or _choose_worker_count(target, settings),
            findings,
        )

    run = Run(
        format=2,
        verdict=Verdict.NONE,
        summary="",
        subject=subject_record,
        settings=RunSettings(
            **asdict(settings),
            timeout=timeout,
            jobs=jobs,
            require=required_checks,
            replay_directory=str(out) if replayable_cases else None,
        ),
        environment=environment,
        complete=is_complete,
        seconds=round(time.monotonic() - start_time, 1),
        alpha=alpha,
        required_regions=list(plan.required_regions),
        skipped_counterexamples=len(saved_cases) - len(replayable_cases),
        **structs.asdict(findings),
    )
    run = decide_verdict(run)
    if output_directory is not None:
        write_outputs(run, output_directory)
    return run


def _replay_cases(executor: TaskExecutor, cases: Sequence[Case], findings: Findings) -> bool:
    """Merge the results into `findings`, and return whether the run should continue."""
    for case in cases:
        findings.merge_findings(executor.replay(case))
        if executor.is_stopped:
            return False
    return True


def _choose_worker_count(source: object, settings: Settings) -> int:
    # A copy of a Python object could differ from the original, for example after monkeypatching.
    if is_python_object(source):
        return 1
    if settings.cases is not None and settings.cases < _MIN_PARALLEL_CASES:
        return 1
    return min(count_usable_cores(), _MAX_DEFAULT_WORKERS)
