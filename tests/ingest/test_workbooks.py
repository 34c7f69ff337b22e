"""XLSX, XLS and ODS workbooks."""

import io
import zipfile

import pytest
import xlwt
from openpyxl import Workbook

import dpcondorcet as dpc

ROWS = [["Title"], [], ["id", "A", "B"], [1, 1, 2], [2, "1st", None], [], [3, 2, 1]]


def save_workbook(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def build_xlsx(rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return save_workbook(workbook)


def build_xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Ballots")
    for row_index, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(row_index, column, value)
    return save_workbook(workbook)


def format_ods_cell(value):
    if value is None:
        return "<table:table-cell/>"
    if isinstance(value, bytes):
        return f"<table:table-cell {value.decode()}><text:p>x</text:p></table:table-cell>"
    value_type = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    content = f"<text:p>{value}</text:p>"
    return f"<table:table-cell office:value-type={value_type}>{content}</table:table-cell>"


def build_ods(rows, last_row_repeat=1):
    repeats = [1] * (len(rows) - 1) + [last_row_repeat]
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeat}">'
        f"{''.join(map(format_ods_cell, row or [None]))}</table:table-row>"
        for row, repeat in zip(rows, repeats, strict=True)
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<x><table:table table:name="a">{body}</table:table></x>')
    return file.getvalue()


@pytest.mark.parametrize("build", [build_xlsx, build_xls, build_ods])
@pytest.mark.parametrize("offset", [0, 2])
def test_each_workbook_format_gives_the_same_margins(build, offset, read_tally):
    rows = [[]] * offset + [[None] * offset + row for row in ROWS]
    tally = read_tally(build(rows), columns=f"{2 + offset}-{3 + offset}")
    assert (tally.total, tally.margins) == (3, [[0, 1], [-1, 0]])
    with pytest.raises(dpc.InputError, match=f"row {8 + offset}: the cell under 'A'"):
        read_tally(build([*rows, [None] * offset + [4, "x", 1]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: build_xlsx([*ROWS, [4, "#REF!", 1]]), "row 8: .*#REF!"),
        (lambda: build_xlsx([*ROWS, [4, "=1+0", 1]]), "row 8: .*no cached value"),
        (lambda: build_xlsx([*ROWS, [None, "=1+0", "=1+1"]]), "row 8: .*no cached value"),
        (lambda: build_xlsx([["A", "B", "=A1"], [1, 2, 3]]), "row 1: .*no cached value"),
        (lambda: build_xlsx([*ROWS, [4, True, 1]]), "row 8: .*not a number"),
        (lambda: build_ods([*ROWS, [4, b'table:formula="of:=1"', 1]]), "row 8: .*no cached value"),
        (lambda: build_ods(ROWS, last_row_repeat=10**7), "10,000,000 cells"),
        (lambda: build_ods([*ROWS, ["x" * 10**5]], last_row_repeat=10**4), "MB of text"),
    ],
)
def test_unreadable_cell_is_not_unranked(content, message, read_tally):
    with pytest.raises(dpc.InputError, match=message):
        read_tally(content())


def test_formula_in_an_unused_column_is_ignored(read_tally):
    assert read_tally(build_xlsx([*ROWS, ["=A7+1", 1, 2], ["#REF!", 1, 2]])).total == 5


def test_hidden_sheet_is_not_the_default(read_tally):
    workbook = Workbook()
    for sheet, ranks in (workbook.active, [1, 2]), (workbook.create_sheet(), [2, 1]):
        sheet.append(["A", "B"])
        sheet.append(ranks)
    workbook.active.sheet_state = "hidden"
    workbook.active = 1
    assert read_tally(save_workbook(workbook)).condorcet_winner == "B"
    assert read_tally(save_workbook(workbook), sheet=1).condorcet_winner == "A"


def test_repeated_shared_string_is_rejected_before_it_is_expanded(read_tally):
    source, file = zipfile.ZipFile(io.BytesIO(build_xlsx([["x"]]))), io.BytesIO()
    replacements = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 10**5}</t></si></sst>",
        "xl/worksheets/sheet1.xml": "<worksheet><sheetData>"
        + '<row><c t="s"><v>0</v></c></row>' * 10**4
        + "</sheetData></worksheet>",
    }
    with zipfile.ZipFile(file, "w") as archive:
        for name in {*source.namelist(), *replacements}:
            archive.writestr(name, replacements.get(name) or source.read(name))
    with pytest.raises(dpc.InputError, match="MB of text"):
        read_tally(file.getvalue())
