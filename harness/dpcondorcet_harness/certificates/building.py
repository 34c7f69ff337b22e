"""Build the certificate of one election."""

from fractions import Fraction
from typing import Any

import numpy as np
from msgspec.structs import replace

import dpcondorcet_reference as reference
from dpcondorcet import InputError, Law, Tally, law
from dpcondorcet.toolkit import (
    CommitteeLaw,
    DrawParameters,
    Seed,
    check_privacy_preconditions,
    format_exact,
    generate_word,
    report_progress,
    resolve_parameters,
)

from ..records.documents import encode_json, get_versions
from .records import BallotSource, Certificate, FloorCondition, ScoreGroup

CONFIDENTIALITY_NOTICE = (
    "CONFIDENTIAL. This file reveals the margins, and through them ballots. "
    "Share it with auditors only; publish the winner alone."
)
# `format_exact` writes integers below 10^4000 in decimal, and the others in hexadecimal.
_MAX_DECIMAL_BITS = 13_288
_SIZE_LIMIT = f"the limit of {reference.MAX_FILE_BYTES >> 20} MiB"


class FalseClaimError(Exception):
    """The reference refutes a claim, so nothing may be written."""


def build_certificate(
    tally: Tally, source: BallotSource, parameter_flags: dict[str, Any]
) -> tuple[Certificate, Law]:
    """Compute the table, and confirm it with the reference or raise FalseClaimError."""
    parameters = resolve_parameters(tally.defaults, **parameter_flags)
    parameter_fields = parameters.to_json()
    if parameters.epsilon is not None:
        parameter_fields["max_weight"] = format_exact(check_privacy_preconditions(tally, None))
    margins = tally.scaled_margins.tolist()
    election = reference.Election(tally.candidates, margins, tally.scaled_total, tally.denominator)
    problem = reference.parse_parameters(election, parameter_fields)
    _check_estimated_size(tally, source, parameters, problem)

    distribution = law(tally, **parameter_flags)
    table, table_fields = _describe_table(distribution, problem)
    certificate = Certificate(
        format=reference.CERTIFICATE_FORMAT,
        confidential=CONFIDENTIALITY_NOTICE,
        **_compute_bounds(problem, table),
        **table_fields,
        **tally.to_json(),
        **parameter_fields,
        source=source,
        versions=get_versions(),
    )
    return certificate, distribution


def add_draw(certificate: Certificate, distribution: Law, seed: Seed) -> Certificate:
    word = generate_word(distribution.bits, seed)
    outcome = {"winner" if certificate.seats is None else "winners": distribution.winner_for(word)}
    is_private = distribution.parameters.is_private(seed)
    return replace(
        certificate, **outcome, word=hex(word), private=is_private, seeded=seed is not None
    )


def encode_certificate(document: Certificate | dict[str, Any]) -> bytes:
    content = encode_json(document)
    if len(content) > reference.MAX_FILE_BYTES:
        raise InputError(f"the certificate has {len(content) >> 20:,} MiB, above {_SIZE_LIMIT}")
    return content


def _describe_table(
    distribution: Law, problem: reference.Problem
) -> tuple[reference.Table, dict[str, Any]]:
    """Return the table for the reference, and the certificate's fields that state it."""
    bits = distribution.bits
    if not isinstance(distribution, CommitteeLaw):
        table = reference.Table(bits, distribution.cells)
        cells = list(map(hex, table.cells))
        fields: dict[str, Any] = {"cells": cells, "probabilities": distribution.probabilities}
    else:
        scores, sizes, group_cells = map(list, zip(*distribution.groups, strict=True))
        space, denominator = problem.outcome_space, problem.election.denominator
        scaled_scores = [score * denominator for score in scores]
        if (scaled_scores, sizes) != (list(space.scores), list(space.sizes)):
            raise FalseClaimError("the sampler's score groups follow from the margins")
        table = reference.Table(bits, group_cells, sizes)
        fields = {
            "groups": [
                ScoreGroup(format_exact(score), hex(size), hex(cell))
                for score, size, cell in distribution.groups
            ]
        }
    if sum(table.cells) != 1 << bits or min(table.cells) < 0:
        raise FalseClaimError("the sampler's cells partition the 2^bits words")
    return table, {"bits": bits, **fields}


def _compute_bounds(problem: reference.Problem, table: reference.Table) -> dict[str, Any]:
    resolution = reference.compute_resolution(problem)
    p = reference.compute_distribution(
        problem,
        resolution + 32,
        lambda completed: report_progress("Reference", completed, len(table.cells)),
    )
    tv_bound = _widen_bounds(reference.compute_total_variation(table, p), resolution).high
    if tv_bound > Fraction(1, 1 << problem.precision):
        raise FalseClaimError("the sampler's table is within 2^-precision of the distribution")
    fields: dict[str, Any] = {
        "probability_bounds": [
            list(map(format_exact, _widen_bounds(bounds, resolution))) for bounds in p
        ],
        "tv_bound": format_exact(tv_bound),
        "precision_reached": -reference.ceil_log2(tv_bound),
    }
    if problem.epsilon is not None:
        gamma, eta = reference.compute_floor_terms(
            problem.precision, problem.outcome_count, problem.epsilon
        )
        deviation = _widen_bounds(reference.compute_floor_deviation(table, p, gamma), resolution)
        if deviation.high > eta:
            raise FalseClaimError("the sampler's table meets the floor condition")
        fields["floor"] = FloorCondition(*map(format_exact, (gamma, eta, deviation.high)))
    return fields


def _widen_bounds(bounds: reference.Bounds, bits: int) -> reference.Bounds:
    """Round outward to multiples of 2^-bits, with one more step for a verifier's rounding."""
    low, high = reference.round_outward(bounds, bits)
    return reference.Bounds(
        reference.make_dyadic(max(low - 1, 0), bits),
        reference.make_dyadic(min(high + 1, 1 << bits), bits),
    )


def _check_estimated_size(
    tally: Tally, source: BallotSource, parameters: DrawParameters, problem: reference.Problem
) -> None:
    """Refuse a certificate that could exceed the size limit, before computing its table."""
    margins = tally.scaled_margins
    margin_length = _estimate_length(tally.scaled_total.bit_length())
    if tally.denominator > 1:
        margin_length += _estimate_length(tally.denominator.bit_length())
    margin_bytes = 5 * margins.size + int(np.count_nonzero(margins)) * margin_length

    # Each entry has a cell and two bounds, each with a numerator and a denominator.
    entry_count = len(margins)
    entry_length = parameters.compute_bits(problem.outcome_count) // 4 + 80
    entry_length += 4 * _estimate_length(reference.compute_resolution(problem))
    if problem.has_groups:
        entry_count = len(problem.outcome_space.sizes)
        entry_length += margin_length + problem.outcome_count.bit_length() // 4
    table_bytes = entry_count * entry_length

    # The remaining fields hold the names, the parameters and about two entries' worth of numbers.
    other_fields = [source, parameters.to_json(), tally.candidates, tally.candidates]
    size = margin_bytes + table_bytes + 2 * entry_length + len(encode_json(other_fields)) + 1024
    if size > reference.MAX_FILE_BYTES:
        advice = (
            "use fewer candidates, or weights with fewer digits"
            if margin_bytes > table_bytes
            else "use a lower --precision or fewer --seats"
        )
        raise InputError(
            f"the certificate could reach {size >> 20:,} MiB, above {_SIZE_LIMIT}; {advice}"
        )


def _estimate_length(bits: int) -> int:
    """An upper bound on the characters of a signed integer of `bits` bits."""
    return bits * 302 // 1000 + 1 if bits <= _MAX_DECIMAL_BITS else bits // 4 + 3
