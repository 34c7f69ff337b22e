"""Problems from parsed JSON."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from math import lcm
from typing import Any

from ..model.election import Election
from ..model.mechanisms import MECHANISMS, Mechanism
from ..model.problem import Problem, calibrate_beta
from ..model.recount import Ranks, count_ballots
from ..model.selection import SELECTION_MECHANISMS, SelectionProblem
from .numbers import (
    MAX_BITS,
    MAX_CANDIDATES,
    MAX_PRECISION,
    MAX_SEQUENCE_SIZE,
    MalformedInputError,
    format_value,
    parse_integer,
    parse_number,
    parse_positive,
)


def parse_problem(document: Mapping[str, Any]) -> Problem:
    candidates = parse_candidates(document)
    election = count_ballots(candidates, _iter_ballots(document, candidates))
    return parse_parameters(election, document)


def parse_candidates(document: Mapping[str, Any]) -> list[str]:
    names = document.get("candidates")
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise MalformedInputError("candidates must be a list of strings")
    parse_integer(len(names), "the number of candidates", 2, MAX_CANDIDATES)
    if len(set(names)) < len(names):
        raise MalformedInputError("candidates must not contain the same name twice")
    return names


def parse_parameters(election: Election, document: Mapping[str, Any]) -> Problem:
    """The problem for `election` with the document's mechanism, precision, noise and seats."""
    mechanism = MECHANISMS[_parse_choice(document.get("mechanism"), "mechanism", MECHANISMS)]
    precision = _parse_precision(document)
    seats, ordered = _parse_seats(document, mechanism, len(election.candidates))
    if ("beta" in document) == ("epsilon" in document):
        raise MalformedInputError("exactly one of beta and epsilon is required")
    if "beta" in document:
        beta, epsilon = parse_positive(document["beta"], "beta"), None
    else:
        epsilon = parse_positive(document["epsilon"], "epsilon")
        max_weight = parse_positive(document.get("max_weight", 1), "max_weight")
        beta = calibrate_beta(mechanism, election, epsilon, max_weight)
    return Problem(election, mechanism.name, precision, beta, epsilon, seats, ordered)


def parse_selection_problem(document: Mapping[str, Any]) -> SelectionProblem:
    entries = document.get("scores")
    if not isinstance(entries, list) or not entries:
        raise MalformedInputError("scores must be a non-empty list of numbers")
    scores, denominator = [], 1
    for index, entry in enumerate(entries):
        scores.append(parse_number(entry, f"scores[{index}]"))
        denominator = lcm(denominator, scores[-1].denominator)
        if denominator.bit_length() > MAX_BITS:
            raise MalformedInputError(
                f"the common denominator of scores exceeds the limit of {MAX_BITS:,} bits"
            )
    return SelectionProblem(
        scores,
        parse_positive(document.get("epsilon"), "epsilon"),
        parse_positive(document.get("sensitivity"), "sensitivity"),
        _parse_choice(document.get("mechanism"), "mechanism", SELECTION_MECHANISMS),
        _parse_precision(document),
    )


def _parse_choice(value: object, field: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise MalformedInputError(
            f"{field} must be one of {', '.join(choices)}; got {format_value(value)}"
        )
    return value


def _parse_precision(document: Mapping[str, Any]) -> int:
    return parse_integer(document.get("precision"), "precision", 1, MAX_PRECISION)


def _parse_seats(
    document: Mapping[str, Any], mechanism: Mechanism, m: int
) -> tuple[int | None, bool]:
    ordered = document.get("ordered", False)
    if type(ordered) is not bool:
        raise MalformedInputError(f"ordered must be true or false; got {format_value(ordered)}")
    if "seats" not in document:
        if ordered:
            raise MalformedInputError("ordered requires seats")
        return None, False
    max_seats = min(m, MAX_SEQUENCE_SIZE // m) if ordered else m - 1
    seats = parse_integer(document["seats"], "seats", 1, max_seats)
    if seats > 1 and not mechanism.supports_seats:
        raise MalformedInputError(f"mechanism {mechanism.name} supports 1 seat; got seats={seats}")
    return seats, ordered


def _iter_ballots(
    document: Mapping[str, Any], candidates: list[str]
) -> Iterator[tuple[Ranks, Fraction | int]]:
    unranked = _parse_choice(document.get("unranked", "last"), "unranked", ("last", "ignored"))
    ballots = document.get("ballots")
    if not isinstance(ballots, list) or not ballots:
        raise MalformedInputError("ballots must be a non-empty list")
    indices = {name: index for index, name in enumerate(candidates)}
    for index, ballot in enumerate(ballots):
        field = f"ballots[{index}]"
        if not isinstance(ballot, dict) or not isinstance(ballot.get("ranking"), list):
            raise MalformedInputError(f"{field} must be an object with a list as its ranking")
        weight: Fraction | int = 1
        for key in ("count", "weight"):
            if key in ballot:
                weight = parse_positive(ballot[key], f"{field}.{key}") * weight
        yield _parse_ranking(ballot["ranking"], field, indices, unranked), weight


def _parse_ranking(
    ranking: list[Any], field: str, indices: Mapping[str, int], unranked: str
) -> Ranks:
    """An entry is a name, or a list of tied names. A repeated name keeps its best rank."""
    omitted = len(ranking) if unranked == "last" else None
    ranks = [omitted] * len(indices)
    for rank, entry in enumerate(ranking):
        for name in entry if isinstance(entry, list) else [entry]:
            if not isinstance(name, str) or name not in indices:
                raise MalformedInputError(
                    f"{field}.ranking must name only candidates; got {format_value(name)}"
                )
            if ranks[indices[name]] == omitted:
                ranks[indices[name]] = rank
    return ranks
