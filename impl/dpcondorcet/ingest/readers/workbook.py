"""XLSX, XLS and ODS workbooks."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...election.names import NameIndex
from ...support.errors import InputError
from ...support.escaping import quote_text
from ...support.limits import MAX_WORKBOOK_BYTES
from ...support.progress import report_progress
from ..core.batch import BallotBatch
from ..core.context import ReadContext
from ..core.streams import BinarySource
from ..tabular.cells import convert_row
from ..tabular.header_search import (
    MAX_TITLE_ROWS,
    SAMPLE_ROWS,
    OpeningRow,
    build_headerless_start,
    find_table_start,
    resolve_table_start,
)
from ..tabular.rows import CELLS_PER_BATCH, ListRows
from ..tabular.table import read_table
from .workbook_scan import TOO_LARGE, UnreadableCells, WorkbookScanner

_CORRUPT = (
    "this is not an XLSX, XLS or ODS workbook, or it is corrupt or encrypted; "
    "save it as XLSX or CSV"
)


def read_ballots(source: BinarySource, context: ReadContext) -> Iterator[BallotBatch]:
    options = context.options
    with context.locate_errors(None):
        options.reject_options(["separator"], "a workbook")
    if (file := source.open_seekable(MAX_WORKBOOK_BYTES)) is None:
        raise context.make_error(None, TOO_LARGE)
    with file, context.locate_errors(None):
        sheet, unreadable_cells = _load_sheet(file, context)
    left = sheet.start[1] if sheet.start else 0
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
    if left:
        rows = map(([""] * left).__add__, rows)
    first_rows: list[list[Any]] = []
    opening: list[OpeningRow] = []
    while len(opening) < MAX_TITLE_ROWS + SAMPLE_ROWS and (row := next(rows, None)) is not None:
        first_rows.append(row)
        if row.count("") < len(row) and any(map(str.strip, cells := convert_row(row))):
            opening.append(OpeningRow(len(first_rows), cells))
    if options.no_header:
        with context.locate_errors(None):
            found: Any = build_headerless_start(opening, options, "")
    else:
        found = find_table_start({"": opening}, options)
    _check_readable(unreadable_cells, found, context)
    start, schema = resolve_table_start(found, context, "row")
    batches = _iter_row_batches(
        chain(first_rows[start.last_header_number :], rows),
        start.last_header_number + 1,
        sheet.end or (0, 0),
    )
    sample = [row.cells for row in start.sample]
    return read_table(schema, sample, batches, context, f"row {start.number}", "row")


def _iter_row_batches(
    rows: Iterator[Sequence[Any]], first_number: int, last_cell: tuple[int, int]
) -> Iterator[ListRows]:
    while batch := list(islice(rows, CELLS_PER_BATCH // 4 // (last_cell[1] + 1) + 64)):
        report_progress("Counting ballots", first_number, last_cell[0] + 1)
        yield ListRows(batch, np.arange(first_number, first_number + len(batch)))
        first_number += len(batch)


def _check_readable(cells: UnreadableCells, start: Any, context: ReadContext) -> None:
    """The library returns these cells as empty, which would read as unranked."""
    columns = getattr(start and start.schema, "used_columns", None)
    for column, row in sorted(cells.items(), key=lambda entry: entry[1][-1]):
        is_in_header = start is not None and start.number <= row[0] <= start.last_header_number
        if columns is None or is_in_header or (column in columns and row[-1] >= start.number):
            with context.locate_errors(
                f"row {row[0] if is_in_header or columns is None else row[-1]}"
            ):
                context.reject_ambiguity(
                    f"the formula in column {column + 1} has an error or no cached value; "
                    "recalculate and save the workbook in a spreadsheet program"
                )


def _load_sheet(file: IO[bytes], context: ReadContext) -> tuple[Any, UnreadableCells]:
    try:
        scanner = WorkbookScanner(file)
        scanner.check_package()
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        name = _choose_sheet(workbook, context)
        unreadable_cells = scanner.scan_sheet(name)
        report_progress("Loading the workbook", 0, None)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # Corruption shows in many ways, and a Rust panic is no Exception.
        raise InputError(_CORRUPT) from None
    other_count = len(workbook.sheet_names) - 1
    others = f" ({other_count} more left out; see --sheet)" if other_count else ""
    context.summary.format = f"workbook, sheet {quote_text(name)}{others}"
    if scanner.has_pictures:
        context.summary.notices.append(
            "pictures are not read, so a write-in in one is a skipped rank"
        )
    if other_count:
        context.name += f", sheet {quote_text(name)}"
    return sheet, unreadable_cells


def _choose_sheet(workbook: CalamineWorkbook, context: ReadContext) -> str:
    names, requested = workbook.sheet_names, context.options.sheet
    if requested is None:
        visible = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        return names[0] if context.options.format_1 or not visible else visible[0]
    index = NameIndex(names).find_index(str(requested))
    if index is None and str(requested) in map(str, range(1, len(names) + 1)):
        index = int(requested) - 1
    if index is None:
        listed = ", ".join(map(quote_text, names[:10]))
        raise InputError(f"--sheet must be one of {listed}; got {quote_text(requested)}")
    return names[index]
