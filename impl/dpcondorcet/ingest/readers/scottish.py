"""The Scottish councils' BLT as CSV: count,1,3,2, and then "Candidate 1","Name","Party"."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import repeat

from ...support.errors import InputError
from ..core.amounts import parse_amounts, parse_count
from ..core.batch import BallotBatch, MarkBatch, split_marks
from ..core.candidate_registry import SKIPPED
from ..core.context import ReadContext
from ..core.lines import LineReader
from ..core.numbered import NumberedCandidates
from ..core.text import TextSource
from ..core.token_cache import TokenCache

_NAME_ROW = re.compile(r'[\s"]*+candidate\s*+(\d{1,9})\b', re.IGNORECASE)
_NUMERIC_ROW = re.compile(r'["\s]*+\d++["\s]*+[,;|\t][\d",;|.\s]*+')


def _strip_cell(cell: str) -> str:
    return cell.strip().strip('"').removesuffix(".0")


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    context.summary.format = "Scottish CSV"
    lines = LineReader(source.blocks, context)
    header = next((line for line in iter(lines.read_line, None) if line[0] != "#"), "")
    separator = max(",;\t|", key=header.count)
    count_text, seats_text = map(_strip_cell, [*header.split(separator), ""][:2])
    with context.locate_errors(lines.line_number):
        candidates = NumberedCandidates(count_text, seats_text, context)

    def parse_mark(cell: str) -> int:
        token = _strip_cell(cell)
        return candidates.codes[candidates.parse_index(token)] if token else SKIPPED

    codes = TokenCache(parse_mark)

    def parse_lines(ballot_lines: Sequence[str]) -> BallotBatch:
        counts, _, rankings = zip(*map(str.partition, ballot_lines, repeat(separator)), strict=True)
        batch = MarkBatch(*split_marks(rankings, separator, codes))
        batch.counts = parse_amounts(counts, lambda cell: parse_count(_strip_cell(cell)))
        return batch

    yield from lines.read_ballots(parse_lines, until=_NAME_ROW)
    names: dict[int, str] = {}
    for line in lines.read_while(
        lambda line: len(names) < len(candidates.codes) and _NAME_ROW.match(line)
    ):
        with context.locate_errors(lines.line_number):
            try:
                rows = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
                label, name = next(rows)[:2]
            except (csv.Error, ValueError):
                raise InputError(
                    'the row is malformed; write "Candidate 1","Name","Party"'
                ) from None
            names[candidates.parse_index(label.strip()[len("candidate") :].strip())] = name
    with context.locate_errors(lines.line_number):
        candidates.assign_names([names[index] for index in sorted(names)])
    for line in iter(lines.read_line, None):
        if _NUMERIC_ROW.fullmatch(line) or _NAME_ROW.match(line):
            with context.locate_errors(lines.line_number):
                context.reject_ambiguity(
                    "a ballot or another name follows the names; split concatenated files and "
                    "give each one, or correct the number of candidates"
                )
