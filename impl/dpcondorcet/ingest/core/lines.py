"""A text file as lines: one at a time for its header, then in batches for its ballots."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...election.weights import RationalArray, multiply_integers
from .batch import BallotBatch
from .context import ReadContext, Result
from .text import TextBlock, align_to_lines

# A spreadsheet saves an empty line as a run of its separator.
PADDING = ",;\t| "
_LINES_PER_BATCH = 1 << 13


class LineReader:
    def __init__(self, blocks: Iterable[TextBlock], context: ReadContext) -> None:
        self.context = context
        self.line_number = 0
        """The number of the last line that was read."""
        self.unterminated_line: str | None = None
        """The file's last line, if no line break follows it."""
        self._blocks = align_to_lines(blocks, context)
        self._lines: list[str] = []
        self._position = 0

    def _has_more(self) -> bool:
        if self._position == len(self._lines):
            self._lines, self._position = next(self._blocks, (0, ""))[1].split("\n"), 0
            if self._lines[-1]:
                self.unterminated_line = self._lines[-1]
            else:
                self._lines.pop()
        return bool(self._lines)

    def read_line(self) -> str | None:
        """Return the next line that is not blank, stripped."""
        while self._has_more():
            line = self._lines[self._position].strip()
            self._position += 1
            self.line_number += 1
            if line.strip(PADDING):
                return line
        return None

    def read_while(self, predicate: Callable[[str], object]) -> Iterator[str]:
        while (line := self.read_line()) is not None:
            if not predicate(line):
                self._position -= 1
                self.line_number -= 1
                return
            yield line

    def read_batches(self, until: re.Pattern[str] | None = None) -> Iterator[tuple[int, list[str]]]:
        """Yield the lines before the first match of `until`, with each batch's first number."""
        end = None
        while end is None and self._has_more():
            lines = self._lines[self._position : self._position + _LINES_PER_BATCH]
            if until is not None and (end := next(filter(until.match, lines), None)) is not None:
                lines = lines[: lines.index(end)]
            first_line = self.line_number + 1
            self._position += len(lines)
            self.line_number += len(lines)
            yield first_line, lines

    def read_ballots(
        self,
        parse: Callable[[Sequence[str]], BallotBatch],
        until: re.Pattern[str] | None = None,
        comment_prefixes: str = "#",
        check_comment: Callable[[str], None] | None = None,
    ) -> Iterator[BallotBatch]:
        """Parse one ballot per line, except lines that start with one of `comment_prefixes`."""
        for first_line, lines in self.read_batches(until):
            # Real ballots repeat often, and counting a line is cheaper than parsing it.
            repeats, comments = Counter(lines), []
            for line in [line for line in repeats if not line or not line[0].isalnum()]:
                if not line.strip().strip(PADDING):
                    del repeats[line]
                elif line.lstrip()[0] in comment_prefixes:
                    del repeats[line]
                    comments.append(line)
            if check_comment is not None and comments:
                self._parse_distinct(
                    lambda part: [check_comment(line.strip()) for line in part],
                    comments,
                    first_line,
                    lines,
                )
            if not repeats:
                continue
            batch = self._parse_distinct(parse, list(repeats), first_line, lines)
            if len(repeats) < repeats.total():
                counts = np.fromiter(repeats.values(), np.int64, len(repeats))
                if batch.counts is not None:
                    counts = multiply_integers(batch.counts.numerators, counts)
                batch.counts = RationalArray(counts)
            yield batch

    def _parse_distinct(
        self,
        parse: Callable[[Sequence[str]], Result],
        distinct_lines: list[str],
        first_line: int,
        lines: list[str],
    ) -> Result:
        return self.context.parse_records(
            parse, distinct_lines, lambda index: first_line + lines.index(distinct_lines[index])
        )
