"""Identify what a run tested, and where and when it ran."""

import hashlib
import inspect
import os
import platform
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from msgspec.structs import asdict

from ..records.documents import get_versions
from ..records.runs import Environment, FileDigest, SubjectRecord
from ..subjects import Subject
from ..subjects.production import PRODUCTION_SUBJECTS


def is_builtin(source: object) -> bool:
    return source is None or any(source is subject for subject in PRODUCTION_SUBJECTS.values())


def is_python_object(source: object) -> bool:
    return not isinstance(source, str) and not is_builtin(source)


def describe_subject(subject: Subject, source: object) -> SubjectRecord:
    """Record the `hello` of a started subject, and the SHA-256 of the files of its `source`."""
    digests = []
    for name, path in ({} if is_builtin(source) else find_subject_files(source)).items():
        with suppress(OSError), path.open("rb") as file:
            digests.append(FileDigest(name, hashlib.file_digest(file, "sha256").hexdigest()))
    return SubjectRecord(
        **asdict(subject.hello),
        command=subject.command,
        kind="builtin"
        if is_builtin(source)
        else "python"
        if is_python_object(source)
        else "command",
        files=tuple(digests),
        unknown_fields=tuple(subject.unknown_fields),
    )


def describe_environment(source: object) -> Environment:
    commit = _run_git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*")
    paths = find_subject_files(
        PRODUCTION_SUBJECTS["condorcet"] if source is None else source
    ).values()
    is_tracked = any(_run_git("--literal-pathspecs", "ls-files", "--", str(path)) for path in paths)
    return Environment(
        commit=commit or None,
        commit_contains_subject=is_tracked if commit else None,
        versions=get_versions(),
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        platform=f"{platform.system()} {platform.machine()}",
    )


def find_subject_files(source: object) -> dict[str, Path]:
    """Find the files that a command names, or the source file of a Python subject."""
    if isinstance(source, str):
        return dict(_iter_command_files(source, Path()))
    definition = source if isinstance(source, type) or inspect.ismodule(source) else type(source)
    try:
        path = Path(inspect.getfile(definition))
    except (TypeError, OSError):  # defined in C or interactively
        return {}
    return {path.name: path}


def _iter_command_files(command: str, directory: Path) -> Iterator[tuple[str, Path]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    if os.name == "nt":
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError:  # an unbalanced quote, which the shell will report
        return
    for previous_word, word in pairwise([";", *words]):
        if ">" in previous_word:  # an output of the command
            continue
        if previous_word == "-c":
            yield from _iter_command_files(word, directory)
        for name in dict.fromkeys([word, word.partition("=")[2]]):
            path = directory / os.path.expanduser(os.path.expandvars(name))
            if os.path.isfile(path):
                yield name, path
            elif previous_word == "cd":
                directory = path
            elif previous_word in (";", "&&", "|", "exec") and (program := shutil.which(name)):
                yield name, Path(program)


def _run_git(*arguments: str) -> str:
    """Return git's output, which is empty outside a checkout or without git."""
    try:
        return os.fsdecode(subprocess.run(["git", *arguments], capture_output=True).stdout).strip()
    except OSError:
        return ""
