"""Faults in reading ballots and counting margins."""

import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np
from flint import fmpq
from msgspec.structs import replace

import dpcondorcet as dpc
from dpcondorcet.toolkit import IntegerMatrix

from ..records.problems import Ballot, CondorcetProblem, parse_number
from ..strategies.condorcet.builders import decode_ranking, encode_ranking
from ..strategies.condorcet.related import scale_ballot
from .base import StagedSampler
from .registry import register_fault
from .stages import round_to_53_bits


def _get_amount(ballot: Ballot) -> Fraction:
    return parse_number(ballot.count or ballot.weight)


def _wrap_signed(values: Any, width: int) -> Any:
    return (values + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


class _ChangedBallots(StagedSampler):
    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        raise NotImplementedError

    def read_problem(self, problem: CondorcetProblem) -> CondorcetProblem:
        return replace(problem, ballots=tuple(self.change_ballots(problem)))


def _round_amounts(
    problem: CondorcetProblem, round_amount: Callable[[Fraction], Fraction]
) -> Iterable[Ballot]:
    for ballot in problem.ballots:
        yield scale_ballot(ballot, round_amount(_get_amount(ballot)) / _get_amount(ballot) or 1)


@register_fault("float-weights")
class FloatWeights(_ChangedBallots):
    """Ballot weights pass through floats."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        return _round_amounts(problem, lambda amount: Fraction(float(amount)))


@register_fault("short-weights")
class ShortWeights(_ChangedBallots):
    """Weights are approximated by fractions of at most 150 digits."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        return _round_amounts(problem, lambda amount: amount.limit_denominator(10**150))


@register_fault("repeats-overwrite")
class RepeatsOverwrite(_ChangedBallots):
    """A repeated ranking replaces the earlier one."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        return {ballot.ranking: ballot for ballot in problem.ballots}.values()


@register_fault("ballot-cap")
class BallotCap(_ChangedBallots):
    """Only the first 1,000 ballots are read."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        return problem.ballots[:1000]


@register_fault("chunk-remainder")
class ChunkRemainder(_ChangedBallots):
    """Ballots are read 512 at a time, and a last chunk of one ballot is lost."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        is_lost = len(problem.ballots) > 512 and len(problem.ballots) % 512 == 1
        return problem.ballots[:-1] if is_lost else problem.ballots


@register_fault("full-chunk-repeated")
class FullChunkRepeated(_ChangedBallots):
    """When the ballots exactly fill chunks of 128, the last ballot is counted twice."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        return problem.ballots + problem.ballots[-1:] * (len(problem.ballots) % 128 == 0)


@register_fault("ties-broken")
class TiesBroken(_ChangedBallots):
    """Candidates tied on a ballot are ranked in the order written."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        for ballot in problem.ballots:
            yield replace(ballot, ranking=tuple(chain(*decode_ranking(ballot.ranking))))


@register_fault("uint8-ranks")
class Uint8Ranks(_ChangedBallots):
    """Ranks are stored in 8 bits, so the 257th choice ties with the first."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        for ballot in problem.ballots:
            tiers = decode_ranking(ballot.ranking)
            wrapped = (list(chain(*tiers[rank::256])) for rank in range(min(len(tiers), 256)))
            yield replace(ballot, ranking=encode_ranking(wrapped))


@register_fault("omitted-rank-sentinel")
class OmittedRankSentinel(_ChangedBallots):
    """An omitted candidate gets the rank 127, ahead of the ranks from 128 on."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        for ballot in problem.ballots:
            tiers = decode_ranking(ballot.ranking)
            if len(tiers) > 127 and problem.unranked is None:
                tiers[127] += sorted(set(problem.candidates).difference(*tiers))
            yield replace(ballot, ranking=encode_ranking(tiers))


@register_fault("empty-ballot-skipped")
class EmptyBallotSkipped(_ChangedBallots):
    """A ballot that ties every candidate is left out of the total."""

    def change_ballots(self, problem: CondorcetProblem) -> Iterable[Ballot]:
        all_tied = [sorted(problem.candidates)]
        return [
            ballot
            for ballot in problem.ballots
            if list(map(sorted, decode_ranking(ballot.ranking))) != all_tied
        ] or problem.ballots


@register_fault("sorted-names")
class SortedNames(StagedSampler):
    """Cells come in the order of the sorted names."""

    def read_problem(self, problem: CondorcetProblem) -> CondorcetProblem:
        return replace(problem, candidates=tuple(sorted(problem.candidates)))


@register_fault("omitted-ignored")
class OmittedIgnored(StagedSampler):
    """A ranked candidate does not beat an omitted one."""

    def read_problem(self, problem: CondorcetProblem) -> CondorcetProblem:
        return replace(problem, unranked="ignored")


class _MergedNames(StagedSampler):
    def get_key(self, name: str) -> object:
        raise NotImplementedError

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        keys = list(map(self.get_key, self.problem.candidates))
        indices = list(map(keys.index, keys))
        return tally.scaled_margins[np.ix_(indices, indices)]


@register_fault("names-case-folded")
class NamesCaseFolded(_MergedNames):
    """Names are looked up without their letter case."""

    def get_key(self, name: str) -> object:
        return name.casefold()


@register_fault("names-normalised")
class NamesNormalised(_MergedNames):
    """Names are looked up in Unicode normal form C."""

    def get_key(self, name: str) -> object:
        return unicodedata.normalize("NFC", name)


@register_fault("names-as-numbers")
class NamesAsNumbers(_MergedNames):
    """A name that looks like a number is looked up as a float."""

    def get_key(self, name: str) -> object:
        with suppress(ValueError):
            return float(name)
        return name


@register_fault("names-stripped")
class NamesStripped(_MergedNames):
    """Names are looked up without surrounding whitespace."""

    def get_key(self, name: str) -> object:
        return name.strip()


@register_fault("names-truncated")
class NamesTruncated(_MergedNames):
    """Names are looked up by their first 255 characters."""

    def get_key(self, name: str) -> object:
        return name[:255]


@register_fault("float-margins")
class FloatMargins(StagedSampler):
    """Margins are rounded to 53 bits."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        rows = tally.scaled_margins.tolist()
        return np.array([[int(round_to_53_bits(fmpq(w))) for w in row] for row in rows], object)


@register_fault("tie-tolerance")
class TieTolerance(StagedSampler):
    """A margin under 10^-300 of the total counts as a tie."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        margins = tally.scaled_margins.astype(object)
        return np.where(abs(margins) * 10**300 < tally.scaled_total, 0, margins)


@register_fault("int64-margins")
class Int64Margins(StagedSampler):
    """Margins wrap around at 64 bits."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        wrapped: IntegerMatrix = _wrap_signed(tally.scaled_margins.astype(object), 64)
        return wrapped


class _NarrowAccumulator(StagedSampler):
    """A narrow type is chosen because each ballot's weight fits it."""

    width: int

    def round_wins(self, wins: int) -> int:
        return int(_wrap_signed(wins, self.width + 1))

    def is_narrow(self, tally: dpc.Tally) -> bool:
        largest = max(map(_get_amount, self.problem.ballots)) * tally.denominator
        return largest < 1 << self.width

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        margins = tally.scaled_margins.astype(object)
        if not self.is_narrow(tally):
            return margins
        wins = (tally.scaled_total + margins) // 2
        errors = np.frompyfunc(self.round_wins, 1, 1)(wins) - wins
        result: IntegerMatrix = margins + errors - errors.T
        return result


@register_fault("int32-wins")
class Int32Wins(_NarrowAccumulator):
    """If every weight fits 32 bits, so must the sum of the weights that prefer a to b."""

    width = 31


@register_fault("float-wins")
class FloatWins(_NarrowAccumulator):
    """If every weight is below 2^53, the sums are taken in floats."""

    width = 53

    def round_wins(self, wins: int) -> int:
        return int(float(wins))


@register_fault("uint8-ballot-counter")
class Uint8BallotCounter(_NarrowAccumulator):
    """If all ballots have the same weight, they are counted in 8 bits."""

    width = 1

    def round_wins(self, wins: int) -> int:
        return wins % 256


@register_fault("int32-margin-magnitude")
class Int32MarginMagnitude(StagedSampler):
    """Margins are stored in 32 bits if the total is at most 2^31, so a margin of 2^31 wraps."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        margins = tally.scaled_margins.astype(object)
        return _wrap_signed(margins, 32) if tally.scaled_total <= 2**31 else margins


@register_fault("int64-row-sums")
class Int64RowSums(StagedSampler):
    """If every margin fits 64 bits, so must the sum of a candidate's defeats."""

    def compute_losses(self, margins: IntegerMatrix) -> list[int]:
        losses = super().compute_losses(margins)
        return [_wrap_signed(loss, 64) for loss in losses] if margins.max() < 2**63 else losses


@register_fault("candidate-mask")
class CandidateMask(StagedSampler):
    """A 64-bit mask loses the contests of the 65th candidate and later ones."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        margins = tally.scaled_margins.copy()
        margins[64:] = margins[:, 64:] = 0
        return margins


@register_fault("tile-remainder")
class TileRemainder(StagedSampler):
    """Margins are counted in tiles of 32 candidates, and a last tile of one is lost."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        margins = tally.scaled_margins.copy()
        if len(margins) % 32 == 1:
            margins[-1] = margins[:, -1] = 0
        return margins


@register_fault("full-tile-overrun")
class FullTileOverrun(StagedSampler):
    """With exactly 128 candidates, the last one's contests are lost."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        margins = tally.scaled_margins.copy()
        if len(margins) == 128:
            margins[-1, :-1] = margins[:-1, -1] = 0
        return margins


@register_fault("wrong-sign")
class WrongSign(StagedSampler):
    """Margins are transposed."""

    def compute_margins(self, tally: dpc.Tally) -> IntegerMatrix:
        return tally.scaled_margins.T


@register_fault("tie-is-loss")
class TieIsLoss(StagedSampler):
    """RR counts a tie as a defeat."""

    def compute_signs(self, margins: IntegerMatrix) -> IntegerMatrix:
        return np.where(margins > 0, 1, -1)
