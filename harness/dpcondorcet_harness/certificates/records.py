"""The certificate and the public record, from which their schemas are generated.

The verifier does not use these types: it has its own parser.
"""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta

from ..records.findings import MechanismName

_INTEGER = "(0x[0-9a-fA-F]+|[0-9]+)"
ExactNumber: TypeAlias = Annotated[str, Meta(pattern=f"^-?{_INTEGER}(/{_INTEGER})?$")]
HexInteger: TypeAlias = Annotated[str, Meta(pattern="^0x[0-9a-fA-F]+$")]
Hex32Bytes: TypeAlias = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
Names: TypeAlias = Annotated[list[str], Meta(min_length=2)]
PositiveInteger: TypeAlias = Annotated[int, Meta(ge=1)]


class _Record(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document


class FileReading(_Record, frozen=True):
    """How one ballot file was read."""

    format: str
    voters: ExactNumber
    direction: Literal["ranks", "scores"] | None
    unranked: Literal["last", "ignored"]
    columns_used: list[str]
    columns_left_out: list[str]
    count_column: str | None
    weight_column: str | None
    dropped_names: list[str]


class BallotFile(_Record, frozen=True):
    name: str
    sha256: Hex32Bytes
    reading: FileReading | None = None


class BallotSource(_Record, frozen=True):
    """The ballot files, and the reading flags that were given."""

    files: Annotated[list[BallotFile], Meta(min_length=1)]
    flags: dict[str, bool | str | list[str]]


class ScoreGroup(_Record, frozen=True):
    """`size` outcomes have this score, and share `cell` words."""

    score: ExactNumber
    size: HexInteger
    cell: HexInteger


class FloorCondition(_Record, frozen=True):
    """For N outcomes, each |q - (1 - gamma) p - gamma / N| <= deviation_bound <= eta."""

    gamma: ExactNumber
    eta: ExactNumber
    deviation_bound: ExactNumber


class Certificate(_Record, frozen=True, kw_only=True):
    """The confidential record of one election's table and draw. See docs/certificates.md."""

    format: Literal[1, 2]
    confidential: str
    candidates: Names
    total: ExactNumber
    margins: list[list[ExactNumber]]
    condorcet_winner: str | None
    mechanism: MechanismName
    precision: PositiveInteger
    beta: ExactNumber | None = None
    epsilon: ExactNumber | None = None
    max_weight: ExactNumber | None = None
    seats: PositiveInteger | None = None
    ordered: bool | None = None
    bits: PositiveInteger
    cells: list[HexInteger] | None = None
    probabilities: list[float] | None = None
    groups: list[ScoreGroup] | None = None
    probability_bounds: list[Annotated[list[ExactNumber], Meta(min_length=2, max_length=2)]]
    tv_bound: ExactNumber
    precision_reached: int
    floor: FloorCondition | None = None
    source: BallotSource
    versions: dict[str, str]
    entropy_source: str | None = None
    entropy_format: str | None = None
    secret: HexInteger | None = None
    salt: Hex32Bytes | None = None
    commitment: Hex32Bytes | None = None
    entropy: str | None = None
    winner: str | None = None
    winners: list[str] | None = None
    word: HexInteger | None = None
    private: bool | None = None
    seeded: bool | None = None


class PublicRecord(_Record, frozen=True, kw_only=True):
    """The public record of a committed draw. `reveal` adds the entropy and the outcome."""

    format: Literal[2]
    candidates: Names
    mechanism: MechanismName
    precision: PositiveInteger
    epsilon: ExactNumber
    max_weight: ExactNumber
    seats: PositiveInteger | None = None
    ordered: bool | None = None
    entropy_source: str
    entropy_format: str
    commitment: Hex32Bytes
    entropy: str | None = None
    winner: str | None = None
    winners: list[str] | None = None
