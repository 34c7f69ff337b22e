"""The profiles of pref_voting, VoteKit and preflibtools, read without importing any of them."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from ...election.candidates import validate_candidates
from ...support.errors import InputError
from ..core.batch import BallotBatch
from ..core.candidate_registry import disambiguate_names
from ..core.context import ReadContext
from .sequences import read_rankings


class _Profile(NamedTuple):
    candidates: list[Any]
    is_declared: bool
    """False wherever the library may have collected the list from the ballots."""
    rankings: list[Any]
    amounts: list[Any]
    """The number of voters who cast each ranking, or for VoteKit its weight."""


def read_profile(source: Any, library: str, context: ReadContext) -> Iterator[BallotBatch]:
    options = context.options
    are_weights_counts = isinstance(options.counts, str) and options.counts == "weight"
    options.reject_options(
        ["weights"] if are_weights_counts else ["counts", "weights"], "a profile"
    )
    try:
        profile = _CONVERTERS[library](source)
    except (AttributeError, TypeError):
        raise InputError(
            f"this {type(source).__name__} of {library} holds no rankings; give a ranked profile"
        ) from None
    context.summary.format = f"{library} profile"
    if not context.candidates.is_given:
        names = validate_candidates(profile.candidates)
        if profile.is_declared:
            context.candidates.declare_names(names)
        else:
            context.candidates.adopt_names(names, "ballots")
    indices = [index for index, amount in enumerate(profile.amounts) if amount != 0]
    amounts = [profile.amounts[index] for index in indices]
    # VoteKit has one number for both many voters and one weighted voter. The latter is safe.
    is_weighted = library == "votekit" and not are_weights_counts and set(amounts) != {1}
    context.options = options._replace(
        counts=None if is_weighted else amounts, weights=amounts if is_weighted else None
    )
    return read_rankings((profile.rankings[index] for index in indices), context)


def _convert_pref_voting(profile: Any) -> _Profile:
    rankings, counts = profile.rankings_counts
    names = {number: profile.cmap.get(number, number) for number in profile.candidates}
    if all(str(name) == str(number) for number, name in names.items()):
        names = {number: number for number in names}
    # The rankings of a Profile are all complete, so their length determines the list.
    is_complete = hasattr(rankings, "tolist")
    if is_complete:
        converted = [[names[number] for number in ranking] for ranking in rankings.tolist()]
    else:
        converted = [_group_by_rank(ranking.rmap, names) for ranking in rankings]
    return _Profile(list(names.values()), is_complete, converted, list(counts))


def _group_by_rank(ranks: Mapping[Any, Any], names: Mapping[Any, Any]) -> list[list[Any]]:
    groups = groupby(sorted(ranks, key=ranks.__getitem__), ranks.__getitem__)
    return [[names.get(number, number) for number in group] for _, group in groups]


def _convert_votekit(profile: Any) -> _Profile:
    rankings = [ballot.ranking or () for ballot in profile.ballots]
    weights = [ballot.weight for ballot in profile.ballots]
    return _Profile(list(profile.candidates), False, rankings, weights)


def _convert_preflibtools(instance: Any) -> _Profile:
    given_names = instance.alternatives_name
    distinct_names = disambiguate_names(list(map(str, given_names.values())))
    names = dict(zip(given_names, distinct_names, strict=True))
    # The library generates such a name for each alternative that it first sees on a ballot.
    is_generated = any(name == f"Alternative {number}" for number, name in given_names.items())
    rankings = [
        [[names.get(number, number) for number in group] for group in order]
        for order in instance.orders
    ]
    counts = [instance.multiplicity[order] for order in instance.orders]
    return _Profile(distinct_names, not is_generated, rankings, counts)


_CONVERTERS = {
    "pref_voting": _convert_pref_voting,
    "votekit": _convert_votekit,
    "preflibtools": _convert_preflibtools,
}
