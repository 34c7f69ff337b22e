"""Read and write the harness's JSON files."""

import json
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dpcondorcet import InputError
from dpcondorcet.toolkit import truncate_text, write_atomically
from dpcondorcet_reference import MalformedInputError, load_document

_PACKAGES = ("dpcondorcet", "python-flint", "numpy", "mpmath", "hypothesis", "scipy")
_LONG_NUMBER = re.compile(r"([0-9a-f]{16})[0-9a-f]{24,}([0-9a-f]{12})")

T = TypeVar("T")


def get_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}


def read_json(path: Path) -> dict[str, Any]:
    try:
        return load_document(path)
    except MalformedInputError as error:
        raise InputError(f"{path}: {error}; restore the file or remove it") from None


def convert_document(document: object, record_type: type[T], path: Path) -> T:
    """Validate a document that was read from `path`, and return it as a record."""
    try:
        return msgspec.convert(document, record_type)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(
            f"{path} is not a valid {record_type.__name__} file: {truncate_text(error, 200)}; "
            "restore the file or remove it"
        ) from None


def write_json(path: Path, document: object) -> None:
    write_atomically(path, encode_json(document), confidential=False)


def encode_json(document: object) -> bytes:
    """Put each entry of the top two levels on its own line, so that diffs are short."""
    return (_format_json(msgspec.to_builtins(document), depth=2) + "\n").encode()


def _format_json(value: object, depth: int, indent: str = "") -> str:
    inner = indent + " "
    if depth and value and isinstance(value, dict):
        entries = (
            f"{json.dumps(key)}: {_format_json(item, depth - 1, inner)}"
            for key, item in value.items()
        )
        brackets = "{}"
    elif depth and value and isinstance(value, list):
        entries, brackets = (_format_json(item, depth - 1, inner) for item in value), "[]"
    else:
        return json.dumps(value, allow_nan=False)
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(entries) + f"\n{indent}{brackets[1]}"


def format_abridged_json(value: object, max_length: int = 700) -> str:
    """Format JSON for display: elide the middle of long numbers, and escape angle brackets."""
    text = _LONG_NUMBER.sub(r"\1…\2", json.dumps(value, ensure_ascii=False))
    return truncate_text(text, max_length).replace("<", r"\u003c").replace(">", r"\u003e")
