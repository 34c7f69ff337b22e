"""Run the reference's verifier, and then the recount."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dpcondorcet import InputError
from dpcondorcet.toolkit import report_progress
from dpcondorcet_reference import MalformedInputError, Verification, verify_certificate

from .sources import recount_ballots


def verify_document(
    document: dict[str, Any],
    path: Path,
    records: Sequence[dict[str, Any]] = (),
    entropy: str | None = None,
    ballot_paths: Sequence[str] = (),
) -> Verification:
    """Verify the certificate that was read from `path`."""
    try:
        verification = verify_certificate(
            document, records, entropy, partial(report_progress, "Reference")
        )
    except MalformedInputError as error:
        raise InputError(f"{path} cannot be verified: {error}") from None
    if ballot_paths and verification.verdict != "fail":
        recount_ballots(verification, ballot_paths)
    return verification
