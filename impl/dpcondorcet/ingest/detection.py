"""Detection of a text file's format.

With epsilon, two files that differ in one ballot must be read in the same way. A format that a
header identifies is safe, since a ballot is not a header. Typed lines have no header, so they are
tried first, and only a line that the declared names make a ballot counts. Any other format that
is identified from a ballot is recorded as an inference.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from ..support.errors import InputError
from .core.context import ReadContext
from .core.lines import PADDING
from .registry import ABIF, DEBIAN, FORMATS, TABLE, TYPED, Format
from .unsupported import check_supported

_COUNTED_BALLOT = r"[0-9][0-9./]*+\s*+(?::|\*(?![\s\d^]*+(?:#|$)))"
_RANKING_SIGN = "[>=→≻]"
_SEARCHED_LINES = 200
_LONG_LINE_LENGTH = 10**5


def detect_format(opening: str, context: ReadContext) -> Format:
    extension = PurePath(context.name.lower().removesuffix(".gz")).suffix
    by_extension = next((entry for entry in FORMATS if extension in entry.extensions), None)
    for comment in _iter_leading_comments(opening):
        for entry in FORMATS:
            if entry.comment_signature and re.match(entry.comment_signature, comment):
                return entry
    lines = list(islice(_iter_significant_lines(opening), _SEARCHED_LINES))
    is_from_ballot, detected = False, None
    if not lines or (by_extension in (None, TYPED) and _are_typed_ballots(lines[:1], context)):
        detected = TYPED
    else:
        with context.locate_errors(None):
            check_supported(opening, context.options)
        detected = _match_header_signature(lines) or by_extension
    if detected is None:
        detected, is_from_ballot = _match_ballots(lines, opening, extension, context)
    drops_unlisted = context.options.ignore_unlisted
    if by_extension is TYPED or (extension == ".txt" and drops_unlisted):
        # Where unlisted names are dropped, any line at all is a typed ballot.
        is_from_ballot = detected is not TYPED
    elif detected is TYPED:
        is_from_ballot |= drops_unlisted
    elif by_extension is None and len(lines) > 1 and _are_typed_ballots(lines[1:], context):
        # Above typed ballots, an apparent header may be the first voter's line. A header of one
        # cell is harmless, since the lines below it then have the same meaning in both formats.
        is_from_ballot |= detected is not TABLE or bool(re.search("[,;\t|]", lines[0]))
    if is_from_ballot:
        context.record_inference(
            "the format was inferred from a ballot", f"give it, as in --format {detected.names[0]}"
        )
    return detected


def _iter_lines(text: str) -> Iterator[str]:
    lines = (match[0].strip() for match in re.finditer(".+", text))
    return (line for line in lines if line.strip(PADDING))


def _iter_leading_comments(text: str) -> Iterator[str]:
    for line in _iter_lines(text):
        if not line.startswith("#"):
            return
        yield line


def _iter_significant_lines(text: str) -> Iterator[str]:
    for line in _iter_lines(text):
        if line.startswith("#"):
            from .tabular.header_words import is_comment_line

            if is_comment_line(line):
                continue
        yield line


def _are_typed_ballots(lines: list[str], context: ReadContext) -> bool:
    """Return whether the lines are typed ballots that name only the caller's candidates."""
    if not context.candidates.is_given or lines[0].startswith("#"):
        return False
    from .readers.typed import TypedLineParser

    options = context.options._replace(ignore_unlisted=False)
    try:
        TypedLineParser(ReadContext("", options)).parse_lines(lines)
    except InputError:
        return False
    return True


def _match_header_signature(lines: list[str]) -> Format | None:
    text = "\n".join(lines)
    signed = (entry for entry in FORMATS if entry.header_signature)
    return next((entry for entry in signed if re.match(entry.header_signature or "", text)), None)


def _match_ballots(
    lines: list[str], opening: str, extension: str, context: ReadContext
) -> tuple[Format, bool]:
    """Return the format of a text without a signature, and whether a ballot determined it."""
    is_counted = bool(re.match(_COUNTED_BALLOT, lines[0]))
    if is_counted and all(re.match(r"[\d={]", line) for line in lines):
        return ABIF, True
    if any(re.match(r"(?i)[|/\s]*+option\s++\w++\s*+-++>\s*+:", line) for line in lines):
        return DEBIAN, True
    has_signs = [bool(re.search(_RANKING_SIGN, line)) for line in lines]
    is_table_file = extension in (".csv", ".tsv", ".psv", ".md")
    options = context.options
    if options.columns is not None or options.scores or options.ranks or options.header:
        return TABLE, False
    if has_signs[0] and not re.search("[,;\t|]", lines[0]) and not is_table_file and all(has_signs):
        return (ABIF if is_counted else TYPED), True
    from .readers.delimited import find_start

    start = find_start(opening, options)
    is_header = start is not None and (start.is_recognized or start.fits_sample)
    lists_names = start is not None and start.repeats_names
    if is_header and not (lists_names and not is_table_file):
        return TABLE, False
    if is_counted:
        return ABIF, True
    if is_table_file and not has_signs[0]:
        return TABLE, False
    if any(has_signs) or re.search(r"\*\s*+\d", lines[0]):
        return TYPED, True
    if lists_names:
        raise context.make_error(
            None,
            "each line appears to be one ballot in an unsupported notation; write > between "
            "ranks and = between tied names, as in A > B = C",
        )
    if re.search("[,;\t|]", "".join(lines[:2])) and not _are_typed_ballots(
        lines[1:2] or lines, context
    ):
        return TABLE, False
    # A line that runs beyond the opening must be read in order to show what is wrong with it.
    if context.candidates.is_given or len(lines[-1]) > _LONG_LINE_LENGTH:
        return TYPED, True
    raise context.make_error(
        None,
        "the format was not recognised; write ballots as A > B = C, or give the format with "
        "--format (typed, for one name per line)",
    )
