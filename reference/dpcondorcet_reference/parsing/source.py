"""The form of a certificate's `source`: the ballot files and how they were read."""

import re
from typing import NamedTuple

from .documents import check_list, check_object, check_string
from .numbers import MalformedInputError


class ReadingFlag(NamedTuple):
    value_type: type
    effect: str


READING_FLAGS = {
    "candidates": ReadingFlag(list, "the operator declared the candidates and their order"),
    "ignore_unlisted": ReadingFlag(bool, "names that are not on the candidate list are DROPPED"),
    "unranked": ReadingFlag(str, "sets whether unranked candidates come last or are not compared"),
    "scores": ReadingFlag(bool, "the HIGHEST number is best, which reverses a table of ranks"),
    "ranks": ReadingFlag(bool, "the lowest number is best"),
    "format": ReadingFlag(str, "the operator chose the format"),
    "columns": ReadingFlag(str, "only these columns are read, and all others are LEFT OUT"),
    "ignore_columns": ReadingFlag(str, "these columns are LEFT OUT"),
    "count_column": ReadingFlag(str, "each row counts as many voters as this column states"),
    "weight_column": ReadingFlag(str, "each row has the weight that this column states"),
    "header": ReadingFlag(bool, "the first row is the header, and is not counted"),
    "no_header": ReadingFlag(bool, "the first row is a ballot"),
    "separator": ReadingFlag(str, "the operator chose the character between cells"),
    "sheet": ReadingFlag(str, "only this sheet of the workbook is read"),
    "encoding": ReadingFlag(str, "the operator chose the text encoding"),
    "max_weight": ReadingFlag(str, "no voter may weigh more, and a larger bound adds more noise"),
}
_NAME_LISTS = ("columns_used", "columns_left_out", "dropped_names")
_OPTIONAL_NAMES = ("count_column", "weight_column")


def check_source(value: object, version: int) -> None:
    source = check_object(value, "source", {"files", "flags"})
    if not check_list(source["files"], "source.files"):
        raise MalformedInputError("source.files must not be empty")
    for file in source["files"]:
        fields = {"name", "sha256", "reading"} if version > 1 else {"name", "sha256"}
        check_object(file, "an entry of source.files", fields)
        check_string(file["name"], "a file's name")
        if not re.fullmatch("[0-9a-f]{64}", check_string(file["sha256"], "sha256")):
            raise MalformedInputError("sha256 must be 64 lower-case hexadecimal digits")
        if version > 1:
            _check_reading(file["reading"])
    _check_flags(source["flags"])


def _check_flags(flags: object) -> None:
    if not isinstance(flags, dict):
        raise MalformedInputError("source.flags must be an object")
    for name, value in flags.items():
        flag = READING_FLAGS.get(name)
        if flag is None or type(value) is not flag.value_type or value is False:
            raise MalformedInputError(f"source.flags has the invalid entry {name[:40]!a}")
    for name in flags.get("candidates", ()):
        check_string(name, "an entry of source.flags.candidates")


def _check_reading(value: object) -> None:
    fields = {"format", "voters", "direction", "unranked", *_NAME_LISTS, *_OPTIONAL_NAMES}
    reading = check_object(value, "a file's reading", fields)
    check_string(reading["format"], "reading.format")
    voters = check_string(reading["voters"], "reading.voters")
    if not re.fullmatch("0|[1-9][0-9]{0,3999}|0x[0-9a-f]+", voters):
        raise MalformedInputError("reading.voters must be a non-negative integer")
    if reading["direction"] not in ("ranks", "scores", None):
        raise MalformedInputError("reading.direction must be 'ranks', 'scores' or null")
    if reading["unranked"] not in ("last", "ignored"):
        raise MalformedInputError("reading.unranked must be 'last' or 'ignored'")
    for field in _NAME_LISTS:
        for name in check_list(reading[field], f"reading.{field}"):
            check_string(name, f"an entry of reading.{field}")
    for field in _OPTIONAL_NAMES:
        if reading[field] is not None:
            check_string(reading[field], f"reading.{field}")
