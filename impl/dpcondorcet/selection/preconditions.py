"""The conditions on a tally under which ε can be guaranteed."""

from fractions import Fraction

from ..election.tally import Tally
from ..support.errors import InputError
from ..support.rationals import Number, format_brief, parse_positive

_UNIT_WEIGHT = Fraction(1)


def check_privacy_preconditions(tally: Tally, max_weight: Number | None) -> Fraction:
    """Return the public bound on one voter's weight, or raise if ε cannot be guaranteed."""
    provenance = tally.provenance
    if not provenance.is_declared:
        # The message has placeholders: pasting back the names on the ballots declares nothing.
        raise InputError(
            "epsilon needs a declared candidate list, since names that come from ballots or from "
            "column headers could include one voter's write-in; list those who stood with "
            '--candidates "NAME,NAME,..." (candidates= in Python)'
        )
    if provenance.inferences:
        raise InputError(provenance.inferences[0])
    bound = provenance.max_weight
    if max_weight is not None:
        bound = parse_positive(max_weight, "max_weight")
    if provenance.largest_weight is not None:
        if bound is None:
            raise InputError(
                "these ballots are weighted, so epsilon needs a public bound on one voter's "
                "weight; give it with --max-weight (max_weight= in Python)"
            )
        if provenance.largest_weight > bound:
            raise InputError(
                f"a ballot's weight exceeds --max-weight {format_brief(bound)}; correct it or "
                "raise the bound"
            )
    return _UNIT_WEIGHT if bound is None else bound
