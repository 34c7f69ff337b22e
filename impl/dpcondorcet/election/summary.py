"""A record of how each source was read, so that a misreading is visible."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..support.escaping import escape_text, quote_text
from ..support.rationals import format_brief, format_exact

_MAX_LISTED_ITEMS = 30
_CANDIDATE_ORIGINS = {
    "option": "from --candidates",
    "header": "declared by the file",
    "columns": "from the column headers; --epsilon needs --candidates",
    "ballots": "found on the ballots; --epsilon needs --candidates",
}
_DIRECTIONS = {"ranks": "ranks, 1 best (see --scores)", "scores": "scores, highest best"}
_UNRANKED_RULES = {"last": "last, tied with each other", "ignored": "not compared"}


@dataclass(repr=False)
class BallotCounts:
    """Numbers of voters. One ballot can be in several of the categories after `total`."""

    total: int = 0
    blank: int = 0
    with_repeat: int = 0
    with_overvote: int = 0
    with_dropped_name: int = 0


@dataclass(repr=False)
class SourceSummary:
    name: str
    """The file name, or "" for a Python object."""
    format: str = ""
    encoding: str | None = None
    layout: str | None = None
    direction: str | None = None
    """Whether a table's numbers were read as "ranks" or as "scores"."""
    columns_used: list[str] = field(default_factory=list)
    columns_left_out: list[str] = field(default_factory=list)
    count_column: str | None = None
    weight_column: str | None = None
    seats: int | None = None
    """The number of seats that the file states. It is never applied."""
    candidate_count: int = 0
    candidate_origin: str = "ballots"
    dropped_names: list[str] = field(default_factory=list)
    unranked: str = "last"
    ballots: BallotCounts = field(default_factory=BallotCounts)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        counts = {key: format_exact(count) for key, count in asdict(self.ballots).items()}
        return {**asdict(self), "ballots": counts}

    def format_lines(self) -> Iterator[str]:
        yield escape_text(f"Read {self.name or 'a Python object'}")
        for label, value in self._iter_fields():
            if value:
                yield escape_text(f"  {label}: {value}")

    def _iter_fields(self) -> Iterator[tuple[str, str | None]]:
        yield "Encoding", self.encoding
        yield "Format", self.format
        if self.layout is not None:
            yield (
                "Layout",
                self.layout + (f"; {_DIRECTIONS[self.direction]}" if self.direction else ""),
            )
            yield "Columns used", _format_list(self.columns_used)
            yield "Number of voters", self.count_column and quote_text(self.count_column)
            yield "Weight", self.weight_column and quote_text(self.weight_column)
            yield "Columns left out", _format_list(self.columns_left_out) or "none"
        if self.seats is not None:
            yield "Seats", f"{self.seats:,} in the file; a draw fills one unless given --seats"
        origin = _CANDIDATE_ORIGINS[self.candidate_origin]
        yield "Candidates", f"{self.candidate_count:,}, {origin}"
        yield "Names dropped", _format_list(self.dropped_names)
        yield "Unranked candidates", _UNRANKED_RULES[self.unranked]
        counts = self.ballots
        categories = [
            f"{format_brief(counts.blank)} blank",
            f"{format_brief(counts.with_repeat)} with a repeated candidate",
            f"{format_brief(counts.with_overvote)} with an overvote",
        ]
        if counts.with_dropped_name:
            dropped_count = format_brief(counts.with_dropped_name)
            categories.append(f"{dropped_count} with an unlisted name dropped")
        yield "Ballots", f"{format_brief(counts.total)} ({', '.join(categories)})"
        for notice in self.notices:
            yield "Note", notice


def _format_list(items: Sequence[str]) -> str:
    text = ", ".join(map(quote_text, items[:_MAX_LISTED_ITEMS]))
    omitted_count = len(items) - _MAX_LISTED_ITEMS
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text


@dataclass(frozen=True, repr=False)
class ReadSummary:
    """How a tally's sources were read. Confidential: it holds ballot counts and write-ins."""

    sources: tuple[SourceSummary, ...] = ()

    @property
    def format(self) -> str:
        return "; ".join(dict.fromkeys(source.format for source in self.sources))

    @property
    def columns_used(self) -> list[str]:
        return self._collect_items("columns_used")

    @property
    def columns_left_out(self) -> list[str]:
        return self._collect_items("columns_left_out")

    @property
    def dropped_names(self) -> list[str]:
        return self._collect_items("dropped_names")

    def _collect_items(self, attribute: str) -> list[str]:
        lists = (getattr(source, attribute) for source in self.sources)
        return list(dict.fromkeys(item for items in lists for item in items))

    def to_json(self) -> list[dict[str, Any]]:
        return [source.to_json() for source in self.sources]

    def format_lines(self) -> list[str]:
        return [line for source in self.sources for line in source.format_lines()]

    def __repr__(self) -> str:
        return "\n".join(self.format_lines())
