"""Rankings written as A > B = C, in a typed file or in a table cell."""

from collections.abc import Callable, Sequence

from ...election.names import normalize_name
from .batch import TIED, MarkBatch, build_ordered_batch, split_marks
from .candidate_registry import SKIPPED, CandidateRegistry
from .token_cache import TokenCache


class TypedRankingParser:
    def __init__(
        self, candidates: CandidateRegistry, check_name: Callable[[str], None] | None = None
    ) -> None:
        self._candidates, self._check_name = candidates, check_name
        self._codes = TokenCache(self._parse_mark)

    def parse_rankings(self, rankings: Sequence[str]) -> MarkBatch:
        text = "\n".join(rankings).replace("→", ">").replace("≻", ">")
        if "->" in text:
            listed_names = self._candidates.names.indices if self._candidates.is_closed else ()
            if not any(str(name).endswith("-") for name in listed_names):
                text = text.replace("->", ">")
        lines = text.replace("=", ">=").split("\n")
        return build_ordered_batch(*split_marks(lines, ">", self._codes))

    def _parse_mark(self, token: str) -> int:
        name = token.removeprefix("=")
        tie_flag = 0 if name == token else TIED
        name = name.strip()
        if name and name in self._candidates.names.indices:
            return self._candidates.get_code(name) | tie_flag
        if name not in self._candidates.names:
            # A spreadsheet pads a line with separators, and may quote all of it.
            name = name.rstrip(",; \t")
            if name.count('"') == 1 or name[:1] == name[-1:] == '"':
                name = name.strip('"').strip()
        if not normalize_name(name) or name.upper() == "/EMPTY_RANKING/":
            return SKIPPED | tie_flag
        if self._check_name is not None:
            self._check_name(name)
        return self._candidates.get_code(name) | tie_flag
