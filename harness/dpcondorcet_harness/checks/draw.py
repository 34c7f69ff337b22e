"""Each K-bit word selects the outcome whose cell contains it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from random import Random

from dpcondorcet.toolkit import truncate_text

from ..records.outcomes import ViolationError
from ..records.problems import Problem
from .base import Check, CheckContext, create_random
from .formatting import encode_table

MAX_EXHAUSTIVE_BITS = 9
# A subject may have separate code for one word, and for long requests that it cuts into chunks.
_LONG_REQUEST_SIZES = (257, 1025, 4097)
_LONG_REQUEST_PROBABILITY = 1 / 100
_SINGLE_WORD_PROBABILITY = 1 / 8
_OTHER_TABLE_PROBABILITY = 1 / 8


def check_words(op: str, context: CheckContext, problem: Problem) -> bool:
    table, oracle = context.get_table(problem), context.target.get_oracle(problem)
    rng, order = create_random(problem), oracle.get_word_order()
    is_small = problem.candidate_count <= 8
    if rng.random() < _OTHER_TABLE_PROBABILITY and is_small:
        # Exposes a draw that reuses the table of the last `law` request.
        context.subject.request_table(oracle.rotate_candidates().problem)
    boundaries = list(accumulate(table.cells[outcome] for outcome in order))
    words = _choose_words(rng, table.bits, boundaries)
    is_split = rng.random() < _SINGLE_WORD_PROBABILITY and is_small
    for batch in (words[:1], words) if is_split else (words,):
        winners = context.subject.request_winners(problem, batch, op)
        for word, winner in zip(batch, winners, strict=True):
            if winner != (expected := order[bisect_right(boundaries, word)]):
                reason = (
                    f"The word {truncate_text(hex(word), 40)} lies in cell {expected} of the "
                    f"subject's own table, but `{op}` returned {winner}."
                )
                expectation = {"word": hex(word), "winner": expected, **encode_table(table)}
                raise ViolationError(op, reason, expectation, {"winner": winner})
    return True


def _choose_words(rng: Random, bits: int, boundaries: Sequence[int]) -> list[int]:
    """In random order, and with a repeated word."""
    if bits <= MAX_EXHAUSTIVE_BITS:
        words = list(range(1 << bits))
    else:
        words = [rng.getrandbits(bits) for _ in range(4)]
        for boundary in sorted({0, *boundaries}):
            step = 1 << rng.randrange(bits)
            nearby = (boundary - 1, boundary, boundary - step, boundary + step)
            words += [word for word in nearby if not word >> bits]
    words.append(words[0])
    if rng.random() < _LONG_REQUEST_PROBABILITY and bits < 256:
        words += rng.choices(words, k=max(rng.choice(_LONG_REQUEST_SIZES) - len(words), 0))
    rng.shuffle(words)
    return words


CHECK = Check(
    "draw",
    "each word selects the outcome whose cell contains it",
    partial(check_words, "draw"),
    ops=("law", "draw"),
)
BULK_CHECK = Check(
    "bulk",
    "the code path of bulk draws maps each word as the table does",
    partial(check_words, "bulk"),
    ops=("law", "bulk"),
    is_optional=True,
)
