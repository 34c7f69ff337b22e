"""Formats that are recognised only in order to say why they cannot be read."""

import re

from ..support.errors import InputError
from .core.options import ReadOptions

_CONVERT = "convert it to a table with one column per rank"
# Each pattern is matched at the start of the text.
_SIGNATURES = {
    r"(?i)(?=[^\n]{0,2000}\bmodel_a\b)(?=[^\n]{0,2000}\bmodel_b\b)(?=[^\n]{0,2000}\bwinner\b)"
    r'|"?winner"?[,;\t] ?"?loser"?\s*\n': (
        "a log of pairwise comparisons, not of rankings; count its margins and pass them to "
        "dpcondorcet.Tally"
    ),
    r"[^=&>\n,]{1,200}+=\d++(?:&[^=&>\n]++=\d*+)++[ \t]*+(?:\n|\Z)": (
        f"in the nameq format (Name=rank&…), which is not supported; {_CONVERT}"
    ),
    r"VoteKit \w*Profile": (
        "the output of VoteKit's to_csv; load it with VoteKit's from_csv and pass the profile to "
        "dpcondorcet.tally"
    ),
    r"<\?xml|<!DOCTYPE|<html|<\w++(?: [^<>\n]*+)?>\s*+<": (
        f"XML or HTML, such as a cast vote record; {_CONVERT}, or export the record as CSV"
    ),
    r"%PDF-": "a PDF document; export the ballots as CSV",
    r"(?:\d++(?:=\d++)*+ ++){4,}+[^\n]*+\s*+\Z": (
        "BLT without line breaks; put the header, each ballot, the final 0 and each name on a "
        "line of its own"
    ),
}
_LOOMIO_VOTES = re.compile(r"(?m)^votes,*+\n")


def check_supported(opening: str, options: ReadOptions) -> None:
    if options.format is not None or options.columns is not None or options.format_1:
        return
    text = opening.lstrip()
    for pattern, description in _SIGNATURES.items():
        if re.match(pattern, text):
            raise InputError(f"the file appears to be {description}")
    if re.match(r"poll,*+\n", text) and (match := _LOOMIO_VOTES.search(opening)):
        line = opening.count("\n", 0, match.end()) + 1
        raise InputError(
            f"the file appears to be a Loomio export with several sections; the ballots are under "
            f"the votes header on line {line}, so give the candidates' columns with --columns, "
            "and --scores"
        )
