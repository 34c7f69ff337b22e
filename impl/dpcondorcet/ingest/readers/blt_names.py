"""The end of a BLT file: the candidates' names and the title."""

import re

from ...support.errors import InputError
from ..core.context import ReadContext
from ..core.lines import LineReader

_BEFORE_COMMENT = re.compile(r'(?:[^"#]++|"[^"]*+"?)*+')
_STRING = re.compile(r'"((?:[^"]++|"")*+)"')
_STRINGS = re.compile(rf"(?:{_STRING.pattern}[\s,;]*+)++")
_ALTERNATIVE_NAME = re.compile(r"(?i)#\s*+ALTERNATIVE NAME\s++(\d{1,9})\s*+:(.*)")
_HEADER_OR_BALLOT = re.compile(r"0|\d{1,4}\s++\d{1,3}|(?:[\d./]++|\([^()]*+\))\s(?:.*\s)?0")
_MIXED_LINES = (
    "a second string on a line may be a party or the next name; put each name on its own line, "
    "followed by a line for the title"
)


def read_names(lines: LineReader, candidate_count: int, context: ReadContext) -> list[str]:
    """Read the rest of the file. Ballots in it are an error, since they would be dropped."""
    rows: list[str] = []
    commented_names: dict[int, str] = {}
    first_line, row_count = lines.line_number + 1, 0
    for line in iter(lines.read_line, None):
        if (match := _ALTERNATIVE_NAME.match(line)) and int(match[1]) <= candidate_count:
            commented_names[int(match[1])] = match[2].rstrip(",; \t")
        elif row := _remove_comment(line):
            if _HEADER_OR_BALLOT.fullmatch(row):
                with context.locate_errors(lines.line_number):
                    context.reject_ambiguity(
                        "a ballot or a BLT header follows the 0 that ends the ballots; remove a "
                        "stray 0 line, or split concatenated files and give each one"
                    )
            row_count += 1
            rows += [row] if len(rows) <= candidate_count else []
    numbers = range(1, candidate_count + 1)
    if commented_names.keys() == set(numbers) and len(rows) <= candidate_count:
        names, title_rows = [commented_names[number] for number in numbers], 1
    else:
        with context.locate_errors(min(first_line, lines.line_number)):
            names, title_rows = _parse_names(rows, candidate_count, context)
    if row_count > title_rows:
        context.summary.notices.append("text after the title is ignored")
    return names


def _remove_comment(line: str) -> str:
    match = _BEFORE_COMMENT.match(line)
    return (match[0] if match else line).rstrip(",; \t")


def _parse_names(rows: list[str], count: int, context: ReadContext) -> tuple[list[str], int]:
    """Return the names, and the number of rows that they and the title take.

    There is one name per line, perhaps followed by a party, or all names are on the first line.
    """
    strings = [_STRING.findall(row) if _STRINGS.match(row) else [] for row in rows]
    lengths = list(map(len, strings))
    first_length = lengths[0] if lengths else 0
    has_parties = first_length > 1 and lengths[:count] == [first_length] * count
    # With two candidates, two strings are both names if only a title follows.
    is_pair = count == first_length == 2 and lengths[1:] in ([], [0], [1])
    if is_pair or (first_length > 2 and not has_parties):
        names = [name.replace('""', '"') for row in strings for name in row]
        has_title = len(names) > count or 0 in lengths
        if first_length < count <= len(names):
            context.reject_ambiguity(_MIXED_LINES)
        names, row_count = names[:count], 1 if first_length > count else 2
    else:
        if 1 in lengths[:count] and sum(lengths) == count + 1 > sum(map(bool, lengths)):
            context.reject_ambiguity(_MIXED_LINES)
        names, row_count = [_parse_name(row, context) for row in rows[:count]], count + 1
        has_title = len(rows) > count or has_parties
    if len(names) == count and not has_title and names[-1] not in context.candidates.names:
        context.reject_ambiguity(
            f"{count} names and a title should follow the ballots, but one is missing, so the "
            "last name could be the title; add the missing name or a title line"
        )
    return names, row_count


def _parse_name(row: str, context: ReadContext) -> str:
    if whole := _STRING.fullmatch(row):
        # A spreadsheet quotes the whole line, including the party.
        row = whole[1].replace('""', '"').strip()
        if not _STRINGS.fullmatch(row) and not context.options.format_1:
            # In `Grn "Ash"` and `Ash "Green"`, either part can be the person.
            listed = [part for part in row.split('"') if part in context.candidates.names]
            return listed[0] if len(listed) == 1 and row not in context.candidates.names else row
    if _STRINGS.fullmatch(row):
        return str(_STRING.findall(row)[0]).replace('""', '"')
    if row.count('"') % 2 and not whole:
        raise InputError("a name has no closing quote, so the file may be truncated")
    if row.startswith('"'):
        return row[1:-1] if row.endswith('"') else row[1:].partition('"')[0]
    name, _, party = row.partition(' "')
    return name if party.endswith('"') else row
