"""The public parameters of a draw: mechanism, noise, precision and seats."""

from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from ..election.defaults import ParameterDefaults
from ..election.tally import Tally
from ..mechanisms import (
    DEFAULT_BETA_MECHANISM,
    DEFAULT_EPSILON_MECHANISM,
    DEFAULT_SEATS_MECHANISM,
    MECHANISMS,
    Mechanism,
    get_mechanism,
)
from ..sampling.randomness import Seed
from ..sampling.table import compute_private_bits, compute_theorem_bits
from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.limits import MAX_CANDIDATES, MAX_PRECISION, MIN_EPSILON_BITS
from ..support.rationals import (
    Number,
    format_brief,
    format_exact,
    parse_integer,
    parse_positive,
    to_fmpq,
)
from .preconditions import check_privacy_preconditions

DEFAULT_PRECISION = 128


class DrawParameters(NamedTuple):
    """Exactly one of `beta` and `epsilon` is set. With `seats`, an outcome is a list of names."""

    mechanism: str
    precision: int
    beta: Fraction | None
    epsilon: Fraction | None
    seats: int | None = None
    ordered: bool = False

    def __repr__(self) -> str:
        name, value = self.get_noise_parameter()
        text = f"{self.mechanism}, {name} {format_brief(value)}, precision {self.precision}"
        if self.seats is None:
            return text
        kind = "ordered seat" if self.ordered else "seat"
        return f"{text}, {self.seats} {kind}{'s' if self.seats > 1 else ''}"

    def get_noise_parameter(self) -> tuple[str, Fraction]:
        if self.epsilon is not None:
            return "epsilon", self.epsilon
        assert self.beta is not None
        return "beta", self.beta

    def compute_bits(self, outcome_count: int) -> int:
        """K, the number of fair bits in one draw. It does not depend on the ballots."""
        if self.epsilon is None:
            return compute_theorem_bits(self.precision, outcome_count)
        return compute_private_bits(self.precision, outcome_count, self.epsilon)

    def compute_rate(self, tally: Tally, max_weight: Number | None = None) -> fmpq:
        """The exponent per unit of the tally's scaled margins."""
        mechanism = MECHANISMS[self.mechanism]
        # β applies to margins as a fraction of the total, and λ to margins in votes.
        if self.epsilon is None:
            rate = to_fmpq(self.get_noise_parameter()[1]) / mechanism.beta_divisor
            return rate if mechanism.uses_signs_only else rate / tally.scaled_total
        weight_bound = check_privacy_preconditions(tally, max_weight)
        rate = compute_rate_per_vote(mechanism, len(tally.scaled_margins), self.epsilon)
        if mechanism.uses_signs_only:
            return rate
        # A counted ballot has weight 1, whatever the bound on weighted ballots is.
        if weight_bound.numerator > weight_bound.denominator:
            rate /= to_fmpq(weight_bound)
        return rate / tally.denominator

    def is_private(self, seed: Seed) -> bool:
        return self.epsilon is not None and seed is None

    def to_json(self) -> dict[str, Any]:
        name, value = self.get_noise_parameter()
        seats = {} if self.seats is None else {"seats": self.seats, "ordered": self.ordered}
        return {
            "mechanism": self.mechanism,
            "precision": self.precision,
            name: format_exact(value),
            **seats,
        }


def compute_rate_per_vote(mechanism: Mechanism, candidate_count: int, epsilon: Fraction) -> fmpq:
    """The exponent per vote of margin that makes the mechanism ε-DP for ballots of weight 1."""
    divisor = mechanism.get_sensitivity(candidate_count) * mechanism.beta_divisor
    return fmpq(epsilon.numerator, epsilon.denominator * divisor)


def resolve_parameters(
    defaults: ParameterDefaults,
    mechanism: str | None = None,
    beta: Number | None = None,
    epsilon: Number | None = None,
    precision: int | None = None,
    seats: int | None = None,
    ordered: bool | None = None,
) -> DrawParameters:
    """Validate the arguments, taking each omitted one from a problem file's `defaults`."""
    # A stored problem that states ε and no mechanism has always meant the theorem's default.
    default_mechanism = DEFAULT_BETA_MECHANISM if epsilon is None else DEFAULT_EPSILON_MECHANISM
    if beta is None and epsilon is None:
        beta, epsilon = defaults.beta, defaults.epsilon
    if (beta is None) == (epsilon is None):
        raise InputError(
            "give exactly one of --epsilon, a privacy budget such as 1, and --beta, the theorem's "
            "noise parameter (epsilon= or beta= in Python)"
        )
    seats, ordered = parse_seats(
        defaults.seats if seats is None else seats,
        defaults.ordered if ordered is None else ordered,
    )
    if seats is not None and seats > 1:
        default_mechanism = DEFAULT_SEATS_MECHANISM
    if mechanism is None:
        mechanism = defaults.mechanism or default_mechanism
    if precision is None:
        precision = defaults.precision or DEFAULT_PRECISION
    return DrawParameters(
        get_mechanism_for_seats(mechanism, seats).name,
        parse_precision(precision),
        None if beta is None else parse_positive(beta, "beta"),
        None if epsilon is None else parse_epsilon(epsilon),
        seats,
        ordered,
    )


def parse_precision(value: Any) -> int:
    return parse_integer(value, "precision", 1, MAX_PRECISION)


def parse_epsilon(value: Any) -> Fraction:
    epsilon = parse_positive(value, "epsilon")
    if epsilon.numerator <= (epsilon.denominator - 1) >> MIN_EPSILON_BITS:
        raise InputError(
            f"epsilon is {format_brief(epsilon)}, below the limit of 2^-{MIN_EPSILON_BITS:,}; "
            "give a larger value"
        )
    return epsilon


def parse_seats(seats: Any, ordered: Any) -> tuple[int | None, bool]:
    if ordered not in (None, False, True):
        raise InputError(f"ordered must be True or False; got {quote_text(ordered)}")
    if seats is not None:
        return parse_integer(seats, "seats", 1, MAX_CANDIDATES), bool(ordered)
    if ordered:
        raise InputError(
            "--ordered needs --seats K (seats= in Python); for a full ranking, K is the number of "
            "candidates"
        )
    return None, False


def get_mechanism_for_seats(name: object, seats: int | None) -> Mechanism:
    mechanism = get_mechanism(name)
    if seats is not None and seats > 1 and not mechanism.supports_seats:
        names = " or ".join(other.name for other in MECHANISMS.values() if other.supports_seats)
        raise InputError(
            f"mechanism {mechanism.name} elects one winner, but seats is {seats}; use "
            f"--mechanism {names} (mechanism= in Python)"
        )
    return mechanism
