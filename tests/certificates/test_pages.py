"""The public page and the auditor's page."""

import json
import re
import shutil
import sys
from fractions import Fraction

import pytest

import dpcondorcet as dpc
from support import ROOT, invoke_audit

MARKUP = "<img src=x onerror=alert(1)> \u202e" + "W" * 60
BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


def render_page(path, output):
    result = invoke_audit("report", path, "-o", output)
    assert result.exit_code == 0, result.stderr
    return output.read_text("utf-8")


def extract_text(page):
    return " ".join(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page).split())


@pytest.fixture
def output(tmp_path):
    return tmp_path / "page.html"


def test_public_page_states_the_outcome_the_promise_and_the_ceremony(operator, output):
    operator.run_commit("--epsilon", 1)
    assert "no result yet" in render_page(operator.record_path, output)
    operator.run_reveal()
    text = extract_text(render_page(operator.record_path, output))
    for expected in ("Elected Market Square", "2.72", "73.2%", "dice", "40719 88352 06174 92530"):
        assert expected in text
    assert operator.read_record()["commitment"] in text


@pytest.mark.parametrize("max_weight", [1, 10])
def test_stated_lead_is_the_least_that_reaches_its_probability(operator, output, max_weight):
    operator.run_ceremony("--max-weight", max_weight)
    rows = re.findall(r"<td>([\d,]+)</td><td>(\d+)%", render_page(operator.record_path, output))
    assert len(rows) == 3

    def compute_probability(lead):
        margins = [[0, lead, lead, lead], *([-lead, 0, 0, 0] for _ in range(3))]
        tally = dpc.Tally(list("ABCD"), margins, lead)
        law = dpc.law(tally, epsilon="1/50", max_weight=max_weight)
        return Fraction(law.cells[0], 2**law.bits)

    for text, percent in rows:
        lead = int(text.replace(",", ""))
        assert (
            compute_probability(lead - 1) < Fraction(int(percent), 100) <= compute_probability(lead)
        )


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("--epsilon", "1e400"), "almost no protection"),
        (("--epsilon", "1e-400"), "No attainable lead"),
        (("--mechanism", "rr"), "No attainable lead"),
        (("-r", 2), "1 in 4"),
        (("--seats", 2), "not proportional"),
        (("--seats", 4, "--ordered"), "in this order"),
    ],
)
def test_public_page_covers_unusual_parameters(operator, output, flags, expected):
    operator.run_ceremony(*flags)
    assert expected in extract_text(render_page(operator.record_path, output))
    assert "VERIFIED" in render_page(operator.certificate_path, output)


@pytest.mark.parametrize(
    "change",
    [{"winner": "Nobody"}, {"entropy": "1"}, {"mechanism": "x"}, {"epsilon": "0"}, {"seats": 9}],
    ids=str,
)
def test_invalid_record_gets_no_page(operator, output, change):
    _, record = operator.run_ceremony()
    operator.record_path.write_text(json.dumps({**record, **change}))
    assert invoke_audit("report", operator.record_path, "-o", output).exit_code == 2
    assert not output.exists()


def test_auditor_page_has_each_claim_and_the_margins_but_no_secret(operator, output):
    certificate, _ = operator.run_ceremony()
    output.write_text("an earlier page")
    text = extract_text(render_page(operator.certificate_path, output))
    assert sys.platform == "win32" or output.stat().st_mode & 0o777 == 0o600
    for entry in json.loads(operator.run_verify("--json").stdout)["claims"]:
        assert f"{entry['claim']} holds" in text.replace("&#39;", "'")
    assert "Market Square +284 · +146 +448" in text
    assert not any(certificate[name][2:] in text for name in ("secret", "salt", "word"))


def test_auditor_page_shows_a_false_claim(operator, output):
    certificate, _ = operator.run_ceremony()
    operator.certificate_path.write_text(json.dumps({**certificate, "winner": "Nobody"}))
    result = invoke_audit("report", operator.certificate_path, "-o", output, "--check")
    text = extract_text(output.read_text("utf-8"))
    assert (result.exit_code, "VERIFIED" in text) == (1, False)
    assert "the word selects the recorded outcome FALSE" in text


def test_page_does_not_replace_a_ballot_file(tmp_path):
    ballots, page = tmp_path / "ballots.txt", tmp_path / "page"
    ballots.write_text("A > B")
    certificate = ROOT / "tests" / "stored" / "format-1" / "certificate.json"
    assert invoke_audit("report", certificate, "-o", ballots).exit_code == 2
    assert ballots.read_text() == "A > B"
    for _ in range(2):
        assert invoke_audit("report", certificate, "-o", page).exit_code == 0


def test_format_1_certificate_has_a_page(output):
    assert "Old Mill" in render_page(ROOT / "tests/stored/format-1/certificate.json", output)


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
def test_pages_fit_a_phone_and_a_printed_page_and_keep_markup_inert(operator, tmp_path):
    sync_api = pytest.importorskip("playwright.sync_api")
    names = [MARKUP, *(f"Candidate {index}" for index in range(44))]
    ballots = tmp_path / "ballots.json"
    ballots.write_text(
        json.dumps({"candidates": names, "ballots": [{"ranking": names, "count": 123_456}]})
    )
    operator.run_ceremony("--seats", 3, "--entropy-source", MARKUP, ballots=ballots)
    events = []
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        for path in (operator.record_path, operator.certificate_path):
            render_page(path, path.with_suffix(".html"))
            page.goto(path.with_suffix(".html").as_uri())
            assert page.locator("img, script").count() == 0
            assert "<img src=x onerror=alert(1)> \\u202e" in page.inner_text("main")
            # A4 with 15 mm margins is 680 CSS pixels wide.
            for media, width in (("screen", 320), ("print", 680)):
                page.emulate_media(media=media)
                page.set_viewport_size({"width": width, "height": 700})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.pdf().startswith(b"%PDF")
            assert events == [page.url]
            events.clear()
