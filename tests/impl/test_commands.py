import json
import os
import subprocess
import sys

import pytest

from dpcondorcet.support.files import write_atomically
from support import LIBRARY, SHARED_BALLOTS, build_problem, invoke_cli


def write_problem(directory, ballots, **parameters):
    path = directory / "votes.json"
    path.write_text(json.dumps(build_problem(ballots, **parameters)))
    return path


def test_law_prints_the_documented_json():
    law = json.loads(invoke_cli("law", LIBRARY, "--beta", "7/2", "-r", 10, "--json").stdout)
    cells = [int(cell, 16) for cell in law.pop("cells")]
    assert law == {
        "candidates": ["Harbour", "Market Square", "Old Mill", "Station Road"],
        "mechanism": "exp",
        "precision": 10,
        "beta": "7/2",
        "bits": 14,
        "probabilities": [cell / sum(cells) for cell in cells],
    }


@pytest.mark.parametrize(
    ("flags", "fields"),
    [
        (["--epsilon", "2.5"], {"epsilon": "5/2", "private": True}),
        (["--epsilon", "2.5", "--seed", "0"], {"epsilon": "5/2", "private": False}),
        (["--beta", "1e3"], {"beta": "1000", "private": False}),
    ],
)
def test_draw_prints_the_documented_json(flags, fields):
    document = json.loads(invoke_cli("draw", LIBRARY, "--json", *flags).stdout)
    mechanism = "exp" if "beta" in fields else "permute-and-flip"
    assert document == {
        "winner": "Market Square",
        "mechanism": mechanism,
        "precision": 128,
        **fields,
    }


def test_many_draws_print_counts_and_the_total_epsilon():
    document = json.loads(
        invoke_cli("draw", LIBRARY, "--epsilon", 1, "--draws", 1000, "--json").stdout
    )
    assert (sum(document["counts"].values()), document["epsilon"]) == (1000, "1")
    assert "winner" not in document


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_private_draw_prints_nothing_about_the_ballots_but_the_winner(tmp_path, flags):
    outputs = set()
    for ballots in ({"ABC": 9000}, {"ACB": 7000, "B": 3, "": 2}):
        result = invoke_cli("draw", write_problem(tmp_path, ballots, epsilon=1), *flags)
        outputs.add((result.exit_code, result.stdout, result.stderr))
    assert len(outputs) == 1
    assert outputs.pop()[0] == 0


def test_tiny_probability_is_never_printed_as_zero(tmp_path):
    path = write_problem(tmp_path, {"AB": 1}, beta="4144.6531673892822")
    assert "1.00e-900" in invoke_cli("law", path, "-r", 4000).stdout
    table = invoke_cli("law", path, "-r", 128).stdout
    assert "below 2^-128" in table
    assert "over 99.9999%" in table


def test_names_are_escaped_on_a_terminal_and_in_a_plot(tmp_path):
    name = "\x1b[31m$\\frac{$[red]候補"
    path = tmp_path / "votes.json"
    path.write_text(json.dumps({"candidates": [name, "B"], "ballots": [{"ranking": [name]}]}))
    for command in (["draw"], ["law", "--plot", tmp_path / "law.svg"], ["draw", "--draws", 2]):
        assert "\\x1b[31m$\\frac{$[red]候補" in invoke_cli(*command, path, "--beta", 999).stdout
    assert (tmp_path / "law.svg").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["draw", LIBRARY], "--epsilon"),
        (["draw", LIBRARY, "--beta", "-1"], "above 0"),
        (["draw", LIBRARY, "--epsilon", "one"], "'one'"),
        (["draw", LIBRARY, "--epsilon", "1e10000000"], "limit"),
        (["law", LIBRARY, "--beta", 1, "-r", 100_001], "limit"),
        (["law", LIBRARY, "--beta", 1, "--plot", "law.doc"], ".png"),
        (["law", LIBRARY, "--beta", 1, "--plot", "no/such/directory/law.png"], "law.png"),
        (["law", "missing.soi", "--beta", 1], "missing.soi"),
        (["law", "missing.soi", "--beta", 1, "--plot", "no/such/directory/law.png"], "law.png"),
        (["draw", LIBRARY, "--epsilon", "1e-40000"], "limit"),
        (["plan", "--candidates", 3, "--seats", 3], "seats is 3"),
        (["plan", "--candidates", 3, "--seats", 2, "--mechanism", "rr"], "maximin"),
        (["plan", "--candidates", 3, "--lead", 0], "--lead"),
        (["plan", "--candidates", 3, "--lead", 5, "--epsilon", 1], "not both"),
        (["plan", "--candidates", 1], "candidates"),
        (["plan", "--candidates", 2001], "limit"),
        (["plan", "--candidates", 3, "--chance", 95], "95%"),
    ],
)
def test_bad_input_gets_one_sentence_and_exit_code_2(arguments, message):
    result = invoke_cli(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.skipif(not SHARED_BALLOTS.exists(), reason="the real ballot files are not here")
def test_a_real_election_needs_only_an_epsilon():
    result = invoke_cli("draw", SHARED_BALLOTS / "preflib" / "dublin-west-2002.soi", "--epsilon", 1)
    assert result.stdout == "Brian Lenihan F.F.\n"


def test_draw_does_not_import_slow_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "dpcondorcet", "draw", LIBRARY, "--beta=1"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "flint" in loaded
    assert not loaded & {"scipy", "matplotlib", "rich", "hypothesis", "mpmath"}


def test_failed_write_keeps_the_old_file_and_removes_the_temporary_file(tmp_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "result"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match="result"):
        write_atomically(path, b"new", confidential=True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result", "old")]
