"""The public page of a record, and the auditor's page of a certificate."""

import math
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import click

import dpcondorcet_reference as reference
from dpcondorcet import InputError
from dpcondorcet.toolkit import (
    Scenario,
    escape_text,
    format_brief,
    get_mechanism,
    make_fraction,
    show_progress,
)

from ..records.documents import convert_document, read_json
from ..records.outcomes import Verdict
from ..records.pages import render_template
from ..records.saving import write_output
from .records import PublicRecord
from .verification import verify_document

_LEAD_PERCENTAGES = (80, 95, 99)
# Above this ε, one ballot can change a probability by a factor of more than 1,000.
_MAX_EXPLAINED_EPSILON = Fraction(69, 10)
_MAX_MATRIX_CANDIDATES = 40
# The characters of margins that fit beside a name on a printed page.
_MATRIX_BLOCK_WIDTH = 60
_MAX_GROUP_ROWS = 20


class Promise(NamedTuple):
    factor: str
    certainty: str


class CandidateRow(NamedTuple):
    name: str
    win_count: int
    worst_margin: str
    probability: str | None


class MatrixBlock(NamedTuple):
    columns: Sequence[int]
    rows: list[tuple[int, list[str]]]


def write_page(path: Path, output: Path) -> Verdict:
    """Write the page of a certificate or a public record. Only a certificate can be verified."""
    document = read_json(path)
    if "margins" not in document:
        record = convert_document(document, PublicRecord, path)
        try:
            page = render_public_page(record)
        except reference.MalformedInputError as error:
            raise InputError(f"{path} is not a valid public record: {error}") from None
        write_output(output, page.encode())
        return Verdict.NONE
    with show_progress():
        verification = verify_document(document, path)
    write_output(output, render_auditor_page(verification).encode(), confidential=True)
    headline = next(reference.format_statement(reference.build_statement(verification)))
    click.echo(escape_text(headline))
    return Verdict(verification.verdict)


def render_public_page(record: PublicRecord) -> str:
    epsilon = reference.parse_positive(record.epsilon, "epsilon")
    max_weight = reference.parse_positive(record.max_weight, "max_weight")
    entropy = record.entropy or ""
    return render_template(
        __package__,
        "public.html",
        record=record,
        winners=_get_checked_winners(record),
        seats=record.seats or 1,
        epsilon=_format_parameter(epsilon),
        max_weight=_format_parameter(max_weight),
        promise=_describe_promise(epsilon),
        leads=_compute_leads(record, epsilon / max(max_weight, Fraction(1)), epsilon),
        entropy_length=reference.parse_entropy_format(record.entropy_format).length,
        entropy_groups=[entropy[start : start + 5] for start in range(0, len(entropy), 5)],
        is_low_precision=record.precision < reference.LOW_PRECISION,
    )


def _get_checked_winners(record: PublicRecord) -> list[str]:
    """Return the outcome, if it and the entropy have a form that `reveal` could have written."""
    fields = record.to_json()
    reference.parse_candidates(fields)
    winners = reference.get_winners(fields)
    if not winners and record.entropy is None:
        return []
    if not reference.parse_entropy_format(record.entropy_format).accepts_entropy(record.entropy):
        raise reference.MalformedInputError("entropy does not match entropy_format")
    seats = record.seats or 1
    if len(winners) != seats or len(set(winners).intersection(record.candidates)) != seats:
        raise reference.MalformedInputError(f"the outcome must name {seats} of the candidates")
    return winners


def _describe_promise(epsilon: Fraction) -> Promise | None:
    """Both figures are rounded up, so that the page never promises too much."""
    if epsilon > _MAX_EXPLAINED_EPSILON:
        return None
    factor = math.exp(epsilon)
    return Promise(
        f"{(math.floor(100 * factor) + 1) / 100:.2f}",
        f"{(math.floor(1000 * factor / (1 + factor)) + 1) / 10:.1f}%",
    )


def _compute_leads(
    record: PublicRecord, epsilon_per_vote: Fraction, epsilon: Fraction
) -> list[tuple[int, int | None]]:
    scenario = Scenario(len(record.candidates), record.seats, bool(record.ordered))
    # The weight bound does not affect a mechanism that sees only the signs of the margins.
    if not get_mechanism(record.mechanism).uses_signs_only:
        epsilon = epsilon_per_vote
    # The bounds hold for the exact distribution, and the table may differ from it by this much.
    tolerance = Fraction(1, 1 << min(record.precision, 128))
    return [
        (
            percent,
            scenario.find_min_lead(record.mechanism, epsilon, Fraction(percent, 100) + tolerance),
        )
        for percent in _LEAD_PERCENTAGES
    ]


def render_auditor_page(verification: reference.Verification) -> str:
    statement = reference.build_statement(verification)
    if not statement["verified"]:
        context: dict[str, Any] = {"failure": next(reference.format_statement(statement))}
    else:
        context = {
            "winners": reference.get_winners(statement),
            "condorcet_winner": verification.document["condorcet_winner"],
            "voters": reference.describe_voters(statement),
            "privacy": reference.describe_privacy(statement),
            "draw": reference.DRAW_DESCRIPTIONS[statement["draw"]],
            "flags": [
                (reference.format_flag(name, value), statement["flag_effects"][name])
                for name, value in statement["flags"].items()
            ],
            "files": [
                (file, list(reference.describe_reading(file.get("reading", {}))))
                for file in statement["files"]
            ],
            **_describe_margins(verification.get_certificate()),
            **_describe_groups(verification.get_certificate()),
        }
    return render_template(__package__, "auditor.html", statement=statement, **context)


def _describe_margins(certificate: reference.Certificate) -> dict[str, Any]:
    election, table = certificate.problem.election, certificate.table
    margins = election.scaled_margins

    def format_margin(scaled_margin: int) -> str:
        margin = make_fraction(scaled_margin, election.denominator)
        return f"{'+' if margin > 0 else ''}{_format_parameter(margin)}".replace("-", "−")

    worst_margins = [min([*row[:index], *row[index + 1 :]]) for index, row in enumerate(margins)]
    candidates = [
        CandidateRow(
            str(name),
            sum(map((0).__lt__, margins[index])),
            format_margin(worst_margins[index]),
            None if table.sizes else _format_probability(table.cells[index], table.bits),
        )
        for index, name in enumerate(election.candidates)
    ]
    leaders = sorted(range(len(margins)), key=worst_margins.__getitem__, reverse=True)
    shown = sorted(leaders[:_MAX_MATRIX_CANDIDATES])
    rows = {a: [format_margin(margins[a][b]) if a != b else "·" for b in shown] for a in shown}
    column_width = 2 + max(len(text) for row in rows.values() for text in row)
    step = max(_MATRIX_BLOCK_WIDTH // column_width, 1)
    matrix = [
        MatrixBlock(
            shown[start : start + step], [(a, rows[a][start : start + step]) for a in shown]
        )
        for start in range(0, len(shown), step)
    ]
    return {"candidates": candidates, "matrix": matrix}


def _describe_groups(certificate: reference.Certificate) -> dict[str, Any]:
    table, scores = certificate.table, certificate.scores or []
    groups = [
        (_format_parameter(score), _format_parameter(size), _format_probability(cell, table.bits))
        for score, size, cell in zip(
            scores[:_MAX_GROUP_ROWS], table.sizes or (), table.cells, strict=False
        )
    ]
    return {"groups": groups, "group_count": len(scores)}


def _format_probability(cell: int, bits: int) -> str:
    percent = cell * 100 / (1 << bits)
    if percent > 99.99 and cell >> bits == 0:
        return "> 99.99%"
    return "< 0.01%" if cell and percent < 0.01 else f"{percent:.2f}%"


def _format_parameter(value: Fraction | int) -> str:
    """An exact short decimal if there is one; otherwise a fraction or a rounded value."""
    if -(10**12) < value < 10**12 and (value * 1000).denominator == 1:
        return f"{float(value):,.3f}".rstrip("0").rstrip(".")
    return format_brief(Fraction(value))
