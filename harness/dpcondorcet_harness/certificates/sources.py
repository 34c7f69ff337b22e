"""The ballot files behind a certificate: their hashes, how they were read, and the recount."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dpcondorcet import InputError, Tally
from dpcondorcet.toolkit import (
    InputFile,
    check_privacy_preconditions,
    format_exact,
    read_ballots,
    read_files,
)
from dpcondorcet_reference import Claim, Election, Verification, count_ballots

from .records import BallotFile, BallotSource, FileReading


def list_input_paths(paths: Sequence[str], flags: dict[str, Any]) -> list[str]:
    """The ballot files and any candidate list, which no output may replace."""
    candidates = flags.get("candidates") or ""
    return [*paths, candidates[1:]] if candidates.startswith("@") else list(paths)


def read_with_source(paths: Sequence[str], flags: dict[str, Any]) -> tuple[Tally, BallotSource]:
    """Return the tally, and the certificate's record of what was read and how."""
    with _open_with_hashes(paths) as (files, hashes):
        tally = read_files(files, **flags)
    given_flags = {name: value for name, value in flags.items() if value not in (None, False)}
    if "candidates" in given_flags:  # an @FILE argument does not travel with the certificate
        given_flags["candidates"] = tally.candidates
    if "max_weight" in given_flags:
        given_flags["max_weight"] = format_exact(tally.provenance.max_weight or 1)
    entries = zip(paths, hashes, _get_readings(tally), strict=True)
    ballot_files = [
        BallotFile(Path(path).name, digest, reading) for path, digest, reading in entries
    ]
    return tally, BallotSource(ballot_files, given_flags)


def recount_ballots(verification: Verification, paths: Sequence[str]) -> None:
    """Add the claims about the ballot files to a verification that has succeeded so far."""
    with _open_with_hashes(paths) as (files, hashes):
        verification.check_claims(_iter_recount_claims(verification, files, hashes))


def _iter_recount_claims(
    verification: Verification, files: list[InputFile], hashes: list[str]
) -> Iterator[Claim]:
    document = verification.document
    recorded_files = document["source"]["files"]
    yield (
        "the ballot files have the recorded SHA-256 hashes",
        sorted(hashes) == sorted(file["sha256"] for file in recorded_files),
    )
    contents = defaultdict(list)
    for file, digest in zip(files, hashes, strict=True):
        contents[digest].append(file.content)
    # The extension can select the format, so a renamed file is read under its recorded name.
    files = [InputFile(file["name"], contents[file["sha256"]].pop()) for file in recorded_files]
    claim = "the ballots can be read with the recorded flags"
    try:
        tally, ballots = read_ballots(
            files, **document["source"]["flags"], format_1=document["format"] == 1
        )
        yield claim, True
        if "epsilon" in document:
            claim = "the ballots have declared candidates, and no voter above max_weight"
            check_privacy_preconditions(tally, document["max_weight"])
            yield claim, True
        election = count_ballots(tally.candidates, ballots)
    except InputError as error:
        yield f"{claim} ({error})", False
        return
    certified = verification.get_certificate().problem.election
    yield "the candidates are those of the ballots", tally.candidates == document["candidates"]
    yield "the total is that of the ballots", election.total == certified.total
    yield "the margins are those of the ballots", _have_equal_margins(election, certified)
    readings = [reading.to_json() for reading in _get_readings(tally)]
    if document["format"] > 1:
        yield (
            "the voters, columns and dropped names are as recorded",
            # The format's description is prose, which a later release may reword.
            all(
                {**file["reading"], "format": reading["format"]} == reading
                for file, reading in zip(recorded_files, readings, strict=True)
            ),
        )
    verification.readings = readings


def _have_equal_margins(first: Election, second: Election) -> bool:
    if first.denominator == second.denominator:
        return first.scaled_margins == second.scaled_margins
    return all(
        [margin * second.denominator for margin in first_row]
        == [margin * first.denominator for margin in second_row]
        for first_row, second_row in zip(first.scaled_margins, second.scaled_margins, strict=True)
    )


def _get_readings(tally: Tally) -> list[FileReading]:
    """A reading is the subset of a file's summary that format 2 fixes."""
    readings = []
    for summary in tally.summary.to_json():
        fields = {**summary, "voters": summary["ballots"]["total"]}
        readings.append(FileReading(*(fields[name] for name in FileReading.__struct_fields__)))
    return readings


@contextmanager
def _open_with_hashes(paths: Sequence[str]) -> Iterator[tuple[list[InputFile], list[str]]]:
    """Yield files that can be read repeatedly, and hashes that still hold afterwards."""
    files = list(map(_open_input, paths))
    hashes = list(map(_compute_sha256, files))
    yield files, hashes
    if hashes != list(map(_compute_sha256, files)):
        raise InputError("a ballot file changed while it was read; try again once it is final")


def _open_input(name: str) -> InputFile:
    """A pipe is held in memory, so that no signal can leave a copy of its ballots on disk."""
    if name == "-":
        return InputFile("standard input", sys.stdin.buffer.read())
    path = Path(name)
    return InputFile(name, path if path.is_file() else path.read_bytes())


def _compute_sha256(file: InputFile) -> str:
    if isinstance(file.content, Path):
        with file.content.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    assert file.content is not None
    return hashlib.sha256(file.content).hexdigest()
