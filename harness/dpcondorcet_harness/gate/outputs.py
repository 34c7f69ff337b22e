"""Write a run's files: run.json, junit.xml, summary.md and the counterexamples."""

import re
from pathlib import Path
from xml.etree import ElementTree

from dpcondorcet.toolkit import check_writable, escape_text, write_atomically

from ..checks import CHECKS
from ..records.counterexamples import Counterexample
from ..records.documents import format_abridged_json, write_json
from ..records.outcomes import Verdict
from ..records.runs import RUN_FILE_NAME, Run, write_run
from .reproduction import NO_COMMAND_NOTICE, format_gate_commands, format_replay_command
from .statements import get_unchecked_ids

_STDERR_LINE_COUNT = 12


def prepare_output_directory(directory: Path) -> None:
    """Create the directory, and raise now if the results could not be written to it."""
    (directory / "counterexamples").mkdir(parents=True, exist_ok=True)
    for name in (RUN_FILE_NAME, "junit.xml", "summary.md", "counterexamples/new.json"):
        check_writable(directory / name)


def write_outputs(run: Run, directory: Path) -> None:
    for failure in run.failures:
        if failure.file is not None:
            write_json(directory / failure.file, failure)
    write_run(directory / RUN_FILE_NAME, run)
    write_atomically(directory / "junit.xml", render_junit(run, directory), confidential=False)
    summary = render_summary(run, directory).encode()
    write_atomically(directory / "summary.md", summary, confidential=False)


def format_failure(run: Run, failure: Counterexample, directory: Path) -> list[str]:
    """Return the lines of a failure: its reason, then indented details."""
    lines = [f"{failure.kind}: {failure.reason}"]
    for field in ("earlier_requests", "neighbour", "problem"):
        if value := getattr(failure, field):
            lines.append(f"    {field}: {format_abridged_json(value)}")
    lines += format_evidence(failure.expected, failure.provided, failure.stderr, indent="    ")
    if command := format_replay_command(run, failure, directory):
        lines.append(f"    replay: {command}")
    return list(map(escape_text, lines))


def format_evidence(expected: object, provided: object, stderr: str, indent: str) -> list[str]:
    return [
        f"{indent}expected: {format_abridged_json(expected)}",
        f"{indent}provided: {format_abridged_json(provided)}",
        *format_stderr(stderr, indent),
    ]


def format_stderr(stderr: str, indent: str = "    ") -> list[str]:
    lines = stderr.splitlines()[-_STDERR_LINE_COUNT:]
    return [f"{indent}stderr: {escape_text(line)}" for line in lines]


def format_diagnostics(run: Run, directory: Path) -> list[list[str]]:
    """Return a block of lines for each failure, and for a subject that did not start."""
    blocks = [format_failure(run, failure, directory) for failure in run.failures]
    if run.undecided and (stderr := run.undecided[0].partition("\n")[2]):
        blocks.append(["The subject did not start.", *format_stderr(stderr)])
    return blocks


def render_junit(run: Run, directory: Path) -> bytes:
    suite = ElementTree.Element("testsuite", name=escape_text(f"gate: {run.subject.name}"))

    def add_case(name: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname="dpcondorcet.gate", name=name)

    unchecked_ids = get_unchecked_ids(run)
    for check_id in CHECKS:
        if failures := [failure for failure in run.failures if failure.check == check_id]:
            kind, message = failures[0].kind, escape_text(failures[0].reason)
            element = ElementTree.SubElement(
                add_case(check_id), "failure", type=kind, message=message
            )
            element.text = "\n".join(
                line for failure in failures for line in format_failure(run, failure, directory)
            )
        elif run.checks[check_id]:
            add_case(check_id)
        elif check_id in unchecked_ids:
            ElementTree.SubElement(add_case(check_id), "skipped", message="this check did not run")
    verdict_case = add_case("verdict")
    if run.verdict is Verdict.NONE:
        ElementTree.SubElement(verdict_case, "error", message=escape_text(run.summary))
    ElementTree.SubElement(verdict_case, "system-out").text = escape_text(run.summary)
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in tags.items():
        suite.set(attribute, str(len(suite.findall(f".//{tag}"))))
    suite.set("time", str(run.seconds))
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return document


def render_summary(run: Run, directory: Path) -> str:
    subject = run.subject
    lines = [f"# dpcondorcet gate: {run.verdict.value}", "", _escape_markdown(run.summary), ""]
    lines.append(f"- Date: {run.environment.date}")
    facts = [f"Version: {subject.version or 'not declared'}"]
    facts += [f"SHA-256 of {digest.path}: {digest.sha256}" for digest in subject.files]
    lines += [*(f"- {_escape_markdown(fact)}" for fact in facts), ""]
    for heading, *details in format_diagnostics(run, directory):
        lines += [f"## {_escape_markdown(heading)}", "", *details, ""]
    lines += ["| check | claim | cases |", "|---|---|--:|"]
    lines += [
        f"| {check.id} | {check.claim} | {run.checks[check.id]:,} |"
        for check in CHECKS.values()
        if run.checks[check.id]
    ]
    if run.not_checked:
        lines += ["", "## Not checked", "", *(f"- {gap}" for gap in run.not_checked)]
    commands = [f"    {escape_text(command)}" for command in format_gate_commands(run)]
    lines += ["", "## To reproduce this run", "", *(commands or [NO_COMMAND_NOTICE])]
    return "\n".join(lines) + "\n"


def _escape_markdown(text: str) -> str:
    """Replace every character that could start markup, a link or a mention with an entity."""
    pattern = r"[\\`*_\[\]<>&|~$@#!]|:(?=\S)|(?<=www)\."
    return re.sub(pattern, lambda match: f"&#{ord(match.group())};", escape_text(text))
