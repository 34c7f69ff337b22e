"""Recognition of unsupported ballot notations, which would otherwise be read as names."""

import re

from ...election.names import NameIndex, fold_name
from ...support.errors import InputError
from ...support.escaping import quote_text

CONTAINER_LITERAL = re.compile(r"""\s*+(?:(?:frozen)?set\(|[\[{(]\s*+['"].*['"],?\s*+[\]})]\s*$)""")

EMAIL_ADDRESS = re.compile(r"\w@[\w-]++\.\w")

_MAX_TOKEN_LENGTH = 1000
_AFFIX = re.compile(
    r"^(?:\d++\s*+[x×.),*]?\s|\d++[,*.)]|[^:\t]*+[:\t]|[-•]\s)"  # a count, a voter or a bullet
    r"|(?:\s\(?[x×]\s?\d++\)?|\s\(\d++\)|\s?[*^/]\s?\d++|\s//.*|\.)$"  # a count or a comment
    r"|^[({\[\"']|[)}\]\"']$"  # brackets around a tie
)
_SEPARATOR = re.compile("[,;|~\t<>=]")
_COUNTED_OR_REVERSED = re.compile(r"\d++\s*+:\s*+\D|[^<]++<")


def split_notation(token: str) -> list[str]:
    """Return the names in a token such as "3 x Ash" or "Ash, Birch", or [] for a plain name."""
    token = token.strip()[:_MAX_TOKEN_LENGTH]
    parts = [part.strip() for part in _SEPARATOR.split(_AFFIX.sub("", token))]
    return [] if parts == [token] else [part for part in parts if part]


def check_collected_names(names: NameIndex, signs: str | None = None) -> None:
    """Raise if a name from the ballots is a ranking in another notation, or one with `signs`."""
    seen_part_sets = set()
    for name in map(str, names.indices):
        if signs is not None and not set(signs).intersection(name):
            continue
        parts = split_notation(name)
        part_set = frozenset(map(fold_name, parts))
        is_permutation = len(part_set) > 1 and part_set in seen_part_sets
        seen_part_sets.add(part_set)
        names_others = bool(parts) and all(part in names for part in parts)
        if len(parts) > 1 and EMAIL_ADDRESS.search(name):
            raise InputError(
                "a ballot starts with an e-mail address; add a header such as email,ranking"
            )
        if names_others or is_permutation or _COUNTED_OR_REVERSED.match(name):
            raise InputError(
                f"{quote_text(name)} looks like more than a name; write each ballot as "
                "A > B = C, or list the names with --candidates"
            )
