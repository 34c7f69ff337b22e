"""The problem file: candidates, weighted rankings and draw parameters, in JSON."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...election.candidates import validate_candidates
from ...election.defaults import ParameterDefaults
from ...election.weights import RationalArray
from ...mechanisms import get_mechanism
from ...support.errors import InputError
from ...support.escaping import quote_text
from ...support.limits import MAX_CANDIDATES, MAX_PRECISION
from ...support.progress import report_progress
from ...support.rationals import parse_integer, parse_positive
from ..core.amounts import parse_amounts, parse_positive_count, parse_weight
from ..core.batch import BallotBatch
from ..core.context import Location, ReadContext
from ..core.options import UNRANKED_RULES, parse_choice
from ..core.rankings import RankingParser
from ..core.text import TextSource
from .problem_json import JsonPath, decode_json, find_line, read_json_text, unpack_ballot


def _parse_ordered(value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"ordered must be true or false; got {quote_text(value)}")
    return value


_BALLOT_FIELDS = {"ranking", "count", "weight"}
_BALLOTS_PER_BATCH = 1 << 12
_PARAMETER_PARSERS: dict[str, Callable[[Any], Any]] = {
    "mechanism": lambda value: get_mechanism(str(value).strip().lower()).name,
    "beta": lambda value: parse_positive(value, "beta"),
    "epsilon": lambda value: parse_positive(value, "epsilon"),
    "precision": lambda value: parse_integer(value, "precision", 1, MAX_PRECISION),
    "seats": lambda value: parse_integer(value, "seats", 1, MAX_CANDIDATES),
    "ordered": _parse_ordered,
    "max_weight": lambda value: parse_positive(value, "max_weight"),
    "unranked": lambda value: parse_choice(value, UNRANKED_RULES, "unranked"),
}
_FIELDS = {"candidates", "ballots", *_PARAMETER_PARSERS}
_CAST_VOTE_RECORDS = {"Sessions": "Dominion", "CVR": "NIST"}


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    text = read_json_text(source, context)
    document = decode_json(text, context)
    return read_document(document, context, lambda path: find_line(text, path), unpack_ballot)


def _locate_in_dict(path: JsonPath) -> Location:
    return f"ballot {path[-1] + 1}" if path and isinstance(path[-1], int) else None


def read_document(
    document: Any,
    context: ReadContext,
    locate: Callable[[JsonPath], Location] = _locate_in_dict,
    unpack: Callable[[Any], Any] | None = None,
) -> Iterator[BallotBatch]:
    context.summary.format = "problem file (JSON)" if context.name else "problem"
    root: JsonPath = ()
    if isinstance(document, dict) and "problem" in document and "ballots" not in document:
        document, root = document["problem"], ("problem",)
    if not isinstance(document, dict) or not isinstance(document.get("ballots"), list | tuple):
        raise context.make_error(locate(root), _describe_other_document(document))
    _read_parameters(document, context, lambda field: locate((*root, field)))
    parser, ballots = RankingParser(context.candidates), document["ballots"]

    def parse_batch(start: int) -> BallotBatch:
        report_progress("Counting ballots", start, len(ballots))
        records = ballots[start : start + _BALLOTS_PER_BATCH]
        return context.parse_records(
            lambda part: _parse_ballots(part, parser),
            records if unpack is None else list(map(unpack, records)),
            lambda index: locate((*root, "ballots", start + index)),
        )

    return map(parse_batch, range(0, len(ballots), _BALLOTS_PER_BATCH))


def _describe_other_document(document: Any) -> str:
    for key, vendor in _CAST_VOTE_RECORDS.items():
        if isinstance(document, dict) and key in document:
            return (
                f"the file appears to be a {vendor} JSON cast vote record, which is not "
                "supported; export the record as CSV"
            )
    return (
        'there is no list of "ballots"; write a problem such as '
        '{"candidates": ["A", "B"], "ballots": [{"ranking": ["A", "B"]}]}'
    )


def _read_parameters(
    document: dict[str, Any], context: ReadContext, locate: Callable[[str], Location]
) -> None:
    parameters = {}
    for field, value in document.items():
        try:
            if field not in _FIELDS:
                _check_not_misspelt(field)
            elif field == "candidates":
                context.candidates.declare_names(_parse_candidates(value))
            elif field in ("seats", "ordered") and context.options.format_1:
                continue  # Format 1 ignored these fields.
            elif field != "ballots" and value is not None:
                parameters[field] = _PARAMETER_PARSERS[field](value)
            if "beta" in parameters and "epsilon" in parameters:
                raise InputError("both beta and epsilon are given; keep one")
        except InputError as error:
            raise context.make_error(locate(field), error) from None
    context.set_unranked_default(parameters.pop("unranked", "last"))
    max_weight = parameters.pop("max_weight", None)
    context.max_weight = context.options.max_weight or max_weight
    context.defaults = ParameterDefaults(**parameters)


def _parse_ballots(ballots: Sequence[Any], parser: RankingParser) -> BallotBatch:
    for ballot in ballots:
        if not isinstance(ballot, dict) or "ranking" not in ballot:
            raise InputError('the ballot has no ranking; write {"ranking": ["A", "B"]}')
    fields = set().union(*ballots)
    for field in fields - _BALLOT_FIELDS:
        raise InputError(f"a ballot has no field {quote_text(field)}; use ranking, count or weight")
    batch = parser.parse_rankings([ballot["ranking"] for ballot in ballots])
    if "count" in fields:
        counts = [ballot.get("count", "1") for ballot in ballots]
        batch.counts = parse_amounts(counts, parse_positive_count)
    if "weight" in fields:
        weights = [
            parse_weight(ballot["weight"]) if "weight" in ballot else 0 for ballot in ballots
        ]
        batch.weights = RationalArray.from_values(weights)
    return batch


def _parse_candidates(value: Any) -> list[Any]:
    names = validate_candidates(value if isinstance(value, list | tuple) else "")
    if not all(type(name) in (str, int) for name in names):
        raise InputError("each candidate must be a name in quotes")
    return names


def _check_not_misspelt(field: object) -> None:
    """Other fields, such as a title, are ignored; a misspelt one would change the result."""
    import difflib

    # Released files may have fields that resemble those added later.
    fields = _FIELDS - {"seats", "ordered"}
    for intended in difflib.get_close_matches(str(field)[:40].lower(), fields, 1, cutoff=0.8):
        raise InputError(
            f"a problem has no field {quote_text(field)}; write {quote_text(intended)}"
        )
