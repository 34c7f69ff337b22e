"""`law` and `draw`: from a Tally to a distribution and to an outcome."""

from functools import partial
from typing import Any

from ..election.defaults import ParameterDefaults
from ..election.tally import Tally
from ..mechanisms import MECHANISMS
from ..sampling.grouped import GroupedTable
from ..sampling.randomness import Seed, generate_word
from ..sampling.table import Table, check_table_size, parse_draw_count
from ..sampling.weights import compute_integer_weights, mix_with_uniform
from ..support.errors import InputError
from ..support.rationals import Number
from .laws import CommitteeLaw, Law
from .outcomes import build_outcome_space, count_outcomes
from .parameters import DrawParameters, resolve_parameters

# The coarse table decides all but a fraction 2^(1 − _COARSE_GUARD_BITS) of the words.
_COARSE_GUARD_BITS = 8


def law(
    tally: Tally,
    *,
    epsilon: Number | None = None,
    beta: Number | None = None,
    mechanism: str | None = None,
    precision: int | None = None,
    seats: int | None = None,
    ordered: bool | None = None,
    max_weight: Number | None = None,
) -> Law:
    """The exact table, within total variation 2^-precision of the mechanism's distribution.

    With `epsilon` the table is ε-differentially private as computed; `beta` claims no privacy.
    `mechanism` defaults to "permute-and-flip" with `epsilon`, to "exp" with `beta`, and to
    "maximin" for more than one seat. `precision` defaults to 128. With `seats`, an outcome is a
    list of that many candidates: in declared order, or best first if `ordered`.
    """
    defaults = _get_defaults(tally)
    parameters = resolve_parameters(defaults, mechanism, beta, epsilon, precision, seats, ordered)
    return compute_distribution(tally, parameters, max_weight)


def draw(
    tally: Tally,
    *,
    epsilon: Number | None = None,
    beta: Number | None = None,
    mechanism: str | None = None,
    precision: int | None = None,
    seats: int | None = None,
    ordered: bool | None = None,
    max_weight: Number | None = None,
    draws: int | None = None,
    seed: Seed = None,
) -> Any:
    """The winner, or with `seats` a list of winners. With `draws`, a dict of counts by outcome.

    `epsilon` is the budget of the whole call, so each draw gets epsilon / draws. A seeded draw
    is repeatable, and therefore not private. The other arguments are those of `law`.
    """
    defaults = _get_defaults(tally)
    parameters = resolve_parameters(defaults, mechanism, beta, epsilon, precision, seats, ordered)
    if draws is None and parameters.seats is None:
        word = generate_word(parameters.compute_bits(len(tally.scaled_margins)), seed)
        return find_winner(tally, parameters, word, max_weight)
    if draws is None:
        return compute_distribution(tally, parameters, max_weight).draw(seed)
    draw_count = parse_draw_count(draws, minimum=1)
    if parameters.epsilon is not None:
        parameters = parameters._replace(epsilon=parameters.epsilon / draw_count)
    return compute_distribution(tally, parameters, max_weight).counts(draw_count, seed)


def find_winner(
    tally: Tally, parameters: DrawParameters, word: int, max_weight: Number | None = None
) -> Any:
    """`law.winner_for(word)` without seats; from a coarse table unless near a boundary."""
    margins, rate = tally.scaled_margins, parameters.compute_rate(tally, max_weight)
    bits = parameters.compute_bits(len(margins))
    coarse_bits = len(margins).bit_length() + _COARSE_GUARD_BITS
    if parameters.precision >= coarse_bits + 2:
        mechanism = MECHANISMS[parameters.mechanism]
        compute_intervals = partial(mechanism.compute_weight_intervals, margins, rate)
        table = Table(bits, compute_integer_weights(compute_intervals, len(margins), coarse_bits))
        # The two tables are within 2^-(coarse_bits+1) and 2^-precision of one distribution, so
        # their boundaries differ by at most 3/4 of this radius, plus one word of rounding.
        radius = 1 << bits - coarse_bits
        if radius <= word < (1 << bits) - radius:
            index = table.get_index(word - radius)
            if index == table.get_index(word + radius):
                return tally.candidates[index]
    return compute_distribution(tally, parameters, max_weight).winner_for(word)


def compute_distribution(
    tally: Tally, parameters: DrawParameters, max_weight: Number | None = None
) -> Law:
    margins, seats, ordered = tally.scaled_margins, parameters.seats, parameters.ordered
    mechanism, candidate_count = MECHANISMS[parameters.mechanism], len(margins)
    outcome_count = count_outcomes(candidate_count, seats, ordered)
    bits = parameters.compute_bits(outcome_count)
    rate = parameters.compute_rate(tally, max_weight)

    if seats is None or seats == 1:
        compute_intervals = partial(mechanism.compute_weight_intervals, margins, rate)
        weights = compute_integer_weights(compute_intervals, candidate_count, bits)
        if parameters.epsilon is not None:
            weights = mix_with_uniform(weights, parameters.precision)
        return Law(tally.candidates, parameters, Table(bits, weights))

    # The limit applies to the largest possible number of scores, so that no ballot affects it.
    check_table_size(candidate_count * (seats if ordered else 2), bits)
    space = build_outcome_space(margins, seats, ordered, tally.scaled_total)
    compute_intervals = partial(mechanism.compute_group_weights, space.scores, space.sizes, rate)
    weights = compute_integer_weights(compute_intervals, len(space.scores), bits)
    if parameters.epsilon is not None:
        weights = mix_with_uniform(weights, parameters.precision, space.sizes)
    table = GroupedTable(bits, weights, space.sizes)
    return CommitteeLaw(tally.candidates, parameters, table, space, tally.denominator)


def _get_defaults(tally: Tally) -> ParameterDefaults:
    if not isinstance(tally, Tally):
        raise InputError(
            f"tally is a {type(tally).__name__}, not a Tally; count the ballots first with "
            "dpcondorcet.tally()"
        )
    return tally.defaults
