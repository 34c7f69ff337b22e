"""The verifier. It recomputes every claim of a certificate, and trusts no number in it.

Claims are yielded lazily, so each one may assume that those before it hold.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from operator import neg
from typing import Any, TypeAlias

from .commitment import (
    MIN_ENTROPY_BITS,
    OUTCOME_FIELDS,
    SALT_BYTES,
    build_public_record,
    compute_commitment,
    derive_word,
    encode_canonically,
    normalize_entropy,
    parse_entropy_format,
)
from .model.bounds import Bounds
from .model.distance import compute_total_variation, is_at_most, iter_precisions
from .model.distribution import compute_distribution
from .model.election import Election
from .model.privacy import compute_floor_deviation, compute_floor_terms
from .model.table import select_outcome
from .parsing.certificate import Certificate, compute_resolution, parse_certificate
from .parsing.numbers import MalformedInputError, parse_positive

Document: TypeAlias = Mapping[str, Any]
Claim: TypeAlias = tuple[str, bool | None]
"""A statement, and whether it holds. None means undecided."""
ProgressCallback: TypeAlias = Callable[[int, int], None]

# Above this precision a 64-bit pass comes first, so that a grossly false claim fails quickly.
_QUICK_PASS_THRESHOLD = 4096


@dataclass
class Verification:
    """The claims that were checked, up to the first false one."""

    document: Document
    """The certificate, including the outcome if the entropy is known from elsewhere."""
    records: Sequence[Document]
    is_entropy_witnessed: bool
    claims: dict[str, bool | None] = field(default_factory=dict)
    certificate: Certificate | None = None
    """None if verification failed before the certificate was parsed."""
    readings: list[dict[str, Any]] | None = None
    """How each ballot file was read, once a recount has succeeded."""

    @property
    def verdict(self) -> str:
        if False in self.claims.values():
            return "fail"
        return "no verdict" if None in self.claims.values() else "pass"

    def check_claims(self, claims: Iterable[Claim]) -> None:
        for statement, holds in claims:
            self.claims[statement] = holds
            if holds is False:
                return

    def get_certificate(self) -> Certificate:
        if self.certificate is None:
            raise ValueError("verification failed before the certificate was parsed")
        return self.certificate


def verify_certificate(
    document: Document,
    records: Sequence[Document] = (),
    entropy: str | None = None,
    on_progress: ProgressCallback = lambda completed, total: None,
) -> Verification:
    """Check the certificate, each public record and the witnessed entropy.

    Raises MalformedInputError if a document does not have the expected form.
    """
    verification = verify_exact_claims(document, records, entropy)
    if verification.verdict == "pass":
        claims = _decide_distribution_claims(verification.get_certificate(), on_progress)
        verification.check_claims(claims)
    return verification


def verify_exact_claims(
    document: Document, records: Sequence[Document] = (), entropy: str | None = None
) -> Verification:
    """Check every claim except those that compare the table with the distribution."""
    for record in records:
        if "margins" in record or not record.keys() & {"commitment", "entropy_source"}:
            raise MalformedInputError("the file given as --public is not a public record")
    if "margins" not in document:
        raise MalformedInputError("the certificate lacks the field 'margins'")
    verification = Verification(document, records, entropy is not None)
    verification.check_claims(_iter_exact_claims(verification, entropy))
    return verification


def describe_draw(certificate: Certificate, word: int) -> dict[str, Any]:
    """The fields `winner` or `winners`, and `word`."""
    problem = certificate.problem
    indices = select_outcome(problem, certificate.table, word)
    names = [problem.election.candidates[index] for index in indices]
    outcome = {"winner": names[0]} if problem.seats is None else {"winners": names}
    return {**outcome, "word": hex(word)}


def _iter_exact_claims(verification: Verification, entropy: str | None) -> Iterator[Claim]:
    document = verification.document
    is_committed = "commitment" in document
    if verification.records or entropy is not None:
        yield "the certificate has a commitment", is_committed
    if is_committed:
        # Before parsing, so that a change to a bound field is a false claim whatever its form.
        yield from _iter_commitment_claims(document)
    certificate = verification.certificate = parse_certificate(document)
    yield from _iter_election_claims(document, certificate.problem.election)
    yield from _iter_table_claims(certificate)
    if certificate.word is not None:
        yield from _iter_draw_claims(document, certificate, certificate.word)
    if certificate.secret is not None:
        yield from _iter_reveal_claims(verification, certificate.secret, entropy)


def _iter_commitment_claims(document: Document) -> Iterator[Claim]:
    salt: Any = document.get("salt")
    yield (
        f"the salt is {SALT_BYTES} bytes in lower-case hexadecimal",
        isinstance(salt, str) and bool(re.fullmatch(f"[0-9a-f]{{{2 * SALT_BYTES}}}", salt)),
    )
    yield (
        "the commitment is the salted SHA-256 hash of the certificate",
        document["commitment"] == compute_commitment(document, bytes.fromhex(salt)),
    )
    yield "a committed draw has an epsilon", "epsilon" in document
    source = document.get("entropy_source")
    yield "the entropy source is named", isinstance(source, str) and any(map(str.isalnum, source))
    claim = f"the entropy format is valid, and holds at least {MIN_ENTROPY_BITS} bits"
    try:
        parse_entropy_format(document.get("entropy_format"))
    except MalformedInputError:
        yield claim, False
    yield claim, True


def _iter_election_claims(document: Document, election: Election) -> Iterator[Claim]:
    margins, total = election.scaled_margins, election.scaled_total
    yield (
        "the margins are antisymmetric and within a positive total",
        total > 0
        and all(
            row == list(map(neg, column)) and max(row) <= total
            for row, column in zip(margins, zip(*margins, strict=True), strict=True)
        ),
    )
    winner = election.find_condorcet_winner()
    yield (
        "condorcet_winner follows from the margins",
        document["condorcet_winner"] == (None if winner is None else election.candidates[winner]),
    )
    flags = document["source"]["flags"]
    if "candidates" in flags:
        yield "the candidates are the declared ones", flags["candidates"] == document["candidates"]
    if "max_weight" in flags and "max_weight" in document:
        yield (
            "max_weight is the one that the ballots were read with",
            parse_positive(flags["max_weight"], "max_weight")
            == parse_positive(document["max_weight"], "max_weight"),
        )


def _iter_table_claims(certificate: Certificate) -> Iterator[Claim]:
    problem, table = certificate.problem, certificate.table
    word_count = 1 << table.bits
    if certificate.scores is not None:
        space, denominator = problem.outcome_space, problem.election.denominator
        yield (
            "the groups' scores and sizes follow from the margins",
            [score * denominator for score in certificate.scores] == list(space.scores)
            and table.sizes == list(space.sizes),
        )
    yield "the cells sum to 2^bits", sum(table.cells) == word_count
    if certificate.probabilities is not None:
        # The tolerance is a relative 2^-50, plus the smallest positive float.
        yield (
            "the probabilities are the cells as floats",
            all(
                abs(probability * word_count - cell) * 2**1074 <= cell * 2**1024 + word_count
                for probability, cell in zip(certificate.probabilities, table.cells, strict=True)
            ),
        )
    tolerance = Fraction(1, 1 << problem.precision)
    yield "tv_bound ≤ 2^-precision", 0 <= certificate.tv_bound <= tolerance
    if problem.epsilon is not None and (floor := certificate.floor):
        yield (
            "the floor's gamma and eta follow from the parameters",
            (floor.gamma, floor.eta)
            == compute_floor_terms(problem.precision, problem.outcome_count, problem.epsilon),
        )
        yield "the floor's deviation_bound ≤ eta", 0 <= floor.deviation_bound <= floor.eta


def _iter_draw_claims(document: Document, certificate: Certificate, word: int) -> Iterator[Claim]:
    yield "the word has at most `bits` bits", word >> certificate.table.bits == 0
    expected = describe_draw(certificate, word)
    yield (
        "the word selects the recorded outcome",
        all(document.get(name) == expected.get(name) for name in OUTCOME_FIELDS),
    )
    # Format 1 has no field `seeded`.
    is_seeded = document.get("seeded", not document["private"])
    yield (
        "the draw is marked private exactly if it has an epsilon and no seed",
        document["private"] == ("epsilon" in document and not is_seeded),
    )


def _iter_reveal_claims(
    verification: Verification, secret: int, witnessed_entropy: str | None
) -> Iterator[Claim]:
    document, certificate = verification.document, verification.get_certificate()
    bits = certificate.table.bits
    yield "the secret has at most `bits` bits", secret >> bits == 0
    unrevealed_record = build_public_record(document, is_revealed=False)

    entropies = [file["entropy"] for file in (document, *verification.records) if "entropy" in file]
    if witnessed_entropy is not None:
        entropies.append(normalize_entropy(witnessed_entropy, document["entropy_format"]))
    if entropies:
        entropy = entropies[0]
        yield (
            "the entropy is in the canonical form of the committed format",
            parse_entropy_format(document["entropy_format"]).accepts_entropy(entropy),
        )
        word = derive_word(secret, entropy, bits)
        if certificate.word is None:
            draw = {**describe_draw(certificate, word), "private": True, "seeded": False}
            document = verification.document = {**document, "entropy": entropy, **draw}
        else:
            yield "the word follows from the secret and the entropy", certificate.word == word
            yield "a committed draw has no seed", not document["seeded"]
        if witnessed_entropy is not None:
            yield "the entropy is the witnessed one", entropies[-1] == entropy

    for record in verification.records:
        expected = build_public_record(document) if "entropy" in record else unrevealed_record
        for name in sorted(record.keys() | expected.keys()):
            # Encodings are compared because Python has 1 == 1.0 == True.
            if name not in expected or name not in record:
                yield (
                    f"the public record has exactly the expected fields (see {name[:40]!a})",
                    False,
                )
            if encode_canonically(record[name]) != encode_canonically(expected[name]):
                yield f"the public record's {name} is the certificate's", False
        yield "every field of the public record is the certificate's", True


def _decide_distribution_claims(
    certificate: Certificate, on_progress: ProgressCallback
) -> list[Claim]:
    """Raise the precision until one claim is false, all hold, or the cap is reached."""
    start, entry_count = compute_resolution(certificate.problem) + 32, len(certificate.table.cells)
    for bits in (*([64] if start > _QUICK_PASS_THRESHOLD else []), *iter_precisions(start)):
        p = compute_distribution(
            certificate.problem, bits, lambda completed: on_progress(completed, entry_count)
        )
        claims = list(_iter_distribution_claims(certificate, p))
        results = {holds for _, holds in claims}
        if False in results or None not in results:
            break
    return claims


def _iter_distribution_claims(certificate: Certificate, p: Sequence[Bounds]) -> Iterator[Claim]:
    distance = compute_total_variation(certificate.table, p)
    yield "TV(table, distribution) ≤ tv_bound", is_at_most(distance, certificate.tv_bound)
    yield (
        "TV(table, distribution) ≤ 2^-precision_reached",
        is_at_most(distance, Fraction(1, 1 << certificate.precision_reached)),
    )
    results = [
        result
        for actual, claimed in zip(p, certificate.probability_bounds, strict=True)
        for result in (
            is_at_most(actual, claimed.high),
            is_at_most(Bounds(-actual.high, -actual.low), -claimed.low),
        )
    ]
    worst = next((result for result in (False, None) if result in results), True)
    location = "" if worst else f" (see entry {results.index(worst) // 2 + 1})"
    yield f"each probability lies within its probability_bounds{location}", worst
    if floor := certificate.floor:
        deviation = compute_floor_deviation(certificate.table, p, floor.gamma)
        yield (
            "each outcome is within deviation_bound of the floored distribution",
            is_at_most(deviation, floor.deviation_bound),
        )
