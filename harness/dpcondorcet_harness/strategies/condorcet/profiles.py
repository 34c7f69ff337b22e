"""Profiles: rankings of candidate indices, each with an integer weight."""

import math
from collections.abc import Sequence
from random import Random
from typing import TypeAlias

from hypothesis import strategies as st

from dpcondorcet_reference import count_ballots

from ..choices import draw_boolean, draw_element, draw_integer, draw_permutation, draw_random

Tiers: TypeAlias = list[list[int]]
"""Groups of tied candidates, best first."""
Profile: TypeAlias = list[tuple[Tiers, int]]

# Small counts, then the widths at which fixed-size integers and floats overflow.
_WEIGHT_BITS = (0, 2, 2, 3, 4, 8, 16, 24, 31, 32, 50, 53, 62, 63, 64, 128)
_WEIGHT_STYLES = ("equal width", "equal width", "equal width", "mixed width", "primes", "long")
_PRIMES = (3, 7, 11, 13, 101, 65537, 2**31 - 1, 2**61 - 1, 2**127 - 1, 2**521 - 1)


def make_strict(order: Sequence[int]) -> Tiers:
    return [[a] for a in order]


def sum_weights(profile: Profile) -> int:
    return sum(weight for _, weight in profile)


def compute_margins(m: int, profile: Profile) -> Sequence[Sequence[int]]:
    def get_ranks(tiers: Tiers) -> list[int]:
        ranks = {a: rank for rank, tier in enumerate(tiers) for a in tier}
        return [ranks.get(a, m) for a in range(m)]

    return count_ballots(
        range(m), [(get_ranks(tiers), weight) for tiers, weight in profile]
    ).scaled_margins


def draw_weights(draw: st.DrawFn, weight_count: int, style: str | None = None) -> list[int]:
    style = style or draw_element(draw, _WEIGHT_STYLES)
    bits, rng = draw_element(draw, _WEIGHT_BITS), draw_random(draw)
    if style == "long":
        bits = rng.randint(700, 1500)
        return [rng.getrandbits(bits) | 1 << bits for _ in range(weight_count)]
    if style == "mixed width":
        return [rng.getrandbits(rng.choice(_WEIGHT_BITS)) + 1 for _ in range(weight_count)]
    if style == "primes":  # normalized, these weights have many different denominators
        primes = rng.choices(_PRIMES, k=weight_count - 1)
        total = weight_count * math.prod(set(primes))
        weights = [rng.randrange(1, prime) * (total // weight_count // prime) for prime in primes]
        return [*weights, total - sum(weights)]
    return [rng.getrandbits(bits) + 1 for _ in range(weight_count)]


def draw_random_profile(
    draw: st.DrawFn, m: int, max_ballots: int = 7, style: str | None = None
) -> Profile:
    """Random rankings, some of them repeated."""
    ballot_count = draw_integer(draw, 1, max_ballots)
    weights, is_repeated = draw_weights(draw, ballot_count, style), draw_boolean(draw, 0.3)
    rng = draw_random(draw)
    orders = [rng.sample(range(m), m) for _ in weights]
    if is_repeated:
        orders[-1] = orders[0]
    return list(zip(map(make_strict, orders), weights, strict=True))


def draw_counted_profile(draw: st.DrawFn, m: int, ballot_count: int) -> Profile:
    """Random rankings with small counts, so that margins repeat."""
    rng = draw_random(draw)
    return [(make_strict(rng.sample(range(m), m)), rng.randint(1, 3)) for _ in range(ballot_count)]


def draw_sum_tie_profile(draw: st.DrawFn, m: int) -> Profile:
    """Many contests tie through a sum such as 1/10 + 2/10 − 3/10; the others need not."""
    order, other = draw_permutation(draw, m), draw_permutation(draw, m)
    is_random, weights = draw_boolean(draw, 0.7), draw_weights(draw, draw_integer(draw, 3, 4))
    *parts, rest = weights if is_random else (1, 2, 2)
    opposed = order if draw_boolean(draw) else [*order[:2], *sorted(order[2:])]
    return [
        *((make_strict(order), part) for part in parts),
        (make_strict(opposed[::-1]), sum(parts)),
        (make_strict(other), rest),
        (make_strict(other[::-1]), rest),
    ]


def add_cancelling_ballots(draw: st.DrawFn, m: int, signal: Profile, bits: int) -> Profile:
    """The margins of `signal`, reduced to about 2^-bits of the total."""
    order, scale, rng = draw_permutation(draw, m), sum_weights(signal) << bits, draw_random(draw)
    first, second = (scale * rng.randint(1, 9) + rng.getrandbits(8) for _ in range(2))
    profile = [
        (make_strict(order), first),
        (make_strict(order), second),
        (make_strict(order[::-1]), first + second),
        *signal,
    ]
    return rng.sample(profile, len(profile))


def add_cycle(draw: st.DrawFn, m: int, signal: Profile, bits: int) -> Profile:
    """A symmetric cycle with 2^bits times the weight of the `signal` that breaks its symmetry."""
    order, weight = draw_permutation(draw, m), sum_weights(signal) << bits
    blocks = make_strict(order) if m <= 7 else [order[start::3] for start in range(3)]
    return build_rotations(blocks, [weight] * len(blocks)) + signal


def build_rotations(blocks: Tiers, weights: Sequence[int]) -> Profile:
    """Each rotation of `blocks`, with zero margins inside a block."""
    return [
        ballot
        for start, weight in enumerate(weights)
        for ballot in build_tied_blocks(blocks[start:] + blocks[:start], weight)
    ]


def build_tied_blocks(blocks: Tiers, weight: int) -> Profile:
    """Strict ballots of total 2 · weight that order `blocks`, with zero margins inside a block."""
    if all(len(block) == 1 for block in blocks):
        return [(blocks, 2 * weight)]
    return [
        (make_strict([a for block in blocks for a in block[::step]]), weight) for step in (1, -1)
    ]


def build_tied_leaders(order: Sequence[int], rival_count: int, lead: int, extra: int) -> Profile:
    """Two leaders tie. One beats the rivals by 2 · lead, the other by 2 · (lead + extra)."""
    a, b, *others = order
    separated = [a, *others[:rival_count], b, *others[rival_count:]]
    orders = ((separated, extra), ([b, a, *others], extra + lead), ([a, b, *others], lead))
    return [(make_strict(order), weight) for order, weight in orders if weight]


def build_from_margins(m: int, half_margins: dict[tuple[int, int], int]) -> Profile:
    """McGarvey's construction: two ballots for each pair, which cancel on all other pairs."""
    profile = []
    for pair, half_margin in half_margins.items():
        if half_margin:
            a, b = pair if half_margin > 0 else pair[::-1]
            rest = [c for c in range(m) if c not in pair]
            profile += [
                (make_strict([a, b, *rest]), abs(half_margin)),
                (make_strict([*rest[::-1], a, b]), abs(half_margin)),
            ]
    return profile


def add_ties(rng: Random, tiers: Tiers) -> Tiers:
    """The ranking with some adjacent tiers merged, and possibly truncated."""
    merged: Tiers = []
    for tier in tiers:
        if merged and rng.random() < 0.3:
            merged[-1] = merged[-1] + tier
        else:
            merged.append(tier)
    return merged[: rng.randint(0, len(merged))] if rng.random() < 0.5 else merged
