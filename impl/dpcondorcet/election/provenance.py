"""The facts about a tally's input on which the privacy guarantee depends."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, repr=False)
class Provenance:
    is_declared: bool = True
    """The operator fixed the candidate list; no ballot contributed to it."""
    inferences: tuple[str, ...] = ()
    """An error message for each part of the schema that was inferred from ballots."""
    largest_weight: Fraction | None = None
    """The largest weight of one voter, or None if no ballot is weighted."""
    max_weight: Fraction | None = None
    """The public bound on that weight, if there is one."""


def merge_provenance(parts: Sequence[Provenance]) -> Provenance:
    """Return the provenance of a sum, which is that of its least private part."""
    weights = [part.largest_weight for part in parts if part.largest_weight is not None]
    bounds = [part.max_weight for part in parts if part.max_weight is not None]
    # One part's bound does not apply to the weights of another.
    is_unbounded = any(part.largest_weight is not None and not part.max_weight for part in parts)
    return Provenance(
        all(part.is_declared for part in parts),
        tuple(dict.fromkeys(message for part in parts for message in part.inferences)),
        max(weights, default=None),
        None if is_unbounded else max(bounds, default=None),
    )
