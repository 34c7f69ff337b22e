"""Published elections and real export layouts, where a copy lies beside the repository."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import dpcondorcet as dpc
from dpcondorcet.cli import commands
from dpcondorcet.toolkit import read_ballots
from ingest.support import count_with_reference, get_margins

DIRECTORY = Path(__file__).parents[3] / "shared" / "ballots"


def load_cases(name):
    path = DIRECTORY / name
    cases = json.loads(path.read_bytes()) if path.is_file() else {}
    return [pytest.param(path.parent, key, case, id=key) for key, case in cases.items()]


@pytest.mark.parametrize(("directory", "name", "case"), load_cases("expected.json"))
def test_real_election_has_known_margins(directory, name, case):
    expected = get_margins(dpc.Tally(case["candidates"], case["margins"], case["total"]))
    tally, ballots = read_ballots([str(directory / name)], scores="--scores" in case["flags"])
    assert get_margins(tally) == expected
    assert count_with_reference(tally.candidates, ballots) == expected


@pytest.mark.parametrize(("directory", "name", "case"), load_cases("cases/expected.json"))
def test_export_is_read_correctly_or_rejected(directory, name, case):
    outcome = CliRunner().invoke(
        commands, ["tally", str(directory / name), "--json", *case["flags"]]
    )
    if outcome.exit_code == 2:
        assert case["refusal"] != "never", outcome.stderr
        return
    assert (outcome.exit_code, case["refusal"] != "required") == (0, True)
    actual = json.loads(outcome.stdout)
    # A BLT name keeps its party.
    names = [next(each for each in case["candidates"] if each in n) for n in actual["candidates"]]
    assert get_margins(dpc.Tally(names, actual["margins"], actual["total"])) == get_margins(
        dpc.Tally(case["candidates"], case["margins"], case["total"])
    )


@pytest.mark.parametrize(("directory", "name", "case"), load_cases("cases/neighbours.json"))
def test_leaking_neighbours_are_rejected_under_epsilon(directory, name, case):
    for file in case["files"]:
        arguments = ["draw", str(directory / file), "--epsilon", "1", *case["flags"]]
        assert CliRunner().invoke(commands, arguments).exit_code == 2
