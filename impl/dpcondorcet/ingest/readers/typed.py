"""Typed lines such as A > B = C, and the Condorcet Election Format, which extends them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...election.candidates import validate_candidates
from ...election.names import NameIndex, fold_name, normalize_name
from ...election.weights import Rational, RationalArray
from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.amounts import parse_count, parse_weight
from ..core.batch import BallotBatch
from ..core.context import ReadContext
from ..core.lines import LineReader
from ..core.notation import check_collected_names
from ..core.text import TextSource
from ..core.typed_ranking import TypedRankingParser

_PARAMETER = re.compile(r"#/\s*+([^:]*+):(.*)")
_PARAMETER_KEYS = ("candidates", "implicit ranking", "weight allowed")
_RESERVED = re.compile(r"[#>=*^]|\|\|")
_EXTENDED_SYNTAX = re.compile(r"[#*^|]")
_HASH_IN_NAME = re.compile(r"[^#]*?(?:[^\W\d_]#|[^#\d\s]\s*+#\d)")
_SEMICOLON_ADVICE = "the names in #/Candidates must be separated by semicolons, not commas"


class TypedLineParser:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._rankings = TypedRankingParser(context.candidates, self._check_name)
        self.allows_weights = self.has_weights = False
        self._declared_names = NameIndex()
        self._comma_parts: set[str] = set()

    def declare_candidates(self, value: str) -> None:
        names = list(filter(None, map(normalize_name, value.split(";"))))
        if len(names) == 1 and "," in value:
            raise InputError(_SEMICOLON_ADVICE)
        self._declared_names = NameIndex(validate_candidates(names))
        self._comma_parts = {fold_name(p) for name in names if "," in name for p in name.split(",")}
        self._context.candidates.declare_names(names)
        self._context.candidates.drops_unlisted = True

    def parse_lines(self, lines: Sequence[str]) -> BallotBatch:
        if not _EXTENDED_SYNTAX.search("".join(lines)):
            return self._rankings.parse_rankings(lines)
        rankings, counts, weights = zip(*map(self._split_line, lines), strict=True)
        batch = self._rankings.parse_rankings(rankings)
        batch.counts = RationalArray.from_values(counts)
        batch.weights = RationalArray.from_values(weights) if self.allows_weights else None
        return batch

    def _split_line(self, line: str) -> tuple[str, Rational, Rational]:
        tags, _, vote = self.remove_comment(line).rpartition("||")
        if ">" in tags:
            self._context.reject_ambiguity("the tags before || contain >; write tag || A > B")
        ranking, *suffixes = re.split(r"([*^])", vote)
        values = dict(zip(suffixes[::2], suffixes[1::2], strict=True))
        if 2 * len(values) < len(suffixes):
            raise InputError("the line has * or ^ twice; write a ballot as A > B ^2 * 7")
        self.has_weights |= "^" in values
        count = parse_count(values["*"].strip()) if "*" in values else 1
        return ranking, count, parse_weight(values["^"].strip()) if "^" in values else 0

    def remove_comment(self, text: str) -> str:
        if "#" in text and _HASH_IN_NAME.match(text):
            self._context.reject_ambiguity(
                "a # may be part of a name or start a comment; put spaces around the # of a "
                "comment, and use a table for names that contain #"
            )
        return text.partition("#")[0]

    def _check_name(self, name: str) -> None:
        """Reject a name that would be dropped or matched where the file means something else."""
        if name in self._declared_names.indices:
            return
        if self._declared_names.differs_in_case(name):
            self._context.reject_ambiguity(
                f"{quote_text(name)} differs from a name in #/Candidates only in letter case, and "
                "the format is case-sensitive; correct it"
            )
        if name not in self._context.candidates.names:
            if "<" in name:
                self._context.reject_ambiguity(
                    "a ballot that contains < is invalid; write the best first, as in A > B = C"
                )
            if fold_name(name) in self._comma_parts:
                self._context.reject_ambiguity(
                    f"{quote_text(name)} is only part of a declared name; {_SEMICOLON_ADVICE}"
                )


def _parse_parameter(line: str, parser: TypedLineParser) -> tuple[str, str] | None:
    match = _PARAMETER.match(line)
    key = " ".join(match[1].lower().split()) if match else ""
    if match is None or key not in _PARAMETER_KEYS:
        return None
    return key, (
        parser.remove_comment(match[2]) if key == "candidates" else match[2].partition("#")[0]
    ).strip()


def _parse_boolean(key: str, value: str) -> bool:
    if value.lower() not in ("true", "false"):
        raise InputError(f"{key} must be true or false; got {quote_text(value)}")
    return value.lower() == "true"


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    lines, candidates = LineReader(source.blocks, context), context.candidates
    parser, parameters = TypedLineParser(context), dict[str, str]()

    def check_unchanged(line: str) -> None:
        if (parameter := _parse_parameter(line, parser)) and parameter not in parameters.items():
            raise InputError(f"{parameter[0]} is set too late; set it once, above the ballots")

    for line in lines.read_while(lambda line: line.startswith("#")):
        with context.locate_errors(lines.line_number):
            if (parameter := _parse_parameter(line, parser)) is None or parameter[0] in parameters:
                check_unchanged(line)
                continue
            key, value = parameter
            parameters[key] = value
            if key == "candidates":
                parser.declare_candidates(value)
            elif key == "weight allowed":
                parser.allows_weights = _parse_boolean(key, value)
            elif not _parse_boolean(key, value):
                context.set_unranked_default("ignored")
    context.summary.format = "Condorcet Election Format" if parameters else "typed rankings"
    is_cvotes = context.options.format == "cvotes" or ".cvotes" in context.name.lower()
    if parameters and "candidates" not in parameters and not is_cvotes:
        context.record_inference(
            "a #/ parameter could be the first voter's line", "give --format cvotes"
        )
    if name := _find_reserved_name(candidates.names, len(candidates.names)):
        raise context.make_error(
            None,
            f"typed lines cannot name {quote_text(name)}, as # > = * ^ are syntax; use a table",
        )
    if not candidates.is_closed:
        _check_no_title(source.opening, context)

    yield from lines.read_ballots(parser.parse_lines, check_comment=check_unchanged)
    if parser.has_weights and not parser.allows_weights:
        context.summary.notices.append("weights are ignored without #/Weight Allowed: true")
    if not candidates.is_closed:
        with context.locate_errors(None):
            check_collected_names(candidates.names)


@lru_cache(maxsize=1)
def _find_reserved_name(names: NameIndex, name_count: int) -> str | None:
    """Cached, since many files may share the caller's list; `name_count` is part of the key."""
    return next(filter(_RESERVED.search, map(str, names.indices)), None)


def _check_no_title(opening: str, context: ReadContext) -> None:
    """A first line of several words that occur nowhere else would count as a vote for them."""
    match = re.match(r"(?:\s*+#.*+)*+\s*+([^>=→≻*^|#\n]{1,200}+)\n\s*+\S", opening)
    title = fold_name(match[1]).strip('",; ') if match else ""
    if match and (" " in title or title.endswith(":")) and fold_name(opening).count(title) == 1:
        raise context.make_error(
            opening.count("\n", 0, match.end(1)) + 1,
            "this may be a title or a ballot; start a title with #, or list the names with "
            "--candidates",
        )
