"""Run the examples of every manual page, each page in its own temporary directory.

A `console` block holds `$ command` lines and their standard output, and a `pycon` block is a
doctest. A `python` block is saved if its first line is `# name.py`, and is executed otherwise.
`...` matches any text.
"""

import doctest
import re
import shutil

import pytest

from support import MANUAL_PAGES, ROOT, run_shell

EXAMPLE_BLOCK = re.compile(r"^```(console|pycon|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# The output that implies each exit code other than 0.
EXIT_CODES = {"FAIL": 1, "Error:": 2, "NO VERDICT": 3}


def run_console_block(block, directory):
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        exit_code = next((code for text, code in EXIT_CODES.items() if text in expected), 0)
        result = run_shell(command, directory)
        assert result.returncode == exit_code, f"$ {command}\n{result.stdout}{result.stderr}"
        output = result.stdout + (result.stderr if exit_code == 2 else "")
        is_match = doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS)
        assert is_match, f"$ {command}\n{output}"


@pytest.mark.parametrize(
    "page",
    [page for page in MANUAL_PAGES if EXAMPLE_BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples_match_their_output(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in EXAMPLE_BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            run_console_block(block, tmp_path)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, namespace, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(test, clear_globs=False).failed == 0
            namespace = test.globs
        elif file_name := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / file_name[1]).write_text(block, "utf-8")
        else:
            exec(block, namespace)
