"""What the words in a column header mean."""

import re
from functools import lru_cache

from ...election.names import fold_name

_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_NUMBER_BY_WORD = {
    word: number
    for words in (_ORDINALS, _CARDINALS, "top")
    for number, word in enumerate(words.split(), 1)
}
_ORDINAL = rf"\d{{1,4}}(?= ?(?:st|nd|rd|th)\b)|{_ORDINALS.replace(' ', '|')}"
_SUFFIX = r"(?: ?(?:st|nd|rd|th))?"
_RANK_WORD = r"(?:choice|rank(?:ing|ed)?|pref(?:erence)?|pick|place|position|priority|favou?rite)"
_NUMBER_WORD = "|".join(f"{_ORDINALS} {_CARDINALS}".split())
# In order of precedence: in "1st choice ward 5" and "choice 1 (45)" the last number is no rank.
_RANK_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"\b({_ORDINAL}){_SUFFIX} ?(?:{_RANK_WORD}|vote|option|candidate)\b",
        rf"\b{_RANK_WORD} ?(?:no|nr|number)? ?(\d{{1,4}}|{_NUMBER_WORD}){_SUFFIX}\b",
        rf"^(\d{{1,4}}) ?{_RANK_WORD}\b",
        rf"^({_ORDINAL}){_SUFFIX}$",
        rf"\b(top) {_RANK_WORD}\b",
    )
]
_NUMBERED = re.compile(r"(\D*+(?:\d++\D++)??)(\d{1,4})(\D*+)")

COUNT_HEADERS = ("count", "votes")
WEIGHT_HEADERS = ("weight",)
# Format 1 gave the count or weight role to all of these.
_COUNT_SYNONYM = re.compile(
    r"#|counts?|frequency|freq|votes|voters|ballots|multiplicity|quantity|qty|occurrences"
    r"|(?:#|n|no|num|number|total)(?: of)? ?(?:votes|voters|ballots|people|responses|respondents)"
    r"|(?:vote|voter|ballot) ?count"
)
_WEIGHT_SYNONYM = re.compile(r"(?:vote |voter |voting |ballot )?weights?")
_COUNT_HINT = re.compile(
    r"n|nn|num|(?:voters|votes|ballots|people|group) n|len"
    r"|length|size|cnt|ct|obs|nobs|nrows?|reps?|repeats|copies|proportion"
    r"|(?:n|num|number of) (?:obs|rows|records|copies|times)|group size"
    r"|(?:.* )?(?:count|cnt|freq|frequency)(?: .*)?"
)
_WEIGHT_HINT = re.compile(r"w|(?:.* )?(?:wts?|[a-z]*wgh?t|[a-z]{0,2}weights?)(?: .*)?|voting power")
_WEAK_AMOUNT_HINT = re.compile(
    r"total|tally|sum|amount|times|people|responses|respondents|shares|anzahl|stimmen|voix|votos"
)

# A header made only of these words describes the voter or the ballot paper.
_METADATA_WORDS = frozenset(
    "address age at ballot batch by cast code comment comments completed completion contest "  # noqa: SIM905
    "county created cvr date datetime department district duration end feedback first full group "
    "hash id ids index ip key last location login mail member modified name no note notes nr num "
    "number of on participant phone poll precinct reason receipt record region remarks respondent "
    "response row score sequence serial session set source start started station status student "
    "style submission submit submitted tabulator team time token total type unnamed updated user "
    "username vote voted voter ward your".split()
)
_METADATA_MARKER = re.compile(
    r"\b(?:ids?|uuid|guid|e ?mail|time ?stamp|comments?|precinct|zeitstempel|horodateur)\b"
)
_SERIAL_WORD = re.compile(
    r"\b(?:ids?|ballot|batch|cvr|index|num(?:ber)?|precinct|record|respon\w+|row|unnamed|voter?)\b"
)
_RANKING_HEADER = re.compile(
    r"(?:(?:my|your|voter|full|the) )?(?:rankings?|ranked (?:choices|ballot|list)|order(?:ing)?"
    r"|preferences?(?: order)?|prefs|choices|ballots?|vote)"
)
_LONG_ROLES = {
    **dict.fromkeys(("voter", "ballot", "respondent", "user", "judge"), 0),
    **dict.fromkeys(("candidate", "item", "option", "choice", "alternative"), 1),
    **dict.fromkeys(("rank", "ranking", "position", "preference"), 2),
}
_SCORE_WORDS = ("score", "rating", "points")


@lru_cache(maxsize=4096)
def _split_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))))


def extract_words(text: str) -> str:
    """Return the lower-case words of a header, splitting camelCase and dropping punctuation."""
    return _split_words(text[:400])


def parse_rank_label(text: str) -> tuple[int, str] | None:
    """Return the rank that a header such as "Mayor 2nd choice" states, and its other words."""
    words = extract_words(text)
    for pattern in _RANK_PATTERNS:
        if match := pattern.search(words):
            other_words = f"{words[: match.start()]} {words[match.end() :]}".strip()
            return _NUMBER_BY_WORD.get(match[1]) or int(match[1]), other_words
    return None


def has_rank_word(header: str) -> bool:
    return bool(re.search(rf"\b{_RANK_WORD}\b|^\d++(?:st|nd|rd|th) ", extract_words(header)))


def parse_numbering(headers: list[str]) -> list[int] | None:
    """Return the numbers of headers such as Q1_1, Q1_2, which may be ranks or candidates."""
    matches = [match for text in headers if (match := _NUMBERED.fullmatch(fold_name(text[:400])))]
    if len(matches) < len(headers) or len({(match[1], match[3]) for match in matches}) != 1:
        return None
    numbers = [int(match[2]) for match in matches]
    return numbers if is_complete_sequence(sorted(numbers)) else None


def is_complete_sequence(numbers: list[int]) -> bool:
    return numbers[0] < 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def is_count_synonym(header: str) -> bool:
    return bool(_COUNT_SYNONYM.fullmatch(fold_name(header.replace("_", " ").replace(".", ""))))


def is_weight_synonym(header: str) -> bool:
    return bool(_WEIGHT_SYNONYM.fullmatch(extract_words(header)))


def suggests_count(header: str) -> bool:
    return is_count_synonym(header) or bool(_COUNT_HINT.fullmatch(extract_words(header)))


def suggests_weight(header: str) -> bool:
    return bool(_WEIGHT_HINT.fullmatch(extract_words(header)))


def weakly_suggests_amount(header: str) -> bool:
    return bool(_WEAK_AMOUNT_HINT.fullmatch(extract_words(header)))


def is_metadata_header(header: str) -> bool:
    """Return whether a column seems to describe the voter or the ballot paper."""
    words = extract_words(header)
    if not header or header.endswith(("?", " #")) or words.startswith("unnamed "):
        return True
    if header.endswith(", ID"):  # Idaho
        return False
    return bool(_METADATA_MARKER.search(words)) or _has_only_metadata_words(words)


def has_serial_word(header: str) -> bool:
    return header.endswith("#") or bool(_SERIAL_WORD.search(extract_words(header)))


def is_serial_header(header: str) -> bool:
    """Return whether a header such as "Response ID" cannot also be a candidate's name."""
    words = extract_words(header)
    return has_serial_word(header) and (
        _has_only_metadata_words(words) or header.endswith("#") or words.startswith("unnamed ")
    )


def _has_only_metadata_words(words: str) -> bool:
    return bool(words) and _METADATA_WORDS.issuperset(words.split())


def is_ranking_header(header: str) -> bool:
    return bool(_RANKING_HEADER.fullmatch(extract_words(header)))


def is_contest_header(header: str) -> bool:
    words = extract_words(header)
    return bool(re.fullmatch(r"(?:contest|question|election|poll)(?: (?:id|name))?", words))


def get_long_role(header: str, has_scores: bool) -> int | None:
    """Return 0, 1 or 2 for the voter, candidate or rank column of the long format."""
    for word in reversed(extract_words(header).partition(" of ")[0].split()):
        if has_scores and word in _SCORE_WORDS:
            return 2
        if word in _LONG_ROLES:
            return _LONG_ROLES[word]
    return None


def is_plain_long_header(header: str) -> bool:
    """Return whether a header is a word of the long format, perhaps followed by "id" or "name"."""
    words = re.sub(r" (?:id|name|number|no)$", "", extract_words(header))
    return words in _LONG_ROLES or words in _SCORE_WORDS


def is_comment_line(line: str) -> bool:
    """Return whether a line starts with #, other than as the header of a column."""
    cells = re.split("[,;\t|]", line, maxsplit=1)
    is_header = len(cells) == 2 and (is_count_synonym(cells[0]) or re.match(r"#\d", line))
    return line.startswith("#") and not is_header
