"""Faults between the table and the winner."""

import random
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact

from ..records.problems import CondorcetProblem, parse_number
from .base import BaseSampler, OrderedTable, WordSampler
from .registry import register_fault


@register_fault("boundary-off-by-one")
class BoundaryOffByOne(WordSampler):
    """A word on a boundary goes to the cell below it."""

    def locate_word(self, boundaries: Sequence[int], word: int) -> int:
        return bisect_left(boundaries, word)


@register_fault("ignores-low-bits")
class IgnoresLowBits(WordSampler):
    """The draw looks at the top 64 bits of the word only."""

    def locate_word(self, boundaries: Sequence[int], word: int) -> int:
        dropped_bits = max(boundaries[-1].bit_length() - 65, 0)
        return super().locate_word(boundaries, word >> dropped_bits << dropped_bits)


@register_fault("draws-from-the-top")
class DrawsFromTheTop(WordSampler):
    """The draw walks the cells in reverse: the right distribution, but not the table's words."""

    def locate_word(self, boundaries: Sequence[int], word: int) -> int:
        return super().locate_word(boundaries, boundaries[-1] - 1 - word)


@register_fault("long-request-sorted")
class LongRequestSorted(BaseSampler):
    """From 1,024 words on, `draw` sorts them and does not restore their order."""

    def select_outcomes(self, table: OrderedTable, words: Sequence[int]) -> list[int]:
        return super().select_outcomes(table, sorted(words) if len(words) >= 1024 else words)


@register_fault("draw-ignores-unranked")
class DrawIgnoresUnranked(BaseSampler):
    """Only `draw` ignores the rule for unranked candidates."""

    def get_table(self, problem: CondorcetProblem, op: str) -> OrderedTable:
        return super().get_table(replace(problem, unranked=None) if op == "draw" else problem, op)


@register_fault("sample-ignores-max-weight")
class SampleIgnoresMaxWeight(BaseSampler):
    """Only `sample`, and only under one mechanism, omits the division of λ by max_weight."""

    def get_table(self, problem: CondorcetProblem, op: str) -> OrderedTable:
        if op == "sample" and problem.max_weight and problem.mechanism == self.mechanisms[1]:
            epsilon = parse_number(problem.epsilon) * max(
                parse_number(problem.max_weight), Fraction(1)
            )
            problem = replace(problem, epsilon=format_exact(epsilon))
        return super().get_table(problem, op)


def _select_argmax(table: OrderedTable, n: int) -> list[int]:
    likeliest = table.cells.index(max(table.cells))
    return [n * (outcome == likeliest) for outcome in range(len(table.cells))]


@register_fault("argmax-with-epsilon")
class ArgmaxWithEpsilon(BaseSampler):
    """With ε, `sample` always returns the likeliest candidate."""

    def count_draws(self, table: OrderedTable, n: int) -> list[int]:
        return _select_argmax(table, n) if self.problem.epsilon else super().count_draws(table, n)


@register_fault("argmax-for-one-draw")
class ArgmaxForOneDraw(BaseSampler):
    """A request for one draw returns the likeliest candidate."""

    def count_draws(self, table: OrderedTable, n: int) -> list[int]:
        return _select_argmax(table, n) if n == 1 else super().count_draws(table, n)


@register_fault("rare-outcomes-never-drawn")
class RareOutcomesNeverDrawn(BaseSampler):
    """`sample` treats a probability below 2^-10 as 0."""

    def count_draws(self, table: OrderedTable, n: int) -> list[int]:
        cells = [cell if cell >> max(table.bits - 10, 0) else 0 for cell in table.cells]
        cells[cells.index(max(cells))] += (1 << table.bits) - sum(cells)
        return super().count_draws(table._replace(cells=cells), n)


@register_fault("modulo-bias")
class ModuloBias(WordSampler):
    """The word is a decimal random number, reduced modulo 2^K."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        span = 10 ** (int(bits * 0.30103) + 1)
        return [word % span % (1 << bits) for word in super().generate_words(bits + 64, n)]


@register_fault("missing-top-bit")
class MissingTopBit(WordSampler):
    """The word has K − 1 random bits."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        return super().generate_words(bits - 1, n)


@register_fault("coarse-generator")
class CoarseGenerator(WordSampler):
    """Only the top 16 bits of the word are random."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        return [word << bits >> 16 for word in super().generate_words(16, n)]


@register_fault("short-period")
class ShortPeriod(WordSampler):
    """The generator repeats after 32,768 words."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        return (super().generate_words(bits, min(n, 2**15)) * (n // 2**15 + 1))[:n]


@register_fault("stratified-sample")
class StratifiedSample(WordSampler):
    """The i-th of n words is uniform on the i-th n-th of the range."""

    sample_sizes: Sequence[int] = range(10**10)

    def generate_words(self, bits: int, n: int) -> list[int]:
        words = super().generate_words(bits, n)
        if n not in self.sample_sizes:
            return words
        return [((index << bits) + word) // n for index, word in enumerate(words)]


@register_fault("stratified-small-sample")
class StratifiedSmallSample(StratifiedSample):
    """Samples of up to 8 draws are stratified."""

    sample_sizes = range(9)


@register_fault("antithetic-words")
class AntitheticWords(WordSampler):
    """Each word is followed by its complement."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        words = super().generate_words(bits, (n + 1) // 2)
        return [*words, *((1 << bits) - 1 - word for word in words)][:n]


@register_fault("duplicated-workers")
class DuplicatedWorkers(BaseSampler):
    """From 50,000 draws on, two workers draw half each from copies of one generator."""

    def count_draws(self, table: OrderedTable, n: int) -> list[int]:
        half = n // 2 if n >= 50_000 else 0
        shared, rest = super().count_draws(table, half), super().count_draws(table, n - 2 * half)
        return [2 * count + extra for count, extra in zip(shared, rest, strict=True)]


@register_fault("word-reused-across-requests")
class WordReusedAcrossRequests(WordSampler):
    """A single draw takes its word from a buffer that advances on every second request."""

    buffered_word: int | None = None

    def generate_words(self, bits: int, n: int) -> list[int]:
        words = super().generate_words(bits, n)
        if n == 1:
            previous = self.buffered_word
            self.buffered_word = words[0] if previous is None else None
            return words if previous is None else [previous % (1 << bits)]
        return words


@register_fault("reseeded-each-call")
class ReseededEachCall(WordSampler):
    """Each request seeds the generator with the same number."""

    def generate_words(self, bits: int, n: int) -> list[int]:
        generator = random.Random(0)
        return [generator.getrandbits(bits) for _ in range(n)]


@register_fault("fixed-seed")
class FixedSeed(WordSampler):
    """The generator starts from the same seed in every process."""

    def __init__(self) -> None:
        self.generator = random.Random(0)

    def generate_words(self, bits: int, n: int) -> list[int]:
        return [self.generator.getrandbits(bits) for _ in range(n)]
