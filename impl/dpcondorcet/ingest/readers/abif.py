"""ABIF, the Aggregated Ballot Information Format: 27: A > B = C, with names and scores."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ...election.names import NameIndex, normalize_name
from ...support.errors import InputError
from ...support.rationals import parse_rational
from ..core.amounts import parse_amounts, parse_count
from ..core.batch import TIED, BallotBatch, build_grouped_batch, build_ordered_batch, split_marks
from ..core.candidate_registry import SKIPPED
from ..core.context import ReadContext
from ..core.lines import LineReader
from ..core.text import TextSource
from ..core.token_cache import TokenCache

_DELIMITED = r'\[[^\]]*+\]|"(?:[^"\\]++|\\.)*+"'
_BALLOT = re.compile(r"([^:*]*+)[:*](.*)")
_MARK = re.compile(rf'\s*+({_DELIMITED}|[^>=,/#\["]*+)\s*+(?:/([^>=,#]*+))?([>=,]|#.*|$)')
_DECLARATION = re.compile(rf"=\s*+({_DELIMITED}|[^:]++)\s*+:\s*+({_DELIMITED}|[^#]*+)\s*+(?:#.*)?")
# Version 0.31 may omit the =, and early drafts put the name first.
_BARE_DECLARATION = re.compile(r'([^\d\s\[\]:#{"=][^\[\]:#]*+):\s*+(\[[^\]]*+\])\s*+(?:#.*)?')
_EARLY_DECLARATION = re.compile(r"(\[[^\]]*+\])\s*+:([^#]++)(?:#.*)?")
_EXTENDED_SYNTAX = re.compile(r'[,/#\["]')
_NON_BALLOT_PREFIXES = "#{=["


class _Mark(NamedTuple):
    code: int
    score: Fraction | None
    preceding_sign: str


def _remove_delimiters(token: str) -> str:
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] == '"':
        return normalize_name(token[1:-1].replace('\\"', '"'))
    return normalize_name(token[1:-1] if token[:1] + token[-1:] == "[]" else token)


class _AbifParser:
    def __init__(self, context: ReadContext) -> None:
        self._context, self._candidates = context, context.candidates
        self._tokens = NameIndex()
        self._token_codes: list[int] = []
        self._name_codes: dict[str, int] = {}
        self._has_undeclared_token = False
        self._codes = TokenCache(self._parse_token)
        self._scores = TokenCache(lambda score: parse_rational(score, "the score"))

    def parse_declaration(self, line: str) -> bool:
        """Return whether the line declares a new token."""
        if line[0] in "#{":
            return False
        if match := _DECLARATION.fullmatch(line) or _BARE_DECLARATION.fullmatch(line):
            token, name = map(_remove_delimiters, match.groups())
        elif match := _EARLY_DECLARATION.fullmatch(line):
            name, token = map(_remove_delimiters, match.groups())
        else:
            raise InputError("the line declares no candidate; write =A:[Ash]")
        name = name or token
        index = self._tokens.indices.get(token)
        if index is not None and self._token_codes[index] == self._name_codes.get(name):
            return False
        if self._has_undeclared_token:
            raise InputError("a candidate is declared among the ballots; move it above them")
        if name not in self._name_codes:
            [self._name_codes[name]] = self._candidates.declare_names([name], close=False)
        self._tokens.add_name(token)
        self._token_codes.append(self._name_codes[name])
        self._codes.results.clear()
        return True

    def parse_late_declaration(self, line: str) -> None:
        if self.parse_declaration(line):
            self._context.record_inference(
                "a candidate is declared among the ballots", "move the declaration above them"
            )

    def _parse_token(self, token: str) -> int:
        tie_flag = TIED if token.startswith("=") else 0
        name = _remove_delimiters(token.removeprefix("="))
        if not name:
            return SKIPPED | tie_flag
        if (index := self._tokens.find_index(name)) is not None:
            return self._token_codes[index] | tie_flag
        if "<" in name and name == token.removeprefix("=").strip():
            self._context.reject_ambiguity(
                "< is not an ABIF separator; write the best first, as in A>B"
            )
        self._has_undeclared_token = True
        return self._candidates.get_code(name) | tie_flag

    def parse_lines(self, lines: Sequence[str]) -> BallotBatch:
        matches = [match for match in map(_BALLOT.match, lines) if match]
        if len(matches) < len(lines):
            raise InputError("the line is truncated or is not a ballot; write one such as 3: A>B=C")
        counts = parse_amounts([match[1].strip() for match in matches], parse_count)
        rankings = [match[2] for match in matches]
        if _EXTENDED_SYNTAX.search("".join(rankings)):
            batch = build_grouped_batch(map(self._parse_groups, rankings))
        else:
            rankings = [ranking.replace("=", ">=") for ranking in rankings]
            batch = build_ordered_batch(*split_marks(rankings, ">", self._codes))
        batch.counts = counts
        return batch

    def _parse_groups(self, ranking: str) -> list[list[int]]:
        marks: list[_Mark] = []
        position, sign = 0, ">"
        while sign in (">", "=", ","):
            if (match := _MARK.match(ranking, position)) is None:
                raise InputError("a bracket or quote is misplaced; write A>[Ann Lee]/5")
            if match[1].strip() or sign != ",":
                score = None if match[2] is None else self._scores[match[2]]
                marks.append(_Mark(self._codes[match[1]], score, sign))
            position, sign = match.end(), match[3]
        if any(mark.preceding_sign == "," for mark in marks):
            return _group_by_score(marks)
        groups: list[list[int]] = []
        for code, _, sign in marks:
            if sign == ">":
                groups.append([])
            groups[-1].append(code)
        return groups


def _group_by_score(marks: list[_Mark]) -> list[list[int]]:
    scored = [(code, score, sign) for code, score, sign in marks if score is not None]
    if len(scored) < len(marks):
        raise InputError("commas give no order without scores; write A>B, A=B, or A/5,B/3")
    for (_, previous_score, _), (_, score, sign) in pairwise(scored):
        if (sign == ">" and previous_score <= score) or (sign == "=" and previous_score != score):
            raise InputError("the scores and the separators give different orders; keep one")
    groups: dict[Fraction, list[int]] = {}
    for code, score, _ in scored:
        groups.setdefault(score, []).append(code)
    return [groups[score] for score in sorted(groups, reverse=True)]


def read_ballots(source: TextSource, context: ReadContext) -> Iterator[BallotBatch]:
    context.summary.format = "ABIF"
    lines, parser = LineReader(source.blocks, context), _AbifParser(context)
    for line in lines.read_while(
        lambda line: line[0] in _NON_BALLOT_PREFIXES or _BARE_DECLARATION.fullmatch(line)
    ):
        with context.locate_errors(lines.line_number):
            parser.parse_declaration(line)
    return lines.read_ballots(
        parser.parse_lines,
        comment_prefixes=_NON_BALLOT_PREFIXES,
        check_comment=parser.parse_late_declaration,
    )
