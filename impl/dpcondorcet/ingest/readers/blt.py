"""BLT: a header, numbered ballots, a line holding 0, and then the candidates' names."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...support.errors import InputError
from ..core.amounts import parse_amounts, parse_count
from ..core.batch import TIED, BallotBatch, build_ordered_batch, split_marks
from ..core.candidate_registry import SKIPPED
from ..core.context import ReadContext
from ..core.lines import LineReader
from ..core.numbered import NumberedCandidates
from ..core.text import TextBlock, TextSource, align_to_lines
from ..core.token_cache import TokenCache
from .blt_names import read_names

_END_OF_BALLOTS = re.compile(r"\s*+0[\s,;]*+(#|$)")
_STRING_OR_COMMENT = re.compile(r'"[^"\n]*+"?|#.*+|/\*(?s:.*?)(\*/|\Z)')
_BALLOT_ID = re.compile(r"\s*+\([^()]*+\)")


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    context.summary.format = "BLT"
    lines = LineReader(_remove_block_comments(source.blocks, context), context)
    candidates = _read_header(lines, context)

    def parse_mark(token: str) -> int:
        name = token.removeprefix("=")
        code = SKIPPED if name in ("", "-") else candidates.codes[candidates.parse_index(name)]
        return code if name == token else code | TIED

    codes = TokenCache(parse_mark)

    def parse_lines(ballot_lines: Sequence[str]) -> BallotBatch:
        counts, rankings = [], []
        for line in ballot_lines:
            if "(" in line and (match := _BALLOT_ID.match(line)):
                line = f"1 {line[match.end() :]}"
            words = _strip_line(line).split()
            if len(words) < 2 or words[-1] != "0":
                raise InputError(
                    "the ballot does not end in 0, so the file may be truncated; write a ballot "
                    "as 3 1 2 0, and end the ballots with a line holding 0"
                )
            counts.append(words[0])
            rankings.append(" ".join(words[1:-1]).replace("= ", "=").replace("=", " ="))
        batch = build_ordered_batch(*split_marks(rankings, " ", codes))
        batch.counts = parse_amounts(counts, parse_count)
        return batch

    yield from lines.read_ballots(parse_lines, until=_END_OF_BALLOTS)
    lines.read_line()
    first_line = lines.line_number + 1
    names = read_names(lines, len(candidates.codes), context)
    with context.locate_errors(min(first_line, lines.line_number)):
        candidates.assign_names(names)


def _remove_block_comments(
    blocks: Iterable[TextBlock], context: ReadContext
) -> Iterator[TextBlock]:
    """Replace each /* */ comment by a space and its line breaks."""
    is_open = False

    def replace_comment(match: re.Match[str]) -> str:
        nonlocal is_open
        if match[1] is None:
            return match[0]
        is_open = not match[1]
        if re.search(r"(?m)\b0[ \t]*+(?:\*/)?$", match[0]) and "\n" in match[0]:
            context.record_inference("a /* */ comment hides ballots", "delete the comment")
        return " " + "\n" * match[0].count("\n")

    for first_line, text in align_to_lines(blocks, context):
        if is_open or "/*" in text:
            text = _STRING_OR_COMMENT.sub(replace_comment, f"/* {text}" if is_open else text)
        yield TextBlock(first_line, text)
    if is_open:
        raise context.make_error(None, "a /* comment is not closed; end it with */")


def _strip_line(line: str) -> str:
    """Remove the comment, and the separators that a spreadsheet adds, from a line of numbers."""
    return line.partition("#")[0].strip().rstrip(",; \t")


def _read_header(lines: LineReader, context: ReadContext) -> NumberedCandidates:
    words = next(filter(None, map(_strip_line, iter(lines.read_line, None))), "").split()
    with context.locate_errors(lines.line_number):
        if len(words) != 2:
            raise InputError(
                "the first line of BLT holds only the numbers of candidates and seats, such as "
                "4 1; check that the file has its line breaks"
            )
        candidates = NumberedCandidates(words[0], words[1], context)
    withdrawn = []
    for line in map(_strip_line, lines.read_while(lambda line: line[0] in "-[#")):
        if line.startswith("-"):
            tokens = line.removesuffix(" 0").split()
            if not all(token.startswith("-") for token in tokens):
                with context.locate_errors(lines.line_number):
                    context.reject_ambiguity(
                        "the line may be a ballot with a negative count, or withdrawn candidates; "
                        "write each withdrawn candidate with a minus sign, as in -2 -4"
                    )
            withdrawn += [(lines.line_number, token.removeprefix("-")) for token in tokens]
        for option, values in re.findall(r"\[\s*+(\w++)([^\[\]]*+)\]", line):
            if option.lower() == "withdrawn":
                withdrawn += [(lines.line_number, token) for token in values.split()]
            elif option.lower() == "nick":
                candidates.nicknames = {name: index for index, name in enumerate(values.split())}
                if not len(candidates.nicknames) == len(values.split()) == len(candidates.codes):
                    raise context.make_error(lines.line_number, "give each candidate one nickname")
    for line_number, token in withdrawn:
        with context.locate_errors(line_number):
            candidates.codes[candidates.parse_index(token)] = SKIPPED
    if withdrawn:
        context.summary.notices.append(f"withdrawn candidates: {candidates.codes.count(SKIPPED)}")
    return candidates
