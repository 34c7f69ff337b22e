"""`dpcondorcet tally`."""

import gzip
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from dpcondorcet.cli import commands


def invoke_tally(*arguments, stdin=None):
    return CliRunner().invoke(commands, ["tally", *arguments], input=stdin, catch_exceptions=False)


def test_json_alone_goes_to_standard_output():
    outcome = invoke_tally("-", "--json", stdin=gzip.compress(b"A > B * 12\n"))
    assert json.loads(outcome.stdout) == {
        "candidates": ["A", "B"],
        "total": "12",
        "margins": [["0", "12"], ["-12", "0"]],
        "condorcet_winner": "A",
    }
    assert "Confidential" in outcome.stderr


def test_summary_names_columns_and_shows_no_metadata_cell():
    rows = "Email,rank1,rank2,Count\na@x,Ash,Ash,2\nb@x,,,3\nc@x,overvote,Birch,4\nd@x,Brich,,1"
    outcome = invoke_tally("-", stdin=rows)
    assert "Columns used: 'rank1', 'rank2'" in outcome.stderr
    assert "Columns left out: 'Email'" in outcome.stderr
    assert "10 (3 blank, 2 with a repeated candidate, 4 with an overvote)" in outcome.stderr
    assert "'Birch' and 'Brich' look alike" in outcome.stderr
    assert "@x" not in outcome.output


def test_an_error_echoes_no_cell_of_a_column_that_holds_no_ranks():
    outcome = invoke_tally("-", stdin="Contact,A,B\na@x,1,2")
    assert outcome.exit_code == 2
    assert "--columns" in outcome.stderr
    assert "@x" not in outcome.output


def test_numbered_names_are_not_misspellings():
    assert (
        "look alike" not in invoke_tally("-", stdin="Plan A > Plan B > Course 1 > Course 2").stderr
    )


def test_names_stay_text():
    outcome = invoke_tally("-", stdin="rank1,rank2,\x1b[2J\n\x1b[31mA,[bold]B[/bold],x")
    assert "\x1b" not in outcome.output
    assert "Condorcet winner: \\x1b[31mA" in outcome.stdout
    assert "[bold]B[/bold]" in outcome.stdout


@pytest.mark.parametrize(
    ("ballots", "verdict"),
    [
        ("A>B>C>D\nB>C>A>D\nC>A>B>D", "cycle, A beats B beats C beats A"),
        ("A>B>C\nB>A>C", "A is unbeaten but ties with B"),
    ],
)
def test_output_explains_a_missing_condorcet_winner(ballots, verdict):
    assert verdict in invoke_tally("-", stdin=ballots).stdout


def test_a_long_list_gives_a_short_report():
    lines = invoke_tally("-", stdin=">".join(map("c{}".format, range(500)))).stdout.splitlines()
    assert lines[2].split() == ["c0", "c1", "+1", "499", "0", "0"]
    assert len(lines) < 40


def test_candidates_come_from_a_flag_or_a_file(write_file):
    for listed in '"Lee, J", Ash,Elm', "@" + write_file("Lee, J\r\n\r\nAsh\r\nElm\r\n", "names"):
        outcome = invoke_tally("-", "--candidates", listed, "--json", stdin="ash > lee, j")
        assert json.loads(outcome.stdout)["candidates"] == ["Lee, J", "Ash", "Elm"]


def test_a_sheet_is_chosen_by_name_or_number(tmp_path):
    book, path = Workbook(), str(tmp_path / "vote.xlsx")
    book.active.append(["Notes"])
    sheet = book.create_sheet("Ballots")
    for row in ["A", "B"], [2, 1]:
        sheet.append(row)
    book.save(path)
    assert "--sheet" in invoke_tally(path).stderr
    for name in "ballots", "2":
        assert "Condorcet winner: B" in invoke_tally(path, "--sheet", name).stdout


def test_a_missing_file_is_bad_input(tmp_path):
    outcome = invoke_tally(str(tmp_path / "absent"))
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "No such file" in outcome.stderr


def test_epsilon_rejects_a_file_named_twice(write_file):
    path = write_file("#/Candidates: A;B\nA > B")
    assert "Total weight: 2" in invoke_tally(path, path).stdout
    drawn = CliRunner().invoke(commands, ["draw", path, path, "--epsilon", "1"])
    assert drawn.exit_code == 2
    assert "named twice" in drawn.stderr


def test_a_small_file_loads_no_heavy_library(write_file):
    path = write_file("# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n1: 1,2\n")
    argv = [sys.executable, "-X", "importtime", "-m", "dpcondorcet", "tally", path]
    imports = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    for library in "charset_normalizer", "calamine", " rich", "tabular.layouts", "pyarrow":
        assert library not in imports


def test_small_csv_does_not_import_pyarrow(write_file):
    argv = [sys.executable, "-X", "importtime", "-m", "dpcondorcet", "tally"]
    path = write_file("rank1,rank2\nA,B\n", "x.csv")
    imports = subprocess.run([*argv, path], capture_output=True, text=True, check=True).stderr
    assert "tabular.layouts" in imports
    assert "pyarrow" not in imports


def test_blt_seat_count_is_shown_and_not_applied(write_file):
    path = write_file('3 2\n9 1 2 0\n0\n"A"\n"B"\n"C"\n"Title"\n')
    assert "Seats: 2 in the file" in invoke_tally(path).stderr
    assert CliRunner().invoke(commands, ["draw", path, "--epsilon", "99"]).stdout == "A\n"
