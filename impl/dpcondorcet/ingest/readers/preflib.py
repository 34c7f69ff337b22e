"""PrefLib's .soc, .soi, .toc and .toi, in the current layout and the one before 2022."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...election.candidates import check_candidate_count, parse_candidate_count
from ...election.weights import Rational, RationalArray, sum_integers
from ...support.errors import InputError
from ...support.escaping import quote_text
from ...support.limits import MAX_CANDIDATES
from ...support.rationals import format_brief
from ..core.amounts import parse_amounts, parse_count
from ..core.batch import TIED, BallotBatch, MarkBatch, build_ordered_batch, split_marks
from ..core.candidate_registry import SKIPPED, disambiguate_names
from ..core.context import ReadContext
from ..core.integer_lines import parse_integer_lines
from ..core.lines import LineReader
from ..core.text import TextSource
from ..core.token_cache import TokenCache

_OPENS_TIE, _CLOSES_TIE = TIED << 1, TIED << 2
_UNKNOWN_CODE = -1
_MARK = re.compile(r"\s*+(\{?)\s*+([0-9]*+)\s*+(\}?)\s*+")
_ORDINAL_TYPES = ("soc", "soi", "toc", "toi")
_NAME_KEY = "ALTERNATIVE NAME "


@dataclass
class _Header:
    names: dict[str, str] = field(default_factory=dict)
    """By the candidate's number, without leading zeros."""
    voter_count: Rational | None = None
    voter_count_line: int = 0
    is_complete: bool = False
    """Whether every ballot must rank every candidate."""

    def add_name(self, number: str, name: str, context: ReadContext) -> None:
        number = _strip_zeros(number.strip())
        if not number.isdecimal() or number in self.names:
            raise InputError("each candidate needs a distinct number before the name")
        self.names[number] = name.strip()
        check_candidate_count(len(self.names))
        if context.candidates.is_given and name.strip():
            context.candidates.declare_names([name.strip()])  # An error gets this line's number.


def _strip_zeros(number: str) -> str:
    return number.lstrip("0") or number[:1]


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    lines = LineReader(source.blocks, context)
    header = _read_current_header(lines, context)
    is_current = bool(header.names)
    if not is_current:
        header = _read_legacy_header(lines, context)
    context.summary.format = "PrefLib" if is_current else "PrefLib, in the layout before 2022"
    with context.locate_errors(None):
        codes = context.candidates.declare_names(disambiguate_names(list(header.names.values())))
    parser = _LineParser(dict(zip(header.names, codes, strict=True)), ":" if is_current else ",")

    def check_comment(line: str) -> None:
        key, value = _split_comment(line)
        if (
            key.startswith(_NAME_KEY)
            and header.names.get(_strip_zeros(key[len(_NAME_KEY) :])) != value
        ):
            context.reject_ambiguity(
                "the names change here; split concatenated files and give each one"
            )

    voter_count = 0
    for batch in lines.read_ballots(parser.parse_lines, check_comment=check_comment):
        assert batch.counts is not None
        voter_count += sum_integers(batch.counts.numerators)
        yield batch
    # With weights, the header may give either the number of voters or their weight.
    if header.voter_count not in (None, voter_count) and context.largest_weight is None:
        raise context.make_error(
            header.voter_count_line,
            f"the header says {format_brief(header.voter_count or 0)} voters but the file holds "
            f"{format_brief(voter_count)}, so it may be truncated; copy it again or correct "
            "the header",
        )
    last_line = (lines.unterminated_line or "").strip()
    if last_line[:1].isdecimal() and (
        (is_current and last_line.endswith(","))
        or (header.is_complete and len(re.findall("[0-9]+", last_line)) <= len(codes))
    ):
        raise context.make_error(
            lines.line_number, "the last ballot is truncated; copy the file again"
        )


class _LineParser:
    def __init__(self, code_by_number: dict[str, int], count_separator: str) -> None:
        self._code_by_number, self._count_separator = code_by_number, count_separator
        self._codes = TokenCache(self._parse_mark)
        # The last entry stays unknown, and stands for every larger number.
        self._code_table = np.full(MAX_CANDIDATES + 2, _UNKNOWN_CODE, np.int16)
        for number, code in code_by_number.items():
            if len(number) < 5 and number.isascii() and int(number) <= MAX_CANDIDATES:
                self._code_table[int(number)] = code

    def parse_lines(self, lines: Sequence[str]) -> BallotBatch:
        if parsed := parse_integer_lines(lines, self._count_separator):
            counts, numbers, lengths = parsed
            codes = self._code_table.take(numbers, mode="clip")
            if codes.min() != _UNKNOWN_CODE:
                return MarkBatch(codes, lengths, counts=RationalArray(counts))
        parts = map(str.partition, lines, repeat(self._count_separator))
        count_texts, separators, rankings = zip(*parts, strict=True)
        if self._count_separator == ":" and "" in separators:
            raise InputError(
                "the line is truncated or is not a ballot; write one such as 3: 1,{2,4}"
            )
        batch = _resolve_braces(*split_marks(rankings, ",", self._codes))
        batch.counts = parse_amounts(count_texts, parse_count)
        return batch

    def _parse_mark(self, token: str) -> int:
        match = _MARK.fullmatch(token)
        if match is None or (match[2] and _strip_zeros(match[2]) not in self._code_by_number):
            raise InputError(
                f"{quote_text(token.strip())} is not the number of a candidate in the header"
            )
        code = self._code_by_number[_strip_zeros(match[2])] if match[2] else SKIPPED
        return code | (_OPENS_TIE if match[1] else 0) | (_CLOSES_TIE if match[3] else 0)


def _resolve_braces(codes: NDArray[Any], lengths: NDArray[Any]) -> MarkBatch:
    if codes.max() < TIED:
        return MarkBatch(codes, lengths)
    opens, closes = (codes & _OPENS_TIE) != 0, (codes & _CLOSES_TIE) != 0
    depth_after = opens.cumsum() - closes.cumsum()
    depth = depth_after + closes
    if depth_after.min() < 0 or depth.max() > 1 or depth_after[lengths.cumsum() - 1].any():
        raise InputError("the braces are unbalanced; write a tie as in 3: 1,{2,4}")
    return build_ordered_batch(codes & (TIED - 1) | (depth - opens) * TIED, lengths)


def _split_comment(line: str) -> tuple[str, str]:
    key, _, value = line[1:].partition(":")
    return " ".join(key.upper().split()), value.strip()


def _read_current_header(lines: LineReader, context: ReadContext) -> _Header:
    header, candidate_count = _Header(), None
    for line in lines.read_while(lambda line: line.startswith("#")):
        key, value = _split_comment(line)
        with context.locate_errors(lines.line_number):
            if key.startswith(_NAME_KEY):
                header.add_name(key[len(_NAME_KEY) :], value, context)
            elif key == "NUMBER ALTERNATIVES" and value:
                candidate_count = parse_candidate_count(value)
            elif key == "NUMBER VOTERS" and value:
                header.voter_count, header.voter_count_line = parse_count(value), lines.line_number
            elif key == "DATA TYPE" and value:
                if value.lower() not in _ORDINAL_TYPES:
                    raise InputError(
                        f"PrefLib's type {quote_text(value)} holds no rankings; give a file of "
                        f"type {', '.join(_ORDINAL_TYPES)}"
                    )
                header.is_complete = value.lower().endswith("c")
    if candidate_count is not None and not header.names:
        header.names = {str(number): "" for number in range(1, candidate_count + 1)}
    if candidate_count not in (None, len(header.names)):
        raise context.make_error(
            lines.line_number,
            f"the header says {candidate_count} alternatives but names {len(header.names)}, so it "
            "may be truncated; copy the file again or correct the header",
        )
    return header


def _read_legacy_header(lines: LineReader, context: ReadContext) -> _Header:
    def read_required_line() -> str:
        if (line := lines.read_line()) is None:
            raise context.make_error(
                lines.line_number, "the header is truncated; copy the file again"
            )
        return line

    header = _Header()
    first_line = read_required_line().rstrip(", ")
    with context.locate_errors(lines.line_number):
        if not first_line.isdecimal():
            raise InputError("no candidates are named; add lines such as # ALTERNATIVE NAME 1: Ash")
        candidate_count = parse_candidate_count(first_line)
    for _ in range(candidate_count):
        number, _, name = read_required_line().partition(",")
        with context.locate_errors(lines.line_number):
            header.add_name(number, name, context)
    totals = read_required_line().rstrip(", ").split(",")
    with context.locate_errors(lines.line_number):
        if len(totals) != 3:
            raise InputError("the line of totals is missing; write voters,sum,distinct orders")
        header.voter_count, header.voter_count_line = parse_count(totals[1]), lines.line_number
    return header
