"""Decoding of a problem file's JSON, and the line number of a value in it."""

import json
import marshal
import re
from typing import Any, TypeAlias

from ...support.errors import InputError
from ...support.escaping import quote_text
from ...support.limits import MAX_JSON_CHARACTERS
from ...support.progress import report_progress
from ..core.context import ReadContext
from ..core.text import TextSource

JsonPath: TypeAlias = tuple[str | int, ...]

# From this length on, decoded ballots are kept serialised; as objects they take 15 times the text.
_MIN_PACKED_LENGTH = 1 << 22
_SEPARATORS = re.compile(r"[\s,:]*")


def read_json_text(source: TextSource, context: ReadContext) -> str:
    parts, length = [], 0
    for _, text in source.blocks:
        parts.append(text)
        length += len(text)
        if length > MAX_JSON_CHARACTERS:
            raise context.make_error(
                None,
                f"the JSON exceeds the limit of {MAX_JSON_CHARACTERS // 10**6} MB; split it, or "
                "use a format with one ballot per line",
            )
    return "".join(parts)


def decode_json(text: str, context: ReadContext) -> Any:
    """Decode `text`. A ballot may be returned as bytes, which `unpack_ballot` restores."""
    ballot_count = 0

    def build_packed_object(members: list[tuple[str, Any]]) -> Any:
        nonlocal ballot_count
        value = _build_object(members)
        ballot_count += 1
        if not ballot_count % 8192:
            report_progress("Reading ballots", ballot_count, None)
        return marshal.dumps(value) if "ranking" in value and "ballots" not in value else value

    hook = build_packed_object if len(text) >= _MIN_PACKED_LENGTH else _build_object
    try:
        return _create_decoder(hook).decode(text)
    except json.JSONDecodeError as error:
        message = f"the JSON is malformed or truncated ({error.msg}); correct it"
        raise context.make_error(error.lineno, message) from None
    except InputError as error:
        raise context.make_error(None, error) from None
    except (RecursionError, ValueError):
        raise context.make_error(None, "the JSON is nested too deeply for a problem file") from None


def unpack_ballot(ballot: Any) -> Any:
    return marshal.loads(ballot) if type(ballot) is bytes else ballot


def _create_decoder(hook: Any) -> json.JSONDecoder:
    # Numbers stay text, so that 0.1 is 1/10 and no integer is too long.
    return json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=hook
    )


def _build_object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(members)
    if len(value) < len(members):
        seen: set[str] = set()
        for name, _ in members:
            if name in seen:
                raise InputError(f"the field {quote_text(name)} is given twice; keep one")
            seen.add(name)
    return value


def find_line(text: str, path: JsonPath) -> int:
    """Return the line of the value at `path` in valid JSON."""
    decoder = _create_decoder(lambda members: None)

    def skip_separators(position: int) -> int:
        match = _SEPARATORS.match(text, position)
        return match.end() if match else position

    def skip_value(position: int) -> int:
        return skip_separators(decoder.raw_decode(text, position)[1])

    position = skip_separators(0)
    for step in path:
        position = skip_separators(position + 1)
        if isinstance(step, int):
            for _ in range(step):
                position = skip_value(position)
            continue
        while decoder.raw_decode(text, position)[0] != step:
            position = skip_value(skip_value(position))
        position = skip_value(position)
    return text.count("\n", 0, position) + 1
