"""Consecutive problems that an incomplete cache key does not distinguish."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from hypothesis import strategies as st
from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact

from ...records.problems import Ballot, CondorcetProblem, parse_number
from ..choices import draw_element, draw_float, draw_permutation, draw_random
from ..examples import Example, define_family
from ..parameters import CaseParameters
from .builders import calibrate_beta, draw_problem, encode_ranking
from .profiles import make_strict

Pair: TypeAlias = tuple[CondorcetProblem, CondorcetProblem]
# Below the resolution of a double.
_TINY_CHANGE = Fraction(1, 2**70)


@dataclass(frozen=True)
class Change:
    """From a problem with strict ballots, problems that are sent one after the other."""

    build_sequence: Callable[[CondorcetProblem], Sequence[CondorcetProblem]]
    features: tuple[str, ...] = ()
    separator: str | None = None
    """If set, the names are such that every ranking joins to the same string."""
    has_tie: bool = False
    """Whether exactly one contest is tied. Otherwise RR's factors are equal, and cancel."""
    depends_on_position: bool = False
    """Whether it is worth repeating with many candidates, of which a key may hold only some."""


def scale_ballot(ballot: Ballot, factor: Fraction | int) -> Ballot:
    if ballot.count is None:
        return replace(ballot, weight=format_exact(parse_number(ballot.weight) * factor))
    return replace(ballot, count=format_exact(parse_number(ballot.count) * factor))


def _set_fields(before: dict[str, Any], after: dict[str, Any], problem: CondorcetProblem) -> Pair:
    return replace(problem, **before), replace(problem, **after)


def _lower_precision(decrement: int, problem: CondorcetProblem) -> Pair:
    return replace(problem, precision=max(problem.precision - decrement, 1)), problem


def _scale_noise(factor: Fraction, problem: CondorcetProblem) -> Pair:
    field = "beta" if problem.epsilon is None else "epsilon"
    scaled = format_exact(parse_number(getattr(problem, field)) * factor)
    return problem, replace(problem, **{field: scaled})


def _change_noise_denominator(problem: CondorcetProblem) -> Pair:
    numerator = 2 * parse_number(problem.beta).numerator + 1
    denominator = 1 << numerator.bit_length()
    before, after = ({"beta": f"{numerator}/{denominator >> shift}"} for shift in (0, 2))
    return _set_fields(before, after, problem)


def _move_digit(problem: CondorcetProblem) -> Pair:
    """β and r concatenate to the same digits."""
    digits = str(problem.precision)
    before = {"beta": f"1{digits[0]}", "precision": max(int(digits[1:] or 1), 1)}
    return _set_fields(before, {"beta": "1"}, problem)


def _move_weight(fraction: Fraction, problem: CondorcetProblem) -> Pair:
    *others, source, target = problem.ballots
    moved = parse_number(source.weight) * fraction
    last = (
        scale_ballot(source, 1 - fraction),
        scale_ballot(target, 1 + moved / parse_number(target.weight)),
    )
    return problem, replace(problem, ballots=(*others, *last))


def _exchange_rankings(problem: CondorcetProblem) -> Pair:
    """The same sets of rankings and of weights, paired differently."""
    first, second, *others = problem.ballots
    exchanged = replace(first, ranking=second.ranking), replace(second, ranking=first.ranking)
    return problem, replace(problem, ballots=(*exchanged, *others))


def _swap_adjacent(entries: tuple[Any, ...], fraction: float) -> tuple[Any, ...]:
    index = round(fraction * (len(entries) - 2))
    return (*entries[:index], entries[index + 1], entries[index], *entries[index + 2 :])


def _swap_candidates(fraction: float, problem: CondorcetProblem) -> Pair:
    return problem, replace(problem, candidates=_swap_adjacent(problem.candidates, fraction))


def _swap_in_ranking(fraction: float, problem: CondorcetProblem) -> Pair:
    ballots = list(problem.ballots)
    index = round(fraction * (len(ballots) - 1))
    swapped = _swap_adjacent(ballots[index].ranking, fraction)
    ballots[index] = replace(ballots[index], ranking=swapped)
    return problem, replace(problem, ballots=tuple(ballots))


def _reverse_rankings(problem: CondorcetProblem) -> Pair:
    """Every margin changes its sign and keeps its magnitude."""
    ballots = tuple(replace(ballot, ranking=ballot.ranking[::-1]) for ballot in problem.ballots)
    return problem, replace(problem, ballots=ballots)


def _double_total(problem: CondorcetProblem) -> Pair:
    """The same integer margins over twice the total."""
    half = Fraction(1, 2)
    cancelling = (Ballot(problem.candidates[::step], "1/4") for step in (1, -1))
    ballots = (*(scale_ballot(ballot, half) for ballot in problem.ballots), *cancelling)
    return problem, replace(problem, ballots=ballots)


def _double_counts(problem: CondorcetProblem) -> Pair:
    """The same normalized margins from twice the voters."""
    return problem, replace(problem, ballots=tuple(scale_ballot(b, 2) for b in problem.ballots))


def _repeat_ballot(problem: CondorcetProblem) -> Pair:
    """The same set of ballots."""
    return problem, replace(problem, ballots=(*problem.ballots, *problem.ballots[:1] * 3))


def _replace_beta_by_epsilon(problem: CondorcetProblem) -> Pair:
    ranking = problem.ballots[0].ranking
    before = {"ballots": (Ballot(ranking, "1"),), "beta": problem.epsilon, "epsilon": None}
    return _set_fields(before, {"ballots": (Ballot(ranking, count="1"),)}, problem)


def _regroup_ties(before: int, after: int, problem: CondorcetProblem) -> Pair:
    """The flattened rankings are equal. Each argument is the size of the first tier."""

    def tie_first(size: int) -> CondorcetProblem:
        def regroup_ballot(ballot: Ballot) -> Ballot:
            names = [str(name) for name in ballot.ranking]
            rest = [names[size:]] if before > 1 else [[name] for name in names[size:]]
            return replace(ballot, ranking=encode_ranking([names[:size], *rest]))

        return replace(problem, ballots=tuple(map(regroup_ballot, problem.ballots)))

    return tie_first(before), tie_first(after)


def _move_ballot_boundary(problem: CondorcetProblem) -> Pair:
    """The concatenation of all rankings is the same."""
    first, second, *others = problem.ballots

    def split_at(index: int) -> CondorcetProblem:
        head, tail = first.ranking[:index], first.ranking[index:]
        ballots = (replace(first, ranking=head), replace(second, ranking=tail), *others)
        return replace(problem, ballots=ballots)

    return split_at(1), split_at(2)


def _truncate_rankings(problem: CondorcetProblem) -> CondorcetProblem:
    ballots = (replace(ballot, ranking=ballot.ranking[:-2]) for ballot in problem.ballots[:-1])
    return replace(problem, ballots=(*ballots, problem.ballots[-1]), unranked=None)


def _toggle_unranked(step: int, problem: CondorcetProblem) -> Pair:
    truncated = _truncate_rankings(problem)
    before, after = (truncated, replace(truncated, unranked="ignored"))[::step]
    return before, after


def _add_candidate(problem: CondorcetProblem) -> Pair:
    """The ballots are the same."""
    return problem, replace(problem, candidates=(*problem.candidates, "unranked candidate"))


def _change_max_weight(before: str | None, problem: CondorcetProblem) -> Pair:
    ballots = tuple(Ballot(b.ranking, count=str(n + 1)) for n, b in enumerate(problem.ballots[:4]))
    counted = replace(problem, ballots=ballots, epsilon=str(len(problem.candidates)))
    return _set_fields({"max_weight": before}, {"max_weight": "4"}, counted)


def _revisit_problem(other_count: int, problem: CondorcetProblem) -> list[CondorcetProblem]:
    others = (replace(problem, beta=str(5 + index)) for index in range(other_count))
    return [problem, *others, problem]


def build_revisit(other_count: int) -> Change:
    """A problem is sent again after enough others to evict it from a cache."""
    return Change(partial(_revisit_problem, other_count))


def build_mechanism_change(earlier_mechanism: str) -> Change:
    return Change(partial(_set_fields, {"mechanism": earlier_mechanism}, {}), has_tie=True)


# At a high r, these expose a cached intermediate value however many guard bits it has.
PRECISION_CHANGES = tuple(
    Change(partial(_lower_precision, decrement), features, has_tie=has_tie)
    for decrement, has_tie in ((10**6, True), (1000, False))
    for features in ((), ("epsilon",))
)
CHANGES = (
    *(Change(partial(_lower_precision, decrement)) for decrement in (10**6, 9, 30)),
    *(
        Change(partial(_scale_noise, 1 + change), features)
        for change in (Fraction(1), _TINY_CHANGE)
        for features in ((), ("epsilon",))
    ),
    Change(partial(_lower_precision, 30), ("epsilon",)),
    Change(partial(_scale_noise, Fraction(2)), has_tie=True),
    Change(partial(_scale_noise, 1 + _TINY_CHANGE), has_tie=True),
    Change(_change_noise_denominator),
    Change(_move_digit),
    *(Change(partial(_move_weight, change)) for change in (Fraction(1, 2), _TINY_CHANGE)),
    Change(_exchange_rankings),
    *(
        Change(partial(swap, fraction), depends_on_position=True)
        for swap in (_swap_candidates, _swap_in_ranking)
        for fraction in (0, 0.5, 1)
    ),
    Change(_reverse_rankings),
    *(Change(_reverse_rankings, separator=text) for text in ("", ",", ">", " ", "|")),
    Change(_double_total),
    Change(_double_counts, ("epsilon",)),
    Change(_repeat_ballot, ("epsilon",)),
    Change(_replace_beta_by_epsilon, ("epsilon",)),
    *(Change(partial(_regroup_ties, *sizes), ("ties",)) for sizes in ((1, 2), (1, 3), (2, 1))),
    Change(_move_ballot_boundary, ("ties",)),
    Change(_add_candidate, ("ties",)),
    *(Change(partial(_toggle_unranked, step), ("ties", "unranked")) for step in (1, -1)),
    *(Change(partial(_change_max_weight, v), ("epsilon", "max_weight")) for v in (None, "2")),
    *(
        Change(partial(_set_fields, before, after), ("seats",))
        for before, after in (
            ({"seats": 1, "ordered": False}, {"seats": 2, "ordered": False}),
            ({"seats": 2, "ordered": False}, {"seats": 2, "ordered": True}),
            ({"seats": None, "ordered": False}, {"seats": 2, "ordered": False}),
        )
    ),
)


@define_family(minimum_m=3)
@st.composite
def related_problems(draw: st.DrawFn, parameters: CaseParameters) -> Example:
    """A problem, after another that differs from it by the Change in the variant."""
    change, m, rng = parameters.variant, parameters.m, draw_random(draw)
    # Mostly small, so that one ballot matters; otherwise longer than a key's prefix.
    padding_count = draw_element(draw, (0, 0, 18, 75) if m < 9 else (0,))
    orders = [rng.sample(range(m), m) for _ in range(padding_count)]
    padding = [(make_strict(order[::step]), 1) for order in orders for step in (1, -1)]
    # The first two ballots are opposed. Reordering a decisive ballot changes the sign of a margin.
    first, middle, last = (draw_permutation(draw, m) for _ in range(3))
    profile = [(make_strict(first), 5), (make_strict(first[::-1]), 3), *padding]
    profile += [(make_strict(middle), 4), (make_strict(last), 4)]
    if change.has_tie:
        profile = [(make_strict(order), 1) for order in (first, _swap_adjacent(tuple(first), 1))]
    names = None
    if change.separator is not None:
        names = [change.separator.join("a" * (index + 1)) for index in range(m)]
    beta = calibrate_beta(draw, parameters, profile, draw_float(draw, 1, 3) / m)
    problem = draw_problem(draw, parameters, profile, beta, names, adds_ties=False)
    *earlier_problems, problem = change.build_sequence(problem)
    return Example(problem, earlier_problems=tuple(earlier_problems))
