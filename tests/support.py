"""Paths, builders and assertions that several test packages share."""

import os
import subprocess
import sys
from fractions import Fraction
from functools import partial
from math import prod
from pathlib import Path

from click.testing import CliRunner
from flint import arb, arb_poly, fmpq

import dpcondorcet.cli
import dpcondorcet_harness.cli
from dpcondorcet_reference import (
    Election,
    Table,
    check_precision,
    compute_distribution,
    parse_parameters,
)

ROOT = Path(__file__).parent.parent
LIBRARY = ROOT / "examples" / "library.soi"
SHARED_BALLOTS = ROOT.parent / "shared" / "ballots"
MANUAL_PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MECHANISMS = ("exp", "lap", "rr", "maximin")


def _invoke_command(group, *arguments, stdin=None):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(group, arguments, input=stdin, catch_exceptions=False)


invoke_cli = partial(_invoke_command, dpcondorcet.cli.commands)
invoke_audit = partial(_invoke_command, dpcondorcet_harness.cli.commands)


def run_shell(command, cwd):
    """Run a shell command with this environment's scripts first on PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(
        command, shell=True, cwd=cwd, env=environment, capture_output=True, text=True
    )


def build_problem(ballots, mechanism="exp", precision=64, **noise):
    """A problem document from {"ABC": weight}. With epsilon, the numbers are counts."""
    field = "count" if "epsilon" in noise else "weight"
    return {
        "candidates": sorted(set("".join(ballots))),
        "ballots": [{"ranking": list(order), field: str(n)} for order, n in ballots.items()],
        "mechanism": mechanism,
        "precision": precision,
        **{name: str(value) for name, value in (noise or {"beta": 1}).items()},
    }


def build_reference_problem(margins, total, **parameters):
    election = Election(range(len(margins)), [list(map(int, row)) for row in margins], total, 1)
    for name in ("beta", "epsilon"):
        if name in parameters:
            value = Fraction(parameters[name])
            parameters[name] = f"{value.numerator:#x}/{value.denominator:#x}"
    return parse_parameters(election, parameters)


def is_within(table, reference, precision):
    """Whether `table` is within total variation 2^-precision of a reference problem."""
    compute_bounds = partial(compute_distribution, reference)
    return check_precision(precision, Table(table.bits, table.cells), compute_bounds)[0]


def generate_margins(rng, m, largest):
    margins = [[0] * m for _ in range(m)]
    for a in range(m):
        for b in range(a):
            margins[a][b] = rng.randint(-largest, largest)
            margins[b][a] = -margins[a][b]
    return margins


def convert_to_fraction(exact_ball):
    value = exact_ball.fmpq()
    return Fraction(int(value.p), int(value.q))


def compute_arb_distribution(mechanism, margins, total, beta):
    """The definition of each mechanism in Arb, with no rescaling."""
    beta = arb(fmpq(beta.numerator, beta.denominator))

    def compute_contest_probability(w):
        x = beta * w / total
        if mechanism == "lap":
            return x.exp() / 2 if w <= 0 else 1 - (-x).exp() / 2
        if mechanism == "exp":
            return 1 / (1 + (-x / 2).exp())
        assert mechanism == "rr"
        return arb(1) / 2 if w == 0 else (beta.exp() if w > 0 else 1) / (1 + beta.exp())

    rows = [row[:a] + row[a + 1 :] for a, row in enumerate(margins)]
    if mechanism in ("maximin", "permute-and-flip"):
        best_score = max(map(min, rows))
        weights = [(beta / 2 * (min(row) - best_score) / total).exp() for row in rows]
    else:
        weights = [prod(map(compute_contest_probability, row)) for row in rows]
    if mechanism == "permute-and-flip":
        factors = [arb_poly([1, -q]) for q in weights]
        return [
            q * prod(factors[:a] + factors[a + 1 :]).integral()(arb(1))
            for a, q in enumerate(weights)
        ]
    weight_sum = sum(weights)
    return [weight / weight_sum for weight in weights]


def assert_encloses(bounds, balls, bits):
    """Each pair of bounds meets its much narrower ball, and the widths sum to at most 2^-bits."""
    for (low, high), ball in zip(bounds, balls, strict=True):
        assert 0 <= low <= convert_to_fraction(ball.upper())
        assert convert_to_fraction(ball.lower()) <= high <= 1
    assert sum(high - low for low, high in bounds) <= Fraction(1, 2**bits)
