import gzip
import io
import tracemalloc
import unicodedata
import zipfile
from fractions import Fraction

import pytest
from openpyxl import Workbook

import dpcondorcet as dpc
from dpcondorcet.ingest.core import candidate_registry, streams
from dpcondorcet.ingest.readers import problem_json

MANY = range(1, 2002)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        pytest.param(lambda: ">".join(map("c{}".format, MANY)), "2,000", id="typed names"),
        pytest.param(lambda: ",".join(map("c{}x".format, MANY)) + "\n1", "2,000", id="columns"),
        pytest.param(lambda: "a," * 16_384 + "a\n1", "16,384", id="wide table"),
        pytest.param(lambda: "A" * (10**7 + 1), "line 1: .* 10 MB", id="first line"),
        pytest.param(lambda: "999999999999 1\n", "2,000", id="blt"),
        pytest.param(lambda: "1e999999999: A>B\n", "1,000,000 bits", id="count"),
        pytest.param(lambda: "A > B\n" + "A" * (10**7 + 1), "line 2: .* 10 MB", id="line"),
        pytest.param(lambda: gzip.compress(b"{" + b" " * 5 * 10**7, 1), "50 MB", id="json"),
        pytest.param(lambda: '{"ballots": ' + "[" * 10**5, "too deeply", id="nesting"),
    ],
)
def test_file_beyond_a_limit_is_rejected(content, limit, read_tally):
    with pytest.raises(dpc.InputError, match=limit):
        read_tally(content(), "x.abif" if limit.endswith("bits") else "x")


@pytest.mark.parametrize("distant_cell", ["Z1000000", "Z384616", "AI290000", "XFD611"])
def test_one_distant_cell_exceeds_the_cell_limit(distant_cell, read_tally):
    book, file = Workbook(), io.BytesIO()
    book.active["A1"], book.active[distant_cell] = "rank1", "x"
    book.save(file)
    with pytest.raises(dpc.InputError, match="10,000,000 cells"):
        read_tally(file.getvalue())


def build_xlsx(rows):
    plain, file = io.BytesIO(), io.BytesIO()
    Workbook().save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            target.writestr(name, sheet if "sheet1" in name else source.read(name))
    return file.getvalue()


def format_cells(*texts):
    return "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)


@pytest.mark.parametrize("gap", ['<row r="500000"></row>', "<row></row>" * 500_000], ids=len)
def test_cells_without_references_count_towards_the_limit(gap, read_tally):
    with pytest.raises(dpc.InputError, match="10,000,000 cells"):
        read_tally(
            build_xlsx(f"<row>{format_cells(*'x' * 20)}</row>{gap}<row>{format_cells('x')}</row>")
        )


def test_distant_cells_that_are_only_formatted_do_not_count(read_tally):
    rows = f"<row>{format_cells('rank1', 'rank2')}</row><row>{format_cells('B', 'A')}</row>"
    distant_cell = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert read_tally(build_xlsx(rows + distant_cell)).condorcet_winner == "B"


def test_the_common_denominator_has_a_limit():
    weights = [Fraction(1, 2**400_000 + odd) for odd in (1, 3, 5)]
    with pytest.raises(dpc.InputError, match="common denominator"):
        dpc.tally([[0, 1]] * 3, weights=weights)


def test_long_weights_for_many_candidates_have_a_limit():
    with pytest.raises(dpc.InputError, match="bits in all"):
        dpc.tally([[0]], candidates=range(2000), weights=[2**3000])


@pytest.mark.parametrize(
    ("header", "row"), [("id,rank1,rank2\n", "{},A,B\n"), ("#/Candidates: A;B\n", "A>x{}\n")]
)
def test_memory_does_not_grow_with_the_file(header, row, write_file, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1 << 13)
    monkeypatch.setattr(candidate_registry, "_MAX_DROPPED_NAMES", 10)

    def measure_peak(n):
        path = write_file(header + "".join(row.format(f"{voter:x>200}") for voter in range(n)))
        tracemalloc.start()
        try:
            assert dpc.tally(path).total == n
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert measure_peak(1000) * 1.3 > measure_peak(4000)


def test_normalisation_sees_only_short_runs_of_combining_marks(read_tally, monkeypatch):
    lengths, normalize = [], unicodedata.normalize

    def record_length(form, text):
        lengths.append(len(text))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", record_length)
    name = "B" + "\u0301\u0316\uff9e" * 3000
    for text in f"A > {name}\n{name} > A\nA", f"rank1,rank2,Count\nA,{name},1":
        assert read_tally(text).condorcet_winner == "A"
    assert 0 < max(lengths) < 200


def test_trailing_separators_in_a_header_do_not_pad_every_row(read_tally):
    tracemalloc.start()
    try:
        assert read_tally("rank1,rank2" + "," * 16_000 + "\n" + "A,B\n" * 20_000).total == 20_000
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()


def test_large_problem_file_reads_like_a_small_one(read_tally, monkeypatch):
    text = '{"ballots": [{"ranking": ["A", ["B", "C"]], "count": 2},\n'
    text += '{"ranking": ["C"], "weight": %s}]}'
    expected = read_tally(text % "0.1")
    monkeypatch.setattr(problem_json, "_MIN_PACKED_LENGTH", 0)
    assert read_tally(text % "0.1") == expected
    with pytest.raises(dpc.InputError, match="line 2: the weight"):
        read_tally(text % "0")
