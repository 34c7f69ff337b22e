"""Arrow's CSV parser and the csv module must agree, since one row can switch between them."""

import random

import pytest

import dpcondorcet as dpc
from dpcondorcet.ingest.core import streams
from dpcondorcet.ingest.readers import delimited, delimited_arrow
from ingest.support import get_margins

REGULAR_IDS = ['="1"', "1", "x", "", '"a,b"', '"a\nb"', '"a""b"', '""', "é"]
IRREGULAR_ROWS = [
    '1,"A',
    '"x,="1",y",A,B,1',
    '9,A,B"',
    '1,"A"x,B',
    "1,A",
    "# note",
    "",
    ",,,",
    "1,A,B,C,D",
    '1, "A",B',
    "Total,,,",
]
TABLES = {
    "id,rank1,rank2,Count": (["A", "B", " b", '"C, Jr"', "", "A|B", "undervote"], {}),
    "id,A,B,Count": (["1", "2", "2.0", "", "1st", "n/a", "No opinion"], {}),
    "id,A,B,Weight": (
        ["0.5", "-1", "0.30000000000000004", "0.3", "0.300000000000000001", ""],
        {"scores": True},
    ),
    "voter,item,rank,x": (["1", "2"], {}),
}


def read_outcome(path, options):
    try:
        tally = dpc.tally(path, **options)
    except dpc.InputError as error:
        return str(error)
    return get_margins(tally), tally.candidates, tally.provenance.inferences, str(tally.summary)


@pytest.mark.parametrize("header", TABLES)
def test_arrow_and_csv_module_agree(header, write_file, monkeypatch):
    rng, (cells, options) = random.Random(header), TABLES[header]
    parse_block, arrow_results, accepted_count = delimited_arrow.parse_regular_block, [], 0

    def record_result(*arguments):
        arrow_results.append(parse_block(*arguments))
        return arrow_results[-1]

    monkeypatch.setattr(delimited_arrow, "parse_regular_block", record_result)
    for _ in range(60):
        ids = ["1", "2", '"3"'] if header.startswith("voter") else REGULAR_IDS
        rows = [
            ",".join(map(rng.choice, [ids, cells, cells, ["1", "2", "0.1"]])) for _ in range(40)
        ]
        for _ in range(rng.randrange(3)):
            rows.insert(rng.randrange(41), rng.choice([*IRREGULAR_ROWS, header]))
        path = write_file("\n".join([header, *rows]), "x.csv")
        with monkeypatch.context() as patch:
            expected = read_outcome(path, options)
            patch.setattr(delimited, "_MIN_ARROW_CHARACTERS", 0)
            patch.setattr(streams, "CHUNK_BYTES", rng.choice([150, 10**6]))
            actual = read_outcome(path, options)
        # With several faults, the one that is reported depends on the batches.
        assert actual == expected or isinstance(actual, str) is isinstance(expected, str) is True
        accepted_count += not isinstance(expected, str)
    assert accepted_count > 15
    assert sum(rows is not None for rows in arrow_results) > 30


@pytest.mark.parametrize("min_arrow_characters", [0, 10**9])
def test_error_line_accounts_for_multiline_cells(min_arrow_characters, read_tally, monkeypatch):
    monkeypatch.setattr(delimited, "_MIN_ARROW_CHARACTERS", min_arrow_characters)
    with pytest.raises(dpc.InputError, match="line 6: the cell under 'B'"):
        read_tally('id,A,B\n"a\nb",1,2\n\nc,1,2\nd,1,x\ne,1,2\n', "x.csv")


@pytest.mark.parametrize("min_arrow_characters", [0, 10**9])
def test_epsilon_rejects_quotes_that_hide_rows(min_arrow_characters, read_tally, monkeypatch):
    monkeypatch.setattr(delimited, "_MIN_ARROW_CHARACTERS", min_arrow_characters)
    tally = read_tally('id,rank1,rank2\n1,A,B\n2",B,A\n', candidates=["A", "B"])
    with pytest.raises(dpc.InputError, match="one row could hide others"):
        dpc.draw(tally, epsilon=1)
    with pytest.raises(dpc.InputError, match="line 3: a quote is not closed"):
        read_tally('id,rank1,rank2\n1,A,B\n2,B,"A\n3,B,A\n')
