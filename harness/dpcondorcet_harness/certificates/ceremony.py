"""The operator's side of commit and reveal. The protocol itself is the reference's.

Both steps write the certificate first, because the public record can be rebuilt from it.
"""

import secrets
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dpcondorcet import InputError
from dpcondorcet.toolkit import check_writable, report_progress, write_atomically
from dpcondorcet_reference import (
    SALT_BYTES,
    Verification,
    build_public_record,
    compute_commitment,
    normalize_entropy,
    verify_exact_claims,
)

from ..records.documents import encode_json, read_json
from ..records.saving import check_replaceable, lock_parent_directories
from .building import FalseClaimError, encode_certificate
from .records import Certificate


def check_commit_outputs(certificate_path: Path, record_path: Path) -> dict[str, Any] | None:
    """Raise InputError unless `commit` may write both paths.

    Return the committed certificate that an interrupted `commit` left without a record, if any.
    """
    _check_distinct(certificate_path, record_path)
    for path in (certificate_path, record_path):
        check_writable(path)
    check_replaceable(record_path)
    try:
        check_replaceable(certificate_path)
    except InputError:
        existing = read_json(certificate_path)
        if "salt" not in existing:
            raise
        return existing
    return None


def commit_to_certificate(
    certificate: Certificate, certificate_path: Path, record_path: Path
) -> dict[str, Any]:
    """Add a secret word and the commitment, write both files, and return the public record."""
    with lock_parent_directories(certificate_path, record_path):
        if existing := check_commit_outputs(certificate_path, record_path):
            document = existing
            _check_same_election(certificate, existing, certificate_path)
        else:
            salt = secrets.token_bytes(SALT_BYTES)
            secret = hex(secrets.randbits(certificate.bits))
            document = replace(certificate, secret=secret, salt=salt.hex()).to_json()
            document["commitment"] = compute_commitment(document, salt)
            write_atomically(certificate_path, encode_certificate(document), confidential=True)
        record = build_public_record(document)
        write_atomically(record_path, encode_json(record), confidential=False)
    return record


def _check_same_election(certificate: Certificate, existing: dict[str, Any], path: Path) -> None:
    fields = certificate.to_json()
    if any(existing.get(name) != fields[name] for name in fields.keys() - {"versions"}):
        raise InputError(
            f"{path} is committed to other ballots or parameters and is never overwritten; "
            "name another file"
        )
    _require_verified(verify_exact_claims(existing))


def reveal_outcome(certificate_path: Path, record_path: Path, entropy_text: str) -> dict[str, Any]:
    """Record the entropy and the outcome in both files, and return the public record."""
    _check_distinct(certificate_path, record_path)
    # Replacing a symbolic link would leave its target open to a second reveal.
    certificate_path, record_path = certificate_path.resolve(), record_path.resolve()
    with lock_parent_directories(certificate_path, record_path):
        document = read_json(certificate_path)
        if "commitment" not in document or "margins" not in document:
            raise InputError(f"{certificate_path} is not a certificate that `commit` wrote")
        records = [read_json(record_path)] if record_path.exists() else []
        if any(record.get("commitment") != document["commitment"] for record in records):
            raise InputError(f"{record_path} is not the public record of {certificate_path}")
        entropy = normalize_entropy(entropy_text, document.get("entropy_format"))
        for source in (document, *records):
            if source.get("entropy", entropy) != entropy:
                raise InputError(
                    f"this draw was already revealed with the entropy {source['entropy']}, "
                    "and cannot be repeated with another"
                )
        report_progress("Checking the commitment", 0, None)
        verification = verify_exact_claims(document, records, entropy)
        report_progress("Saving", 0, None)
        _require_verified(verification)
        revealed = dict(verification.document)
        record = build_public_record(revealed)

        writes = []
        if revealed != document:
            writes.append((certificate_path, encode_certificate(revealed), True))
        if [record] != records:
            writes.append((record_path, encode_json(record), False))
        for path, _, _ in writes:
            check_writable(path)
        for path, content, confidential in writes:
            write_atomically(path, content, confidential=confidential)
    return record


def _check_distinct(certificate_path: Path, record_path: Path) -> None:
    # Some file systems ignore case.
    if str(certificate_path.resolve()).casefold() == str(record_path.resolve()).casefold():
        raise InputError(
            f"the certificate and --public must be different files; got {record_path} for both"
        )


def _require_verified(verification: Verification) -> None:
    for claim, holds in verification.claims.items():
        if not holds:
            raise FalseClaimError(claim)
