"""The files, headings and tests that the manual names exist."""

import re

import pytest

from support import MANUAL_PAGES, ROOT

pytestmark = pytest.mark.parametrize("page", MANUAL_PAGES, ids=lambda page: page.name)


def read_prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def list_anchors(page):
    """The anchors that GitHub derives from a page's headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor and target.suffix == ".md":
            assert anchor in list_anchors(target), f"{path}#{anchor}"


def test_named_source_files_exist(page):
    pattern = r"`((?:benchmarks|examples|harness|impl|proofs|reference|tests)/[\w/.-]+\.(?:py|v))`"
    reader_creates = {"tests/conftest.py"}
    for path in set(re.findall(pattern, read_prose(page))) - reader_creates:
        assert (ROOT / path).exists() or (ROOT / "tests" / path).exists(), path


def test_named_tests_exist(page):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("*.py"))
    defined_tests = set(re.findall(r"def (test_\w+)\(", source))
    assert set(re.findall(r"`(test_\w+)`", read_prose(page))) - defined_tests == set()
