"""Candidates whom ballots refer to by number, and whose names follow the ballots."""

from collections.abc import Sequence

from ...election.candidates import parse_candidate_count
from ...support.errors import InputError
from ...support.escaping import quote_text
from .candidate_registry import SKIPPED, disambiguate_names
from .context import ReadContext


class NumberedCandidates:
    def __init__(self, count_text: str, seats_text: str, context: ReadContext) -> None:
        self._registry = context.candidates
        self.codes = list(self._registry.reserve_codes(parse_candidate_count(count_text)))
        """SKIPPED for a withdrawn candidate."""
        self.nicknames: dict[str, int] = {}
        if seats_text.isdecimal() and len(seats_text) < 10:
            context.summary.seats = int(seats_text)

    def parse_index(self, token: str) -> int:
        if token in self.nicknames:
            return self.nicknames[token]
        if token.isdecimal() and len(token) < 9 and 1 <= int(token) <= len(self.codes):
            return int(token) - 1
        raise InputError(
            f"a candidate's number must be from 1 to {len(self.codes)}; got {quote_text(token)}"
        )

    def assign_names(self, names: Sequence[str]) -> None:
        if len(names) < len(self.codes):
            raise InputError(
                f"{len(self.codes)} names should follow the ballots, but {len(names)} do; the file "
                "may be truncated, or may need one name on each line"
            )
        entries = zip(disambiguate_names(names), self.codes, strict=False)
        standing = {name: code for name, code in entries if code != SKIPPED}
        self._registry.name_reserved(list(standing), list(standing.values()))
