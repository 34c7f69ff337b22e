"""Atomic file writes, readable by the owner alone where the content is confidential."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .errors import InputError


def write_atomically(path: Path, content: bytes, *, confidential: bool) -> None:
    """Replace `path` with `content`, or leave it unchanged. On return the write is durable."""
    with _create_temporary_file(path, 0o600 if confidential else 0o666) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        file.close()
        os.replace(file.name, path)
    with suppress(OSError):  # Windows and some file systems cannot sync a directory
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def check_writable(path: Path) -> None:
    """Raise the error that `write_atomically` would raise for this path, and change nothing."""
    with _create_temporary_file(path, 0o600):
        pass


@contextmanager
def _create_temporary_file(path: Path, mode: int) -> Iterator[BinaryIO]:
    """A new file beside `path`, deleted on exit. An OSError names `path` and not this file."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file; name a file to write")
    temporary_path = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(temporary_path, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            temporary_path.unlink()
