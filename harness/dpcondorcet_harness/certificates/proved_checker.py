"""A client for the table checker that is extracted from `proofs/`.

The checker derives λ from ε itself, so it uses none of the reference's calibration or arithmetic.
"""

import shutil
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction

from dpcondorcet.toolkit import report_progress
from dpcondorcet_reference import Problem, Table, compute_resolution, iter_precisions

from ..records.outcomes import UndecidedError, Verdict

CHECKER_NAME = "dpcondorcet-checker"

_VERDICTS = {"accept": Verdict.PASS, "reject": Verdict.FAIL, "undecided": Verdict.NONE}


def check_table(
    executable: str | None, problem: Problem, max_weight: Fraction, table: Table
) -> Verdict:
    """Decide whether `table` is within 2^-r of the law and, with ε, meets the floor condition.

    Raises UndecidedError if the checker does not cover `problem`, or does not return a verdict.
    """
    if problem.has_groups:
        raise UndecidedError(f"the proved checker covers one seat; got seats = {problem.seats}")
    executable = executable or shutil.which(CHECKER_NAME)
    if executable is None:
        raise UndecidedError(
            f"{CHECKER_NAME} is not on PATH. Run `make proofs` in a checkout (it needs Coq; see "
            f"docs/proofs.md), then pass --checker proofs/build/{CHECKER_NAME}"
        )
    # Products of m factors lose up to m bits.
    m = len(problem.election.candidates)
    scales = list(iter_precisions(compute_resolution(problem) + m))
    numbers = _format_integers([table.bits, *table.cells, len(scales), *scales])
    reply = run_checker(executable, f"check {format_problem(problem, max_weight)} {numbers}")
    if reply.strip() not in _VERDICTS:
        raise UndecidedError(f"{executable} printed no verdict; got {reply[:80]!r}")
    return _VERDICTS[reply.strip()]


def format_problem(problem: Problem, max_weight: Fraction) -> str:
    """Encode `problem` as `read_problem` in proofs/Checker/main.ml reads it."""
    election = problem.election
    if problem.epsilon is None:
        name, parameters = "beta", [*problem.beta.as_integer_ratio(), election.scaled_total]
    else:
        ratios = *problem.epsilon.as_integer_ratio(), *max_weight.as_integer_ratio()
        name, parameters = "epsilon", [*ratios, election.denominator]
    header = f"{problem.mechanism} {len(election.candidates)} {problem.precision} {name}"
    return "\n".join([header, *map(_format_integers, [parameters, *election.scaled_margins])])


def run_checker(executable: str, requests: str) -> str:
    """Return the checker's standard output. Raises UndecidedError if it fails."""
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(
            subprocess.run, [executable], input=requests.encode(), capture_output=True
        )
        while not wait([future], timeout=0.1).done:
            report_progress("Proved checker", 0, None)
    try:
        result = future.result()
    except OSError as error:
        raise UndecidedError(f"{executable} could not be started: {error.strerror}") from None
    if result.returncode != 0:
        reason = result.stderr.decode(errors="replace").strip()[-200:]
        raise UndecidedError(f"{executable} exited with status {result.returncode}: {reason}")
    return result.stdout.decode(errors="replace")


def _format_integers(values: Iterable[int]) -> str:
    return " ".join(map(hex, values))
