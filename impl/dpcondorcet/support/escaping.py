"""Escaping of user input for display."""

import re

# Controls, line separators, direction overrides, lone surrogates and non-characters.
_UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def escape_text(value: object) -> str:
    """`value` as one line with terminal control characters escaped."""
    return _UNSAFE_CHARACTERS.sub(lambda match: ascii(match.group())[1:-1], str(value))


def truncate_text(value: object, width: int = 60) -> str:
    """`value`, escaped and truncated to `width` characters."""
    text = str(value)
    return escape_text(text if len(text) <= width else text[: width - 1] + "…")


def quote_text(value: object) -> str:
    """`value` as it appears inside a message."""
    return f"'{truncate_text(value)}'"
