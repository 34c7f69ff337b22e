"""`python -m dpcondorcet_reference CERT`: verify a certificate with mpmath alone."""

import argparse
import contextlib
import io
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from .parsing.documents import load_document
from .parsing.numbers import MalformedInputError
from .statement import build_statement, format_statement
from .verifier import verify_certificate

EXIT_CODES = {"pass": 0, "fail": 1, "no verdict": 3}
EXIT_BAD_INPUT = 2
EXIT_INTERNAL_ERROR = 3
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m dpcondorcet_reference",
        description="Verify a certificate. Exit codes: 0 every claim holds; 1 a claim is false; "
        "2 bad input; 3 no verdict or an internal error; 141 closed output pipe.",
    )
    parser.add_argument("certificate", metavar="CERT", type=Path)
    parser.add_argument(
        "--public",
        metavar="RECORD",
        type=Path,
        action="append",
        default=[],
        help="the public record of a committed draw; repeat it for each published version",
    )
    parser.add_argument("--entropy", metavar="TEXT", help="the entropy that you witnessed")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--ballots", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.ballots is not None:
        parser.error("--ballots needs the ballot readers; use `dpcondorcet-audit verify`")
    return arguments


def print_progress(completed: int, total: int) -> None:
    end = "\r" if completed < total else "\r\x1b[K"
    print(f"Verifying: {completed:,} of {total:,}", end=end, file=sys.stderr)


def print_error(message: str) -> None:
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            print(message, file=sys.stderr, flush=True)


def load_named_document(path: Path) -> dict[str, Any]:
    try:
        return load_document(path)
    except MalformedInputError as error:
        raise MalformedInputError(f"{path}: {error}") from None


def run_verifier(arguments: argparse.Namespace) -> int:
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    try:
        verification = verify_certificate(
            load_named_document(arguments.certificate),
            list(map(load_named_document, arguments.public)),
            arguments.entropy,
            print_progress if is_terminal else lambda completed, total: None,
        )
    except (MalformedInputError, OSError) as error:
        print_error(f"Error: {error}.")
        return EXIT_BAD_INPUT
    statement = build_statement(verification)
    lines = [json.dumps(statement)] if arguments.json else format_statement(statement)
    print(*lines, sep="\n", flush=True)
    return EXIT_CODES[verification.verdict]


def main() -> int:
    if sys.stdout is None:
        print_error("Error: standard output is closed.")
        return EXIT_BAD_INPUT
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return run_verifier(parse_arguments())
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except OSError as error:
        print_error(f"Error: the output cannot be written ({error}).")
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except Exception:
        print_error(f"{traceback.format_exc()}Internal error: there is no verdict.")
        return EXIT_INTERNAL_ERROR
    finally:
        discard_unwritable_output()


def discard_unwritable_output() -> None:
    """Python would replace the exit code with 120 if its final flush failed."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    sys.exit(main())
