"""Results as text. A probability is never shown as a bare 0 or a false 100%."""

from collections.abc import Iterable

from ..election.tally import Tally
from ..selection.laws import Law
from ..selection.parameters import DrawParameters
from ..support.rationals import format_rounded, make_fraction

_RESOLUTION = 10**6


def format_cell(law: Law, cell: int) -> str:
    """The probability of an outcome that `cell` words select."""
    word_count = 1 << law.bits
    if _is_below_precision(law, cell):
        return f"below 2^-{law.parameters.precision}"
    if cell * _RESOLUTION < word_count:
        return format_rounded(make_fraction(cell, word_count), 3)
    return format_probability(cell / word_count)


def format_probability(probability: float) -> str:
    if probability < 1 / _RESOLUTION:
        return "below 0.0001%"
    return "over 99.9999%" if probability > 1 - 1 / _RESOLUTION else f"{probability:.4%}"


def format_winners(names: Iterable[object], parameters: DrawParameters) -> str:
    return (" > " if parameters.ordered else ", ").join(map(str, names))


def rank_candidates(tally: Tally, law: Law) -> list[tuple[int, float, str]]:
    """Each candidate's index and probability of a seat, also as text, likeliest first.

    Where probabilities are too small to compare, the sums of the margins decide the order.
    """
    probabilities = law.seat_probabilities
    if (law.parameters.seats or 1) > 1:
        keys = [round(probability * _RESOLUTION * 100) for probability in probabilities]
        texts = list(map(format_probability, probabilities))
    else:
        keys = [0 if _is_below_precision(law, cell) else cell for cell in law.cells]
        texts = [format_cell(law, cell) for cell in law.cells]
    margin_sums = tally.scaled_margins.sum(axis=1).tolist()
    order = sorted(range(len(keys)), key=lambda index: (-keys[index], -margin_sums[index]))
    return [(index, probabilities[index], texts[index]) for index in order]


def _is_below_precision(law: Law, cell: int) -> bool:
    return max(cell << law.parameters.precision, cell * _RESOLUTION) < 1 << law.bits
