"""Validate a subject's replies and convert them to records."""

import re
from typing import Any

import msgspec

from dpcondorcet.toolkit import truncate_text
from dpcondorcet_reference import Table

from ..records.counterexamples import JsonObject
from ..records.hello import Hello, Limits
from ..records.outcomes import ViolationError

_HEX_INTEGER = re.compile(r"0x[0-9a-fA-F]+")


def parse_reply(reply: object) -> JsonObject:
    if not isinstance(reply, dict):
        raise _build_reply_error("it is not a JSON object", reply)
    if reply.get("error") is not None:
        message = truncate_text(reply["error"], 300)
        reason = f"The subject replied with an error: {message}"
        raise ViolationError("error", reason, "a reply", message)
    return reply


def parse_hello(reply: JsonObject, default_name: str) -> tuple[Hello, list[str]]:
    """Return the declaration, and the names of the fields that the protocol does not define."""
    fields = {name: value for name, value in reply.items() if value is not None}
    fields["name"] = truncate_text(fields.get("name", default_name), 200)
    if "version" in fields:
        fields["version"] = truncate_text(fields["version"], 200)
    try:
        hello = msgspec.convert(fields, Hello)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise _build_reply_error(str(error), reply) from None
    unknown_fields = [name for name in fields if name not in Hello.__struct_fields__]
    unknown_fields += [
        f"limits.{name}"
        for name in fields.get("limits", ())
        if name not in Limits.__struct_fields__
    ]
    return hello, list(map(truncate_text, unknown_fields))


def parse_table(reply: JsonObject, outcome_count: int) -> Table:
    bits, hex_cells = reply.get("bits"), _parse_list(reply, "cells", str, outcome_count)
    if type(bits) is not int or bits < 0:
        raise _build_reply_error('"bits" is not a non-negative integer', reply)
    if not all(map(_HEX_INTEGER.fullmatch, hex_cells)):
        raise _build_reply_error('a cell is not a string such as "0x1f"', reply)
    cells = [int(text, 16) for text in hex_cells]
    total = sum(cells)
    if total.bit_count() != 1 or total.bit_length() != bits + 1:
        provided = {"sum": hex(total), "bits": bits, "cells": hex_cells}
        reason = f"The cells do not sum to 2^{bits}."
        raise ViolationError("table", reason, f"a sum of 2^{bits}", provided)
    return Table(bits, cells)


def parse_winners(reply: JsonObject, word_count: int) -> list[int]:
    return _parse_list(reply, "winners", int, word_count)


def parse_counts(reply: JsonObject, outcome_count: int, sample_size: int) -> list[int]:
    counts = _parse_list(reply, "counts", int, outcome_count)
    if min(counts) < 0 or sum(counts) != sample_size:
        raise _build_reply_error(f'"counts" must be at least 0 and sum to {sample_size:,}', reply)
    return counts


def _parse_list(reply: JsonObject, field: str, item_type: type, length: int) -> list[Any]:
    values = reply.get(field)
    if not isinstance(values, list) or not set(map(type, values)) <= {item_type}:
        type_name = "strings" if item_type is str else "integers"
        raise _build_reply_error(f'"{field}" is not a list of {type_name}', reply)
    if len(values) != length:
        raise _build_reply_error(f'"{field}" has {len(values)} entries; expected {length}', reply)
    return values


def _build_reply_error(defect: str, reply: object) -> ViolationError:
    reason = f"The reply is malformed: {defect}."
    return ViolationError("reply", reason, "a valid reply", truncate_text(reply, 500))
