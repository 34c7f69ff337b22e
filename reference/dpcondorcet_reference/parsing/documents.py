"""Read an untrusted JSON file, and check the shape of its values."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .numbers import MalformedInputError

MAX_FILE_BYTES = 128 * 2**20


def load_document(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise MalformedInputError(f"the file exceeds the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        document = json.loads(content, object_pairs_hook=_reject_duplicate_keys)
    except (ValueError, RecursionError) as error:
        raise MalformedInputError(f"the file is not valid JSON ({error})") from None
    if not isinstance(document, dict):
        raise MalformedInputError("the file is not a JSON object")
    return document


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A person would read the first of two equal keys, and a parser the last."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a field appears twice")
    return fields


def check_object(value: object, name: str, fields: set[str]) -> Mapping[str, Any]:
    """Return `value` if it is an object with exactly these fields."""
    if not isinstance(value, Mapping):
        raise MalformedInputError(f"{name} must be an object")
    if missing := sorted(fields - value.keys()):
        raise MalformedInputError(f"{name} lacks the field {missing[0]!a}")
    if unknown := sorted(value.keys() - fields):
        raise MalformedInputError(f"{name} has the unknown field {unknown[0][:40]!a}")
    return value


def check_list(value: object, name: str, length: int | None = None) -> list[Any]:
    if not isinstance(value, list):
        raise MalformedInputError(f"{name} must be a list")
    if length not in (None, len(value)):
        raise MalformedInputError(f"{name} must have {length:,} entries; got {len(value):,}")
    return value


def check_string(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise MalformedInputError(f"{name} must be a string")
    return value
