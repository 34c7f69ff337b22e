"""Recovering the exact table of a subject that has only `draw`, assuming that it is monotone."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from random import Random

from dpcondorcet_reference import Table

from ..records.findings import AssumptionRecord, Findings, keep_worst
from ..records.outcomes import UndecidedError, ViolationError
from ..records.problems import Problem
from ..subjects import Subject
from .interfaces import Oracle

PROBE_SIZE = 256
PROBE_POWER = 0.99
_SPLIT_COUNT = 4


def recover_table(
    subject: Subject, problem: Problem, oracle: Oracle, rng: Random, findings: Findings
) -> Table:
    """Raises UndecidedError if any reply, a random probe included, contradicts monotonicity."""
    bits, order = subject.hello.bits, oracle.get_word_order()
    assert bits is not None
    position_of = {outcome: position for position, outcome in enumerate(order)}

    def request_positions(words: Collection[int]) -> list[tuple[int, int]]:
        winners = subject.request_winners(problem, list(words))
        for winner in set(winners) - position_of.keys():
            reason = f"`draw` returned the index {winner} for {len(order)} outcomes."
            raise ViolationError("reply", reason, f"an index below {len(order)}", winner)
        return [(word, position_of[winner]) for word, winner in zip(words, winners, strict=True)]

    # The reference only chooses where to look first; the replies alone decide each boundary.
    distribution = oracle.compute_distribution(bits + 16)
    words = _list_initial_words(bits, [distribution[outcome].low for outcome in order])
    observed: list[tuple[int, int]] = []
    while words:
        observed = sorted(observed + request_positions(words))
        _check_monotone(observed)
        words = {
            low + (high - low) * step // _SPLIT_COUNT
            for (low, below), (high, above) in pairwise(observed)
            if below != above
            for step in range(1, _SPLIT_COUNT)
            if (high - low) * step >= _SPLIT_COUNT
        }
    cells = [0] * len(order)
    for (word, position), (next_word, _) in pairwise([*observed, (1 << bits, 0)]):
        cells[order[position]] += next_word - word

    probe = request_positions([rng.getrandbits(bits) for _ in range(PROBE_SIZE)])
    _check_monotone(sorted(observed + probe))
    record = AssumptionRecord(
        statement="draw is monotone in its word",
        ratio=1 - math.exp(math.log(1 - PROBE_POWER) / PROBE_SIZE),
    )
    keep_worst(findings.assumptions, "monotone draw", record)
    return Table(bits, cells)


def _list_initial_words(bits: int, probabilities: Sequence[Fraction]) -> set[int]:
    """The first and last word, and words at doubly exponential distances from each boundary."""
    distances = [0, 1, *(1 << (1 << k) for k in range(bits.bit_length()))]
    boundaries = set(accumulate(int(p * (1 << bits + 16)) for p in probabilities[:-1]))
    words = {
        (boundary >> 16) + sign * distance
        for boundary in boundaries
        for distance in distances
        for sign in (1, -1)
    }
    return {0, (1 << bits) - 1, *(word for word in words if not word >> bits)}


def _check_monotone(observed: Sequence[tuple[int, int]]) -> None:
    """`observed` is sorted. One word with two winners is not monotone either."""
    for (word, position), (next_word, next_position) in pairwise(observed):
        if position > next_position or (word == next_word and position != next_position):
            raise UndecidedError(
                f"`draw` is not a non-decreasing function of its word: {word:#x} selects cell "
                f"{position} and {next_word:#x} selects cell {next_position}. Its table cannot "
                "be recovered; offer `law`, or omit `bits` for a statistical verdict."
            )
