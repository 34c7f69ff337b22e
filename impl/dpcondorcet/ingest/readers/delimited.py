"""Tables as text: CSV, TSV and Markdown."""

import csv
import io
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import islice

import numpy as np

from ...support.limits import MAX_LINE_CHARACTERS
from ..core.batch import BallotBatch
from ..core.context import ReadContext
from ..core.options import SEPARATOR_NAMES, ReadOptions
from ..core.text import TextBlock, TextSource, align_to_lines
from ..tabular.header_search import (
    MAX_TITLE_ROWS,
    SAMPLE_ROWS,
    OpeningRow,
    TableStart,
    build_headerless_start,
    find_table_start,
    resolve_table_start,
)
from ..tabular.header_words import is_comment_line
from ..tabular.rows import CELLS_PER_BATCH, ListRows, RowBatch
from ..tabular.schema import RANKING_COLUMN, TableSchema
from ..tabular.table import read_table

# The module's own limit would reject a long cell that the stated limit allows.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))

# Below this many characters, importing pyarrow takes longer than it saves.
_MIN_ARROW_CHARACTERS = 1 << 20
# A quoted cell, or the ="1" with which Dominion keeps a spreadsheet from converting a cell.
_QUOTED_CELL = r'(?<![^\n{0}])(?: *+"(?:[^"]++|"")*+"|="[^"\n{0}]*+"(?![^\n{0}]))'


def find_start(opening: str, options: ReadOptions) -> TableStart | None:
    # Names contain commas far more often than the other separators, so the comma comes last.
    separators = [each for each in SEPARATOR_NAMES if each in opening or each == ","]
    if options.separator is not None:
        separators = [options.separator]
    return find_table_start({each: _split_opening(opening, each) for each in separators}, options)


def _split_opening(opening: str, separator: str) -> list[OpeningRow]:
    lines = (match[0] for match in re.finditer(r".+\n?|\n", opening))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[OpeningRow] = []
    line_number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not is_comment_line(separator.join(cells[:2])):
                rows.append(OpeningRow(line_number, cells))
            if len(rows) == MAX_TITLE_ROWS + SAMPLE_ROWS:
                break
            line_number = reader.line_num + 1
    except csv.Error:
        pass  # The strict parser reports it, with its line.
    return rows


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    options, blocks = context.options, align_to_lines(source.blocks, context)
    if options.no_header:
        separator = options.separator or _choose_headerless_separator(source.opening, options)
        with context.locate_errors(None):
            rows = _split_opening(source.opening, separator)
            found: TableStart | None = build_headerless_start(rows, options, separator)
        if options.separator is None:
            blocks = _watch_other_separators(blocks, separator, context)
    else:
        found = find_start(source.opening, options)
    start, schema = resolve_table_start(found, context, "line")
    context.summary.format = f"table, separated by {SEPARATOR_NAMES[schema.separator]}s"
    if not options.no_header:
        blocks = _skip_header(blocks, start.last_header_number, schema.separator, context)
    batches = _iter_row_batches(blocks, schema, context)
    sample = [row.cells for row in start.sample]
    return read_table(schema, sample, batches, context, start.number, "line")


def _list_headerless_separators(options: ReadOptions) -> str:
    return "\t," if options.format == RANKING_COLUMN else "\t;,"


def _choose_headerless_separator(opening: str, options: ReadOptions) -> str:
    unquoted = re.sub(r'"[^"]*+"', "", opening[: 1 << 16])
    counts = {
        each: sum(each in line for line in unquoted.split("\n"))
        for each in _list_headerless_separators(options)
    }
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _watch_other_separators(
    blocks: Iterable[TextBlock], separator: str, context: ReadContext
) -> Iterator[TextBlock]:
    """If only one separator occurs in a file, no single ballot can have chosen it."""
    others = _list_headerless_separators(context.options).replace(separator, "")
    for block in blocks:
        if any(each in block.text for each in others):
            unquoted = re.sub(_QUOTED_CELL.format(separator), "", block.text)
            if any(each in unquoted for each in others):
                context.record_inference(
                    "the separator was inferred from the ballots",
                    f"give it, as in --separator {SEPARATOR_NAMES[separator]}",
                )
        yield block


def _skip_header(
    blocks: Iterator[TextBlock], header_line: int, separator: str, context: ReadContext
) -> Iterator[TextBlock]:
    text = io.StringIO(next(blocks).text)
    lines = islice(iter(text.readline, ""), header_line - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        next(reader)
    except (csv.Error, StopIteration):
        raise context.make_error(
            header_line, "the header has an unmatched quote, or ends beyond the limit of 1 MB"
        ) from None
    yield TextBlock(header_line + reader.line_num, text.read())
    yield from blocks


def _iter_row_batches(
    blocks: Iterable[TextBlock], schema: TableSchema, context: ReadContext
) -> Iterator[RowBatch]:
    """Parse regular blocks with Arrow, and the others with the csv module, which reads both."""
    unfinished, character_count = None, 0
    for block in blocks:
        if unfinished is not None:
            block = TextBlock(unfinished.first_line, unfinished.text + block.text)
        character_count += len(block.text)
        if character_count > _MIN_ARROW_CHARACTERS:
            from .delimited_arrow import parse_regular_block

            if (rows := parse_regular_block(block, schema, context.options)) is not None:
                unfinished = None
                yield rows
                continue
        unfinished = yield from _parse_block(block, schema, context)
        if unfinished is not None and len(unfinished.text) > MAX_LINE_CHARACTERS:
            break
    if unfinished is not None:
        raise _make_quote_error(unfinished.first_line, context)


def _parse_block(
    block: TextBlock, schema: TableSchema, context: ReadContext
) -> Generator[RowBatch, None, TextBlock | None]:
    """Return the last record if the block ends inside its quotes."""
    has_quotes, has_comments = '"' in block.text, "# " in block.text
    lines = io.StringIO(block.text).readlines()
    reader = csv.reader(lines, delimiter=schema.separator, skipinitialspace=True, strict=True)
    batch_size = CELLS_PER_BATCH // len(schema.used_columns) + 1
    line_count, unfinished = 0, None
    while line_count < len(lines) and unfinished is None:
        rows: list[list[str]] = []
        starts = [line_count]
        try:
            if has_quotes:
                for row in islice(reader, batch_size):
                    rows.append(row)
                    starts.append(reader.line_num)
            else:
                rows += islice(reader, batch_size)
        except csv.Error as error:
            line_number = block.first_line + starts[-1]
            if "end of data" not in str(error):
                raise _make_quote_error(line_number, context) from None
            unfinished = TextBlock(line_number, "".join(lines[starts[-1] :]))
        numbers = (
            np.array(starts[:-1], np.intp) if has_quotes else line_count + np.arange(len(rows))
        )
        line_count = starts[-1] if has_quotes else reader.line_num
        if has_comments:
            rows = [[] if _is_comment(row, len(schema.header.fields)) else row for row in rows]
        yield ListRows(rows, numbers + block.first_line)
    if has_quotes:
        # The csv module takes a quote inside an unquoted cell as text. One ballot could then open
        # a quote that another closes, and hide every ballot between them.
        pattern = _QUOTED_CELL.format(re.escape(schema.separator))
        if '"' in re.sub(pattern, "", "".join(lines[:line_count])):
            context.record_inference(
                "a cell contains a quote but is not itself quoted, so one row could hide others",
                "save the table again from a spreadsheet, which quotes such cells",
            )
    return unfinished


def _is_comment(row: list[str], header_width: int) -> bool:
    """A row that is as wide as the header is a ballot, even if its id starts with #."""
    if not row or not row[0].startswith("# "):
        return False
    is_only_cell = not any(map(str.strip, row[1:]))
    return not row[0][2:].strip().isdecimal() and (is_only_cell or len(row) != header_width)


def _make_quote_error(line_number: int, context: ReadContext) -> Exception:
    return context.make_error(
        line_number,
        "a quote is not closed where its cell ends, or the cell exceeds the limit of 10 MB; close "
        "it, and double any quote inside a cell",
    )
