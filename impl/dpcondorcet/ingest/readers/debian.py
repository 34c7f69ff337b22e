"""Debian's tally sheets: one line per voter, with one character for each option's rank."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...election.candidates import check_candidate_count
from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.batch import BallotBatch, RankBatch
from ..core.candidate_registry import disambiguate_names
from ..core.context import ReadContext
from ..core.lines import LineReader
from ..core.text import TextSource
from ..core.token_cache import TokenCache

_OPTION = re.compile(r"[\s|/]*+Option\s++\w++\s*+-*+>\s*+:(.*)", re.IGNORECASE)
_UNRANKED = 255


def _parse_rank(character: str) -> int:
    if character == "-":
        return _UNRANKED
    if character == "0" or not (character.isascii() and character.isalnum()):
        raise InputError(f"a rank must be 1 to 9, A to Z, or -; got {quote_text(character)}")
    return int(character, 36)


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    context.summary.format = "Debian tally sheet"
    lines, names = LineReader(source.blocks, context), list[str]()
    for line in lines.read_while(lambda line: not (names and line.startswith("V:"))):
        with context.locate_errors(lines.line_number):
            if match := _OPTION.match(line):
                names.append(match[1])
                check_candidate_count(len(names))
            elif re.fullmatch(r"V:\s*+[\d-]++(?:\s++\S++)?", line):
                context.reject_ambiguity("a vote precedes the options; move it below them")
    with context.locate_errors(None):
        if not names:
            raise InputError("no options are named; add lines such as Option 1---->: Ash")
        codes = context.candidates.declare_names(disambiguate_names(names))
    ranks = TokenCache(_parse_rank)
    malformed_vote = re.compile(
        rf"(?i)v?\s*+:?\s*+[\d-][\w-]{{{len(names) - 1}}}\s++[0-9a-f]{{4,}}"
    )
    later_names: list[str] = []

    def parse_lines(block: Sequence[str]) -> BallotBatch:
        block = list(map(str.strip, block))
        if any(malformed_vote.fullmatch(line) for line in block if line[:2] != "V:"):
            context.reject_ambiguity("the line looks like a vote but does not start with V:")
        votes = [line[2:].split(None, 1)[:1] for line in block if line[:2] == "V:"]
        if any(len(vote) != 1 or len(vote[0]) != len(codes) for vote in votes):
            raise InputError(
                f"the vote does not have {len(codes)} characters, one for each option, so the "
                "file may be truncated"
            )
        matrix = ranks.parse_to_array("".join(vote[0] for vote in votes)).astype(np.uint8)
        return RankBatch(codes, matrix.reshape(len(votes), len(codes)).T)

    for first_line, block in lines.read_batches():
        for index, line in enumerate(block):
            # Concatenated sheets repeat their options, which must then be the same.
            if line[:2] != "V:" and (match := _OPTION.match(line)):
                later_names.append(match[1].strip())
                if later_names[-1] != names[(len(later_names) - 1) % len(names)].strip():
                    with context.locate_errors(first_line + index):
                        context.reject_ambiguity(
                            "the options change here; give each sheet as a file"
                        )
        yield context.parse_records(parse_lines, block, first_line.__add__)
