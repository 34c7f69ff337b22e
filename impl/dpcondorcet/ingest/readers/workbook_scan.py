"""A scan of a workbook's XML before it is loaded, for its size and for cells without a value.

The library holds a sheet as one rectangle, and copies a shared string into every cell that uses
it, so a small file could take gigabytes.
"""

import html
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, TypeAlias
from xml.etree import ElementTree

from ...support.errors import InputError
from ...support.limits import (
    MAX_COLUMNS,
    MAX_WORKBOOK_BYTES,
    MAX_WORKBOOK_CELLS,
    MAX_WORKBOOK_TEXT_BYTES,
)
from ...support.progress import report_progress

# For each column from 0, the first and last row from 1 that has a formula without a usable value.
UnreadableCells: TypeAlias = dict[int, tuple[int, int]]

TOO_LARGE = (
    f"the workbook exceeds the limits of {MAX_WORKBOOK_BYTES // 10**6} MB unpacked, "
    f"{MAX_WORKBOOK_TEXT_BYTES // 10**6} MB of text in a sheet's cells, and {MAX_WORKBOOK_CELLS:,} "
    "cells up to the last that is filled; save the ballot columns as CSV"
)

_XLSX_ELEMENT = re.compile(
    rb"""<(?:\w++:)?(row|c)\b(?:[^<>]{0,200}?\sr=["']([A-Za-z]*+)(\d{1,10}+))?([^<>]*+)>"""
    rb"(\s*+<(?:\w++:)?f\b[^<>]*?(?:/>|>[^<]*+</[^<>]++>)\s*+(?:<(?:\w++:)?v\b[^<>]*+>[^<]?)?)?"
)
# A namespace prefix, or a formula. Each pattern starts with a rare character, for speed.
_FULL_SCAN_PATTERNS = re.compile(rb":c\b"), re.compile(rb"f(?<=<f)\b")
_SHARED_STRING_CELL = re.compile(rb"""t=["']s["'][^<>]*+>\s*+<(?:\w++:)?v[^<>]*+>\s*+(\d{1,10})""")
# Each pattern matches a cell outside one rectangle that is within the limit: up to J999999,
# Z299999, BZ99999 or ZZ9999.
_OUTSIDE_PATTERNS = [
    re.compile(rb'<c\b(?! r="%s")' % inside)
    for inside in (
        rb"[A-J]\d{1,6}+",
        rb"[A-Z][12]?\d{1,5}",
        rb"[AB]?[A-Z]\d{1,5}+",
        rb"[A-Z]{1,2}\d{1,4}+",
    )
]

_ODS_ELEMENT = re.compile(
    rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^<>]*+)>"
    rb"""|<text:s\s[^<>]*?text:c=["'](\d{1,18})"""
)
_ODS_REPEAT = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")
_ODS_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")


class WorkbookScanner:
    def __init__(self, file: IO[bytes]) -> None:
        is_archive = file.read(2) == b"PK"
        self._file_size = file.seek(0, 2)
        self._archive = zipfile.ZipFile(file) if is_archive else None
        self._members = (
            {name.lower(): name for name in self._archive.namelist()} if self._archive else {}
        )
        self.has_pictures = any("/media/" in name or "pictures/" in name for name in self._members)
        self._ods_cells: dict[str, UnreadableCells] = {}

    def check_package(self) -> None:
        """Check what the library reads when it opens the file, which for ODS is every sheet."""
        members = self._archive.infolist() if self._archive else []
        if max(self._file_size, sum(member.file_size for member in members)) > MAX_WORKBOOK_BYTES:
            raise InputError(TOO_LARGE)
        if self._archive is not None and "xl/workbook.xml" not in self._members:
            self._scan_ods()

    def scan_sheet(self, name: str) -> UnreadableCells:
        if "xl/workbook.xml" not in self._members:
            return self._ods_cells.get(name, {})
        member = self._find_sheet_member(name)
        needs_full_scan, is_outside, shared_cell_count = False, False, 0
        for chunk in self._iter_chunks(member):
            shared_cell_count += chunk.count(b't="s"') + (b"'" in chunk and chunk.count(b"t='s'"))
            needs_full_scan |= any(pattern.search(chunk) for pattern in _FULL_SCAN_PATTERNS)
            is_outside = is_outside or bool(_OUTSIDE_PATTERNS[0].search(chunk))
        if is_outside and not needs_full_scan:
            needs_full_scan = all(
                any(map(pattern.search, self._iter_chunks(member)))
                for pattern in _OUTSIDE_PATTERNS[1:]
            )
        if shared_cell_count:
            self._check_shared_strings(member, shared_cell_count)
        return self._scan_xlsx_cells(member) if needs_full_scan else {}

    def _find_sheet_member(self, name: str) -> str:
        sheets = ElementTree.fromstring(self._read_member("xl/workbook.xml")).findall(".//{*}sheet")
        attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
        identifier = next(value for key, value in attributes.items() if key.endswith("}id"))
        relations = ElementTree.fromstring(self._read_member("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in relations if each.get("Id") == identifier)
        if not target.lstrip("/").startswith("xl/"):
            target = posixpath.join("xl", target)
        return posixpath.normpath(target).lstrip("/").lower()

    def _read_member(self, member: str) -> bytes:
        assert self._archive is not None
        return self._archive.read(self._members[member])

    def _iter_chunks(self, member: str, boundary: bytes = b"row>") -> Iterator[bytes]:
        """Yield a member in chunks that end after `boundary`."""
        assert self._archive is not None
        info, remainder = self._archive.getinfo(self._members[member]), list[bytes]()
        with self._archive.open(info) as stream:
            while chunk := stream.read(1 << 20):
                report_progress("Checking the workbook", stream.tell(), info.file_size)
                if (end := chunk.rfind(boundary)) >= 0:
                    yield b"".join([*remainder, chunk[: end + len(boundary)]])
                    remainder, chunk = [], chunk[end + len(boundary) :]
                remainder.append(chunk)
        yield b"".join(remainder)

    def _check_shared_strings(self, member: str, cell_count: int) -> None:
        if "xl/sharedstrings.xml" not in self._members:
            return
        lengths: list[int] = []
        for chunk in self._iter_chunks("xl/sharedstrings.xml", b"si>"):
            lengths += map(len, re.split(rb"<(?:\w++:)?si\b", chunk)[1:])
        markup_length = len(b"><t></t></si>")
        if (max(lengths, default=0) - markup_length) * cell_count <= MAX_WORKBOOK_TEXT_BYTES:
            return
        total_length = 0
        for chunk in self._iter_chunks(member):
            for index, use_count in Counter(_SHARED_STRING_CELL.findall(chunk)).items():
                total_length += (lengths[int(index)] - markup_length) * use_count
            if total_length > MAX_WORKBOOK_TEXT_BYTES:
                raise InputError(TOO_LARGE)

    def _scan_xlsx_cells(self, member: str) -> UnreadableCells:
        unreadable: UnreadableCells = {}
        row = column = width = height = 0
        for chunk in self._iter_chunks(member):
            # A row or a cell without a reference follows the previous one.
            for tag, letters, digits, attributes, formula in _XLSX_ELEMENT.findall(chunk):
                if tag == b"row":
                    row, column = int(digits or row + 1), 0
                    continue
                column = _parse_column(letters[:8]) if letters else column + 1
                if not attributes.endswith(b"/"):
                    width, height = max(width, column), max(height, int(digits or row))
                # An empty string is a valid cached value.
                if formula.rstrip().endswith(b">") and not re.search(
                    rb"t=.(?:inlineS|s)tr", attributes
                ):
                    _record_cell(unreadable, column - 1, int(digits or row))
            if width * height > MAX_WORKBOOK_CELLS:
                raise InputError(TOO_LARGE)
        return unreadable

    def _scan_ods(self) -> None:
        unreadable: UnreadableCells = {}
        row = column = width = row_repeat = cell_total = earlier_cells = text_length = copies = 0
        for chunk in self._iter_chunks("content.xml", b"table-row>"):
            position = 0
            for match in _ODS_ELEMENT.finditer(chunk):
                # Repeated cells are expanded, each with a copy of its text.
                text_length += copies * max(0, match.start() - position - 40)
                position = match.end()
                tag, attributes, spaces = match.groups(b"")
                repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
                if spaces:
                    text_length += max(copies, 1) * int(spaces)
                elif tag == b"table":
                    name = (
                        html.unescape(found[2].decode())
                        if (found := _ODS_NAME.search(attributes))
                        else ""
                    )
                    unreadable = self._ods_cells.setdefault(name, {})
                    row = width = row_repeat = copies = 0
                    earlier_cells = cell_total
                elif tag == b"table-row":
                    row, column, row_repeat, copies = row + repeat, 0, repeat, 0
                else:
                    column, has_value = column + repeat, b"office:value-type" in attributes
                    is_filled = (
                        has_value or b"table:formula" in attributes or b"value=" in attributes
                    )
                    copies = repeat * row_repeat if is_filled else 0
                    if is_filled:
                        text_length += copies * max(0, len(attributes) - 200)
                        width = max(width, column)
                        cell_total = earlier_cells + width * row
                    if b'value-type="error"' in attributes or (
                        b"table:formula" in attributes and not has_value
                    ):
                        _record_cell(unreadable, column - 1, row)
            text_length += copies * max(0, len(chunk) - position - 60)
            copies = 0
            if cell_total > MAX_WORKBOOK_CELLS or text_length > MAX_WORKBOOK_TEXT_BYTES:
                raise InputError(TOO_LARGE)


def _record_cell(cells: UnreadableCells, column: int, row: int) -> None:
    cells[column] = cells.get(column, (row, row))[0], row


@lru_cache(maxsize=MAX_COLUMNS)
def _parse_column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters.upper())))
