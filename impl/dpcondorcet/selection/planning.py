"""What a lead guarantees at a given ε, from public parameters alone.

The bounds hold for every election in which the winning outcome's smallest margin is at least the
lead. See docs/privacy.md.
"""

from bisect import bisect_left
from fractions import Fraction

from flint import arb, fmpq

from ..mechanisms import Mechanism
from ..sampling.precision import PrecisionError, run_interval_computation, set_precision
from ..support.limits import MAX_CANDIDATES
from ..support.rationals import make_fraction, parse_integer
from .outcomes import count_outcomes
from .parameters import compute_rate_per_vote, get_mechanism_for_seats

MAX_LEAD = 10**12

_WORKING_PRECISION = 256
_RESULT_BITS = 128
# A bound increases with its exponent, so clamping never overstates it by more than 2^-128.
_MIN_EXPONENT, _MAX_EXPONENT = fmpq(1, 2**150), fmpq(10**4)
# The smallest ε is searched among the decimals with four significant digits from 10^-30 to 10^10.
_MANTISSAS = range(1000, 10_000)
_DECIMAL_EXPONENTS = range(-33, 7)


class Scenario:
    """The elections with a given number of candidates and seats that have a majority outcome."""

    def __init__(self, candidate_count: int, seats: int | None = None, ordered: bool = False):
        self.candidate_count = parse_integer(
            candidate_count, "the number of candidates", 2, MAX_CANDIDATES
        )
        self.seats, self.ordered = seats, ordered
        self.outcome_count = count_outcomes(self.candidate_count, seats, ordered)

    def compute_probability_bound(self, mechanism: str, epsilon: Fraction, lead: int) -> Fraction:
        """A lower bound on the probability that the majority outcome is drawn."""
        definition = get_mechanism_for_seats(mechanism, self.seats)
        rate = compute_rate_per_vote(definition, self.candidate_count, epsilon)
        exponent = rate if definition.uses_signs_only else rate * lead
        exponent = min(max(exponent, _MIN_EXPONENT), _MAX_EXPONENT)
        return run_interval_computation(_evaluate_bound, definition, self.outcome_count, exponent)

    def find_min_lead(self, mechanism: str, epsilon: Fraction, probability: Fraction) -> int | None:
        """The least lead whose bound reaches `probability`, or None if MAX_LEAD's does not."""

        def is_sufficient(lead: int) -> bool:
            return self.compute_probability_bound(mechanism, epsilon, lead) >= probability

        lead = bisect_left(range(MAX_LEAD + 1), True, lo=1, key=is_sufficient)
        return lead if lead <= MAX_LEAD else None

    def find_min_epsilon(self, mechanism: str, lead: int, probability: Fraction) -> Fraction:
        """The least ε whose bound reaches `probability`, rounded up; 0 if every ε does."""

        def get_epsilon(index: int) -> Fraction:
            exponent, mantissa = divmod(index, len(_MANTISSAS))
            return _MANTISSAS[mantissa] * Fraction(10) ** _DECIMAL_EXPONENTS[exponent]

        def is_sufficient(index: int) -> bool:
            bound = self.compute_probability_bound(mechanism, get_epsilon(index), lead)
            return bound >= probability

        indices = range(len(_MANTISSAS) * len(_DECIMAL_EXPONENTS))
        index = bisect_left(indices, True, key=is_sufficient)
        return get_epsilon(index) if index else Fraction(0)

    def describe_outcome(self) -> str:
        if self.seats in (None, 1):
            return "the Condorcet winner"
        return "that list" if self.ordered else "that committee"

    def describe(self) -> str:
        if self.seats in (None, 1):
            condition = "one beats every other"
        elif self.ordered:
            condition = f"each of a list of {self.seats} beats all who are not above it"
        else:
            condition = f"each of a committee of {self.seats} beats every non-member"
        return (
            f"any election of {self.candidate_count:,} candidates in which {condition} by at "
            "least the lead (votes for minus votes against)."
        )


def _evaluate_bound(mechanism: Mechanism, outcome_count: int, exponent: fmpq) -> Fraction:
    set_precision(_WORKING_PRECISION)
    scaled = mechanism.compute_winner_bound(outcome_count, arb(exponent)) * arb((1, _RESULT_BITS))
    floor = scaled.lower().floor().unique_fmpz() if scaled.rad() <= 1 else None
    if floor is None:
        raise PrecisionError("the error radius of a probability bound is too large")
    return make_fraction(max(int(floor), 0), 1 << _RESULT_BITS)
