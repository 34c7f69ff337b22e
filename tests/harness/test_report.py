import json
import shutil
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from msgspec import to_builtins
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from dpcondorcet_harness.faults import FAULTS, HONEST
from dpcondorcet_harness.gate import Settings, gate
from dpcondorcet_harness.gate.shards import load_run
from dpcondorcet_harness.records.documents import encode_json
from dpcondorcet_harness.records.findings import PrivacyRecord
from dpcondorcet_harness.records.hello import Limits
from dpcondorcet_harness.records.outcomes import Verdict
from dpcondorcet_harness.records.runs import read_run
from dpcondorcet_harness.reports.charts import render_charts
from dpcondorcet_harness.reports.comparison import compare_runs
from dpcondorcet_harness.schemas import RECORD_TYPES, generate_schema, get_schema_path
from dpcondorcet_harness.subjects.production import Production
from support import ROOT, invoke_audit

FORMAT_1 = ROOT / "tests" / "stored" / "format-1"
FORMAT_2 = ROOT / "tests" / "stored" / "format-2"
BASELINE = FORMAT_1 / "baseline"
MARKUP = "<img src=x onerror=alert(1)>[link](http://a.test) `x` ]]> \x1b[31m\x00\ud800"
BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


class MarkupSampler(Production):
    name = version = MARKUP

    def law(self, problem):
        raise ValueError(MARKUP)


@pytest.fixture(scope="module")
def failed_run_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("failed")
    gate(MarkupSampler, Settings(seed=1, cases=4), out=directory)
    return directory


def assert_contains(actual, expected):
    """Objects in `actual` may have more fields than those in `expected`."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_contains(*pair)
    else:
        assert actual == expected


def test_another_seed_or_more_cases_is_no_regression():
    first, second, longer = (gate(settings=Settings(*pair)) for pair in ((1, 20), (2, 20), (3, 60)))
    for run, baseline in ((first, second), (second, first), (longer, first)):
        assert not compare_runs(run, baseline).regressions
    assert "shortened to 20 cases" in compare_runs(first, longer).lost_coverage[0]


def test_shortened_run_does_not_pass_against_a_full_baseline(tmp_path):
    assert invoke_audit("gate", "--cases", 1, "--out", tmp_path).exit_code == 0
    result = invoke_audit(
        "report", tmp_path, "--baseline", BASELINE, "--check", "-o", tmp_path / "r.html"
    )
    assert (result.exit_code, "PASS" in result.stdout) == (1, False)
    assert "lost coverage" in result.stdout


def test_fault_is_a_new_failure_and_then_fixed():
    passing, failing = (gate(s, Settings(1, 12)) for s in (None, FAULTS["boundary-off-by-one"]))
    assert any(entry.startswith("draw:") for entry in compare_runs(failing, passing).new_failures)
    comparison = compare_runs(passing, failing)
    assert (len(comparison.fixed_failures), comparison.regressions) == (len(failing.failures), {})
    assert not compare_runs(failing, failing).regressions


def test_format_1_anchors_reveal_a_worse_tv():
    run = gate(HONEST["at-the-edge"], Settings(2, 300))
    comparison = compare_runs(run, load_run(BASELINE))
    assert run.verdict is Verdict.PASS
    assert len(comparison.worse_tv) == 4
    assert "The subject no longer offers epsilon." in comparison.lost_coverage


def test_full_run_that_loses_a_region_is_a_regression():
    run, baseline = load_run(BASELINE), load_run(BASELINE)
    del run.coverage["lap: m > 64"]
    assert compare_runs(run, baseline).lost_coverage == ["lap: m > 64"]


@pytest.mark.parametrize(
    ("change", "expected_part"),
    [
        ({"limits": Limits(max_precision=40)}, "max_precision is 40"),
        ({"limits": Limits(numbers="float64")}, "numbers is float64"),
        ({"mechanisms": ("exp", "rr", "maximin")}, "no longer offers lap"),
        ({"target": "selection"}, "The target is selection"),
    ],
)
def test_narrower_declaration_is_a_regression(change, expected_part):
    baseline = load_run(BASELINE)
    run = replace(baseline, subject=replace(baseline.subject, **change))
    assert expected_part in compare_runs(run, baseline).lost_coverage[0]


@pytest.mark.parametrize(
    "directory", [FORMAT_1, BASELINE, FORMAT_2 / "failed-run", FORMAT_2 / "selection-run"]
)
def test_stored_run_opens_whole(tmp_path, directory):
    stored = json.loads((directory / "run.json").read_text())
    jsonschema.validate(stored, generate_schema("run"))
    assert_contains(to_builtins(read_run(directory / "run.json")), stored)
    result = invoke_audit(
        "report", directory, "--baseline", directory, "--check", "-o", tmp_path / "page"
    )
    assert result.exit_code == Verdict(stored["verdict"]).exit_code
    for failure in stored["failures"]:
        path = directory / failure["file"]
        jsonschema.validate(json.loads(path.read_text()), generate_schema("counterexample"))
        assert invoke_audit("replay", path).exit_code == 0


@pytest.mark.parametrize("name", RECORD_TYPES)
def test_committed_schema_is_current(name):
    """To update it, run `python -m dpcondorcet_harness.schemas`."""
    schema = generate_schema(name)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert json.loads(get_schema_path(name).read_text("utf-8")) == json.loads(encode_json(schema))


def test_schema_rejects_an_unregistered_check_id():
    counterexample = json.loads(next(FORMAT_1.glob("counterexamples/*.json")).read_text())
    with pytest.raises(jsonschema.ValidationError, match="distanse"):
        jsonschema.validate(
            counterexample | {"check": "distanse"}, generate_schema("counterexample")
        )


def test_directory_without_one_valid_run_is_bad_input(tmp_path):
    def run_report():
        return invoke_audit("report", tmp_path, "-o", tmp_path / "report.html").exit_code

    assert run_report() == 2
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(FORMAT_1 / "run.json", tmp_path / name)
    assert run_report() == 2
    stored = json.loads((FORMAT_1 / "run.json").read_text())
    without_failures = {name: value for name, value in stored.items() if name != "failures"}
    for document in ({"format": 1}, stored | {"format": 3}, without_failures):
        (tmp_path / "run.json").write_text(json.dumps(document))
        assert run_report() == 2


def test_subject_text_is_escaped_in_markdown_and_xml(failed_run_directory):
    suite = ElementTree.parse(failed_run_directory / "junit.xml").find("testsuite")
    assert "<img src=x" in suite.get("name")
    summary = (failed_run_directory / "summary.md").read_text("utf-8")
    html = MarkdownIt().enable("table").render(summary)
    assert "&lt;img src=x" in html
    assert not any(markup in html for markup in ("<img", "<a ", "<code>x", "\x1b"))


@pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")
@pytest.mark.parametrize("verdict", ["PASS", "FAIL"])
def test_page_renders_in_a_browser(tmp_path, failed_run_directory, verdict):
    path = tmp_path / "report.html"
    directory = BASELINE if verdict == "PASS" else failed_run_directory
    assert invoke_audit("report", directory, "--baseline", BASELINE, "-o", path).exit_code == 0
    events = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        assert page.inner_text("#verdict").startswith(verdict)
        assert page.locator("h2").all_inner_texts()[:2] == [
            "What was tested",
            "What was not checked",
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        is_loaded = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
        if verdict == "PASS":
            assert is_loaded == [True] * 4
        else:
            assert all(is_loaded)
            assert "<img src=x" in page.inner_text("#verdict")
            assert "New failures" in page.inner_text("#changes")
            assert "raise ValueError(MARKUP)" in page.inner_text("body")
        assert page.pdf().startswith(b"%PDF")
    assert [event for event in events if not event.startswith("data:")] == [path.as_uri()]


@pytest.mark.filterwarnings("error")
def test_extreme_values_are_plotted_without_overflow():
    run = load_run(BASELINE)
    run.privacy["extreme"] = PrivacyRecord(mechanism="exp", m=2, epsilon=1e300, ratio=1e300)
    assert render_charts(run)["privacy"].startswith("data:image/svg+xml")
