"""A certificate's fields as exact values. Only their form is checked here."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Final, NamedTuple

from ..model.bounds import Bounds, ceil_log2
from ..model.election import Election
from ..model.privacy import compute_floor_terms
from ..model.problem import Problem
from ..model.table import Table
from .documents import check_list, check_object, check_string
from .numbers import MAX_BITS, MalformedInputError, parse_integer, parse_ratio
from .problem import parse_candidates, parse_parameters
from .source import check_source

CERTIFICATE_FORMAT: Final = 2

# A sum of weights at the limit, over a common denominator at the limit.
_MARGIN_BITS = 2 * MAX_BITS + 64
_COMMON_FIELDS = {
    *("format", "confidential", "candidates", "total", "margins", "condorcet_winner"),
    *("mechanism", "precision", "bits", "probability_bounds", "tv_bound", "precision_reached"),
    *("source", "versions"),
}
_COMMITMENT_FIELDS = {"entropy_source", "entropy_format", "secret", "salt", "commitment"}


class FloorCondition(NamedTuple):
    gamma: Fraction
    eta: Fraction
    deviation_bound: Fraction


@dataclass(frozen=True)
class Certificate:
    problem: Problem
    table: Table
    scores: list[Fraction] | None
    """For several seats, the score of each group of the table."""
    probabilities: list[Fraction] | None
    probability_bounds: list[Bounds]
    tv_bound: Fraction
    precision_reached: int
    floor: FloorCondition | None
    word: int | None
    secret: int | None


def parse_certificate(document: Mapping[str, Any]) -> Certificate:
    check_object(document, "the certificate", _get_expected_fields(document))
    _check_metadata(document)
    for name in document.keys() & {"beta", "epsilon", "max_weight"}:
        _parse_exact(document[name], name, MAX_BITS)
    problem = parse_parameters(_parse_election(document), document)

    # Longer numbers would only add work.
    max_bits = 4 * compute_resolution(problem) + 2**15
    bits = parse_integer(document["bits"], "bits", 0, max_bits)
    scores = probabilities = None
    if "groups" in document:
        table, scores = _parse_groups(document["groups"], bits, max_bits)
    else:
        cells, floats = (
            check_list(document[name], name, len(document["candidates"]))
            for name in ("cells", "probabilities")
        )
        table = Table(bits, [_parse_hex(cell, "a cell", max_bits) for cell in cells])
        probabilities = list(map(_parse_float, floats))
    bounds = check_list(document["probability_bounds"], "probability_bounds", len(table.cells))
    word, secret = (
        _parse_hex(document[name], name, max_bits) if name in document else None
        for name in ("word", "secret")
    )
    return Certificate(
        problem=problem,
        table=table,
        scores=scores,
        probabilities=probabilities,
        probability_bounds=[_parse_bounds(pair, max_bits) for pair in bounds],
        tv_bound=_parse_exact(document["tv_bound"], "tv_bound", max_bits),
        precision_reached=parse_integer(
            document["precision_reached"], "precision_reached", 0, max_bits
        ),
        floor=_parse_floor(document["floor"], max_bits) if "floor" in document else None,
        word=word,
        secret=secret,
    )


def compute_resolution(problem: Problem) -> int:
    """`certify` rounds its bounds to multiples of 2^-resolution, 64 bits finer than its claims."""
    if problem.epsilon is None:
        # The bound on one outcome's probability is multiplied by the size of its group.
        extra_bits = ceil_log2(problem.outcome_count) if problem.has_groups else 0
        return problem.precision + extra_bits + 64
    _, eta = compute_floor_terms(problem.precision, problem.outcome_count, problem.epsilon)
    return ceil_log2(1 / eta) + 64


def _get_expected_fields(document: Mapping[str, Any]) -> set[str]:
    version = document.get("format")
    if type(version) is not int or not 1 <= version <= CERTIFICATE_FORMAT:
        raise MalformedInputError(
            f"a certificate's format must be from 1 to {CERTIFICATE_FORMAT}; got {version!a:.40}"
        )
    has_seats = version > 1 and "seats" in document
    is_committed = version > 1 and "commitment" in document
    fields = set(_COMMON_FIELDS)
    fields |= {"epsilon", "max_weight", "floor"} if "epsilon" in document else {"beta"}
    fields |= {"seats", "ordered"} if has_seats else set()
    fields |= {"groups"} if has_seats and document["seats"] != 1 else {"cells", "probabilities"}
    fields |= _COMMITMENT_FIELDS if is_committed else set()
    if "word" in document:
        fields |= {"word", "private", "winners" if has_seats else "winner"}
        fields |= {"seeded"} if version > 1 else set()
        fields |= {"entropy"} if is_committed else set()
    return fields


def _check_metadata(document: Mapping[str, Any]) -> None:
    check_source(document["source"], document["format"])
    check_string(document["confidential"], "confidential")
    if not isinstance(document["versions"], dict):
        raise MalformedInputError("versions must be an object")
    for version in document["versions"].values():
        check_string(version, "an entry of versions")
    for name in ("private", "seeded", "ordered"):
        if type(document.get(name, False)) is not bool:
            raise MalformedInputError(f"{name} must be true or false")


def _parse_election(document: Mapping[str, Any]) -> Election:
    candidates = parse_candidates(document)
    rows = check_list(document["margins"], "margins", len(candidates))
    for row in rows:
        check_list(row, "a row of margins", len(candidates))
    try:
        distinct_margins = set().union(*rows)
    except TypeError:
        raise MalformedInputError("a margin must be a string") from None
    total = _parse_exact(document["total"], "total", _MARGIN_BITS)
    values, denominator = {}, total.denominator
    for text in distinct_margins:
        values[text] = _parse_exact(text, "a margin", _MARGIN_BITS)
        denominator = math.lcm(denominator, values[text].denominator)
        if denominator.bit_length() > MAX_BITS:
            raise MalformedInputError(
                f"the margins' common denominator exceeds the limit of {MAX_BITS:,} bits"
            )
    scaled = {text: w.numerator * (denominator // w.denominator) for text, w in values.items()}
    margins = [list(map(scaled.__getitem__, row)) for row in rows]
    return Election(candidates, margins, int(total * denominator), denominator)


def _parse_groups(value: object, bits: int, max_bits: int) -> tuple[Table, list[Fraction]]:
    groups = [
        check_object(group, "a group", {"score", "size", "cell"})
        for group in check_list(value, "groups")
    ]
    cells, sizes = (
        [_parse_hex(group[name], f"a group's {name}", max_bits) for group in groups]
        for name in ("cell", "size")
    )
    scores = [_parse_exact(group["score"], "a group's score", _MARGIN_BITS) for group in groups]
    return Table(bits, cells, sizes), scores


def _parse_floor(value: object, max_bits: int) -> FloorCondition:
    floor = check_object(value, "floor", set(FloorCondition._fields))
    return FloorCondition(
        _parse_exact(floor["gamma"], "gamma", max_bits),
        _parse_exact(floor["eta"], "eta", max_bits + MAX_BITS),
        _parse_exact(floor["deviation_bound"], "deviation_bound", max_bits),
    )


def _parse_bounds(value: object, max_bits: int) -> Bounds:
    pair = check_list(value, "an entry of probability_bounds", 2)
    return Bounds(*(_parse_exact(end, "a probability bound", max_bits) for end in pair))


def _parse_exact(value: object, name: str, max_bits: int) -> Fraction:
    return parse_ratio(check_string(value, name), name, max_bits)


def _parse_hex(value: object, name: str, max_bits: int) -> int:
    if not re.fullmatch("0x[0-9a-fA-F]+", check_string(value, name)):
        raise MalformedInputError(f'{name} must be hexadecimal, such as "0x1f"')
    return int(_parse_exact(value, name, max_bits))


def _parse_float(value: Any) -> Fraction:
    if type(value) not in (int, float) or not -math.inf < value < math.inf:
        raise MalformedInputError("an entry of probabilities must be a finite number")
    return Fraction(value)
