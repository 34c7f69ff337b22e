"""Write a file that the user named, without overwriting a recorded draw or commitment."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from dpcondorcet import InputError
from dpcondorcet.toolkit import check_writable, write_atomically

_PROTECTED_FIELDS = frozenset({"word", "winner", "winners", "secret", "commitment"})
# Byte-order marks, the zero bytes of UTF-16, and whitespace.
_JSON_PADDING = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"


def check_output(path: Path) -> None:
    """Raise now the error that `write_output` would raise after the work."""
    check_writable(path)
    check_replaceable(path)


def write_output(path: Path, content: bytes, *, confidential: bool = False) -> None:
    with lock_parent_directories(path):
        check_replaceable(path)
        write_atomically(path, content, confidential=confidential)


def check_replaceable(path: Path) -> None:
    """Raise InputError if the file records a draw or a commitment, or might."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        if not file.read(4096).lstrip(_JSON_PADDING).startswith(b"{"):
            return
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not valid UTF-8 JSON and may be a damaged certificate, so it is not "
            "overwritten; name another file or remove it"
        ) from None
    if not _PROTECTED_FIELDS.isdisjoint(fields):
        raise InputError(
            f"{path} records a draw or a commitment and is never overwritten; name another file"
        )


@contextmanager
def lock_parent_directories(*paths: Path) -> Iterator[None]:
    """Serialise commands that check and then write these paths. Windows has no such lock."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            # A fixed order prevents deadlock.
            for directory in sorted({path.parent.resolve() for path in paths}):
                descriptor = os.open(directory, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
