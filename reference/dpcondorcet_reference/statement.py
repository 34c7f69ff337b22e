"""What a verification established and what it did not, as JSON and as text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .commitment import OUTCOME_FIELDS
from .parsing.source import READING_FLAGS
from .verifier import Verification

READING_LABELS = {
    "format": "Format",
    "voters": "Voters",
    "direction": "Direction",
    "unranked": "Unranked candidates",
    "columns_used": "Columns used",
    "columns_left_out": "Columns left out",
    "count_column": "Count column",
    "weight_column": "Weight column",
    "dropped_names": "Names dropped",
}
_READING_DESCRIPTIONS = {
    ("direction", "ranks"): "ranks, the lowest number is best",
    ("direction", "scores"): "scores, the highest number is best",
    ("unranked", "last"): "last, tied with each other",
    ("unranked", "ignored"): "ignored, not compared with anyone",
}
DRAW_DESCRIPTIONS = {
    "none": "none is recorded.",
    "seeded": "seeded. It is NOT PRIVATE, and whoever chose the seed could choose the outcome.",
    "uncommitted": "uncommitted. The operator could have repeated it, or chosen the word.",
    "committed": "committed. The commitment binds the table, the secret and the entropy's source.",
}
_COPIED_FIELDS = (
    *("format", "candidates", "total", "mechanism", "precision", "precision_reached", "beta"),
    *("epsilon", "max_weight", "seats", "ordered", "commitment", "entropy_source"),
    *("entropy_format", "entropy", "private", *OUTCOME_FIELDS),
)
# Below this precision, the table's tolerance exceeds the bias that 64 bits of entropy leave.
LOW_PRECISION = 32
_MAX_NUMBER_LENGTH = 40


def build_statement(verification: Verification) -> dict[str, Any]:
    """The output of `verify --json`. It repeats no field of a certificate that did not verify."""
    statement = {
        "verdict": verification.verdict,
        "verified": verification.verdict == "pass",
        "claims": [{"claim": name, "holds": holds} for name, holds in verification.claims.items()],
    }
    if not statement["verified"]:
        return statement
    document = verification.document
    files = document["source"]["files"]
    if verification.readings is not None:
        files = [
            {**file, "reading": reading}
            for file, reading in zip(files, verification.readings, strict=True)
        ]
    flags = document["source"]["flags"]
    return {
        **statement,
        **{name: document[name] for name in _COPIED_FIELDS if name in document},
        "voters": _count_voters(files),
        "flags": flags,
        "flag_effects": {name: READING_FLAGS[name].effect for name in flags},
        "files": files,
        "recounted": verification.readings is not None,
        "draw": _classify_draw(document),
        "not_checked": list(_iter_unchecked_claims(verification)),
    }


def _count_voters(files: list[dict[str, Any]]) -> str | None:
    """Format 1 records only the total weight."""
    if not all("reading" in file for file in files):
        return None
    count = sum(int(file["reading"]["voters"], 0) for file in files)
    return str(count) if count < 10**4000 else hex(count)


def _classify_draw(document: Mapping[str, Any]) -> str:
    if "commitment" in document:
        return "committed"
    if "word" not in document:
        return "none"
    # Format 1 shows a seed only as a draw with epsilon that is not private.
    is_seeded = document.get("seeded", "epsilon" in document and not document["private"])
    return "seeded" if is_seeded else "uncommitted"


def _iter_unchecked_claims(verification: Verification) -> Iterator[str]:
    document, records = verification.document, verification.records
    if verification.readings is None:
        yield "the ballot files have these hashes, and give these voters and margins"
    yield "the ballots are genuine and complete, and the reading flags are the announced ones"
    if "commitment" not in document:
        if "word" in document:
            yield "the word was random, and was drawn only once"
        return
    if not records:
        yield "this commitment is the one in the public record"
    elif "entropy" in document and not any("entropy" in record for record in records):
        yield "this outcome is the published one, since the given record holds none"
    yield "this commitment, and no other, was published before the entropy was known"
    if "entropy" in document and not verification.is_entropy_witnessed:
        yield "this entropy is what its source produced"
    if (precision := document["precision"]) < LOW_PRECISION:
        yield f"the operator did not use the table's tolerance of 2^-{precision} to bias the draw"


def format_statement(statement: Mapping[str, Any]) -> Iterator[str]:
    """Lines for a terminal. `repr` keeps the operator's text inert."""
    if not statement["verified"]:
        yield _format_failure(statement)
        return
    yield (
        f"VERIFIED: the table is within total variation 2^-{statement['precision']} of the "
        f"{statement['mechanism']} distribution of these margins "
        f"(it reaches 2^-{statement['precision_reached']})."
    )
    yield f"Privacy: {describe_privacy(statement)}"
    yield f"Candidates ({len(statement['candidates']):,}): {_quote_all(statement['candidates'])}"
    if "seats" in statement:
        yield f"Seats: {statement['seats']}{', in order' if statement['ordered'] else ''}"
    yield f"Voters: {describe_voters(statement)}"
    yield f"Reading flags:{'' if statement['flags'] else ' none'}"
    for name, value in statement["flags"].items():
        yield f"  {format_flag(name, value)}: {READING_FLAGS[name].effect}"
    for file in statement["files"]:
        origin = "Recounted" if statement["recounted"] else "As recorded"
        yield f"{origin}: {file['name']!r}, SHA-256 {file['sha256']}"
        for label, description in describe_reading(file.get("reading", {})):
            yield f"  {label}: {description}"
    yield from _format_draw(statement)
    for claim in statement["not_checked"]:
        yield f"Not checked: {claim}."


def _format_failure(statement: Mapping[str, Any]) -> str:
    is_false = statement["verdict"] == "fail"
    result = False if is_false else None
    claim = next(entry["claim"] for entry in statement["claims"] if entry["holds"] is result)
    if is_false:
        return f"FAILED: this claim is false: {claim}."
    return f"NO VERDICT: this claim is undecided at the reference's precision cap: {claim}."


def describe_privacy(statement: Mapping[str, Any]) -> str:
    if "epsilon" not in statement:
        return f"none is claimed; beta is {abbreviate_number(statement['beta'])}."
    epsilon = abbreviate_number(statement["epsilon"])
    if statement["draw"] == "seeded":
        return f"none. The table is calibrated to epsilon {epsilon}, but the draw was seeded."
    return (
        f"the table meets the floor condition for epsilon {epsilon} and delta 0, for voters of "
        f"weight up to {abbreviate_number(statement['max_weight'])}."
    )


def describe_voters(statement: Mapping[str, Any]) -> str:
    voters, total = statement["voters"], abbreviate_number(statement["total"])
    if voters is None:
        return f"{total}, by total weight"
    if voters == statement["total"]:
        return total
    return f"{abbreviate_number(voters)}, of total weight {total}"


def describe_reading(reading: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A label and a description for each field that applies to the file."""
    for name, label in READING_LABELS.items():
        if not (value := reading.get(name)):
            continue
        if name == "voters":
            yield label, abbreviate_number(value)
        elif isinstance(value, list):
            yield label, _quote_all(value)
        else:
            yield label, _READING_DESCRIPTIONS.get((name, value), repr(value))


def format_flag(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is True:
        return flag
    return f"{flag} {_quote_all(value) if isinstance(value, list) else repr(value)}"


def _format_draw(statement: Mapping[str, Any]) -> Iterator[str]:
    yield f"Draw: {DRAW_DESCRIPTIONS[statement['draw']]}"
    if statement["draw"] == "committed":
        yield f"  Commitment: {statement['commitment']}"
        yield f"  Entropy source: {statement['entropy_source']!r} ({statement['entropy_format']})"
        yield f"  Entropy: {statement.get('entropy', 'not revealed yet, so there is no outcome')}"
    if winners := get_winners(statement):
        yield f"The word elects {_quote_all(winners)}."


def get_winners(document: Mapping[str, Any]) -> list[str]:
    return [document["winner"]] if "winner" in document else list(document.get("winners", ()))


def abbreviate_number(text: str) -> str:
    if len(text) < _MAX_NUMBER_LENGTH:
        return text
    return f"{text[:12]}...{text[-12:]} ({len(text):,} characters)"


def _quote_all(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
