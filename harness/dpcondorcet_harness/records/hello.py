"""What a subject declares about itself in its reply to `hello`."""

from typing import Annotated

from msgspec import Meta, Struct

OPS = ("law", "draw", "sample", "bulk")
NUMBER_FORMATS = ("float64",)
MAX_WORD_BITS = 200_000


class Limits(Struct, frozen=True, omit_defaults=True):
    """The subject is sent no problem outside these limits."""

    max_precision: Annotated[int, Meta(ge=1)] | None = None
    max_candidates: Annotated[int, Meta(ge=2)] | None = None
    numbers: str | None = None


class Hello(Struct, frozen=True, kw_only=True):
    name: str = "unnamed"
    ops: tuple[str, ...]
    features: tuple[str, ...] = ()
    version: str | None = None
    target: str = "condorcet"
    mechanisms: tuple[str, ...] | None = None
    """None stands for the target's default mechanisms."""
    bits: Annotated[int, Meta(ge=1, le=MAX_WORD_BITS)] | None = None
    """The word size of `draw`, for a subject without `law`."""
    limits: Limits = Limits()
