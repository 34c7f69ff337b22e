"""How the certificate commands report the reference's errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import print_notice
from dpcondorcet_reference import MalformedInputError

from ..certificates.building import FalseClaimError
from ..records.outcomes import Verdict


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except MalformedInputError as error:
        raise InputError(str(error)) from None
    except FalseClaimError as error:
        print_notice(f"FAILED: this claim is false: {error}. Nothing was written.")
        raise SystemExit(Verdict.FAIL.exit_code) from None
