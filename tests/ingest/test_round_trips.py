"""Seeded properties that hold for every format."""

import gzip
import io
import random

import pytest
from openpyxl import Workbook

import dpcondorcet as dpc
from dpcondorcet.ingest.core import streams
from dpcondorcet.toolkit import read_ballots, read_files
from ingest import support
from ingest.support import (
    WRITERS,
    Election,
    compute_expected_margins,
    format_election,
    generate_case,
    get_margins,
)

for_each_format = pytest.mark.parametrize("format_name", WRITERS)


def encode_randomly(text, rng):
    text = text.replace("\n", rng.choice(["\n", "\r\n", "\r", "\n\n"]))
    if rng.random() < 0.3:
        text = text.rstrip("\r\n")
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
    data = text.encode(rng.choice(encodings if "蘇" in text else [*encodings, "cp1252"]))
    return gzip.compress(data) if rng.random() < 0.2 else data


@for_each_format
def test_random_elections_match_reference(format_name, read_tally):
    rng = random.Random(format_name)
    for _ in range(40):
        election, options = generate_case(format_name, rng)
        unranked = rng.choice(["last", "ignored"])
        data = encode_randomly(format_election(format_name, election), rng)
        tally = read_tally(data, unranked=unranked, **options)
        assert tally.candidates == election.names, data
        assert get_margins(tally) == compute_expected_margins(election, unranked), data


@for_each_format
def test_clean_file_needs_only_candidates_for_epsilon(format_name, read_tally):
    rng = random.Random(format_name)
    for _ in range(10):
        election, options = generate_case(format_name, rng)
        tally = read_tally(format_election(format_name, election), **options)
        assert dpc.draw(tally, epsilon=1) in election.names


@for_each_format
def test_chunk_boundaries_do_not_change_margins(format_name, read_tally, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 701)
    rng = random.Random(format_name)
    election, options = generate_case(format_name, rng)
    election = election._replace(ballots=election.ballots * 30)
    for encoding in "utf-8", "utf-16":
        data = format_election(format_name, election).replace("\n", "\r\n").encode(encoding)
        assert get_margins(read_tally(data, **options)) == compute_expected_margins(election)


def build_workbook(rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None, *row])
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("rows", [support.build_rank_rows, support.build_candidate_rows])
def test_workbooks_match_reference(rows, read_tally):
    rng = random.Random(1)
    for _ in range(8):
        election = support.generate_election(rng)
        data = build_workbook([[], ["Title"], [], *rows(*election)])
        assert get_margins(read_tally(data, candidates=election.names)) == compute_expected_margins(
            election
        )


def corrupt_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        offset = rng.randrange(len(data) + 1)
        junk = rng.choice([*(bytes([b]) for b in b'\0\xff\n\r"{}[]#>=,;:*^/|-.09 \t'), b"9" * 5000])
        action = rng.randrange(5)
        if action == 0:
            del data[offset:]
        elif action == 1:
            del data[offset : offset + rng.randint(1, 12)]
        else:
            data[offset : offset + rng.randint(0, 1)] = rng.choice([junk, junk, "²٣½".encode()])
    return bytes(data)


@pytest.mark.parametrize("format_name", [*WRITERS, "workbook", "gzip"])
def test_corrupt_file_gives_a_tally_or_input_error(format_name, write_file):
    rng = random.Random(format_name)
    rejected_count = 0
    for _ in range(30 if format_name == "workbook" else 150):
        election, options = generate_case(format_name, rng)
        if format_name == "workbook":
            data = build_workbook(support.build_rank_rows(*election))
        elif format_name == "gzip":
            data = gzip.compress(format_election("blt", election).encode())
        else:
            data = format_election(format_name, election).encode()
        path = write_file(corrupt_bytes(data, rng))
        try:
            tally = dpc.tally(path, **rng.choice([options, {}]))
        except dpc.InputError as error:
            message = str(error)
            rejected_count += 1
        else:
            assert dpc.Tally(tally.candidates, tally.margins, tally.total) == tally
            continue
        assert message.startswith(path)
        assert message.isprintable()
        assert len(message) < 600
    assert rejected_count


def test_several_files_equal_their_concatenation(write_file):
    rng = random.Random(2)
    for _ in range(40):
        names, ballots = support.generate_election(rng)
        ballots.append(([[0], [1]], 1))
        parts = [Election(names, [ballot]) for ballot in ballots]
        paths = [write_file(format_election("typed", part), str(i)) for i, part in enumerate(parts)]
        joined = write_file(format_election("typed", Election(names, ballots)))
        flags = {"format": "typed", "unranked": rng.choice(["last", "ignored"])}
        tally = read_files(paths, **flags)
        assert tally == read_files([joined], **flags)
        recounted_tally, ballots = read_ballots(paths, **flags)
        assert recounted_tally == tally
        assert support.count_with_reference(tally.candidates, ballots) == get_margins(tally)
