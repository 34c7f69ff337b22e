"""The library adapters and `measure`. diffprivlib and OpenDP need environments of their own."""

import json
import shlex
import sys
from fractions import Fraction

import pytest

from dpcondorcet_harness.records.problems import parse_problem
from dpcondorcet_harness.subjects import Subject
from harness_support import write_program
from support import ROOT, invoke_audit


def get_adapter_command(name, *flags):
    return shlex.join([sys.executable, str(ROOT / "examples" / f"{name}_subject.py"), *flags])


@pytest.mark.parametrize("name", ["random_choices", "numpy_softmax"])
def test_softmax_adapter_passes_at_its_declared_precision(tmp_path, name):
    flags = ["--seed", 1, "--cases", 20, "--require", "distance,counts", "--out", tmp_path]
    result = invoke_audit("gate", "--subject", get_adapter_command(name), *flags)
    assert result.exit_code == 0
    assert "precision r ≤ 40" in result.stdout
    assert "Assumes: draw is monotone" in result.stdout


@pytest.mark.parametrize(("name", "word_count"), [("random_choices", 2), ("numpy_softmax", 1)])
def test_softmax_adapter_loses_an_outcome_between_neighbours(name, word_count):
    parameters = {"epsilon": "1", "sensitivity": "1", "mechanism": "exponential", "precision": 40}
    last_words = range(2**53 - 4, 2**53)
    with Subject(get_adapter_command(name)) as subject:
        winners = [
            subject.request_winners(parse_problem({"scores": [top, "0"], **parameters}), last_words)
            for top in ("73", "74")
        ]
    assert list(map(sum, winners)) == [word_count, 0]


def test_measure_reports_precision_past_the_limit_and_a_witness():
    command = get_adapter_command("random_choices")
    result = invoke_audit("measure", "--subject", command, "--json")
    measurement = json.loads(result.stdout)
    assert (result.exit_code, measurement["pure_dp"]) == (0, False)
    assert 40 < measurement["precision"] < 54
    assert Fraction(measurement["delta"]) >= Fraction(1, 2**52)
    assert {"problem", "neighbour"} <= set(measurement["witness"])
    assert shlex.split(measurement["command"])[1:4] == ["measure", "--subject", command]


def test_measure_says_that_samples_are_not_enough(tmp_path):
    result = invoke_audit(
        "measure", "--subject", write_program(tmp_path, hello={"ops": ["sample"]})
    )
    assert (result.exit_code, "Not measured" in result.stdout) == (0, True)


def test_measure_of_a_crashing_subject_exits_3(tmp_path):
    result = invoke_audit("measure", "--subject", write_program(tmp_path, "sys.exit('no memory')"))
    assert (result.exit_code, "stderr: no memory" in result.stderr) == (3, True)
