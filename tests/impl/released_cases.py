"""Inputs whose cells must never change. released_cells.json holds version 0.1.0's digests."""

import hashlib
from fractions import Fraction
from random import Random

import numpy as np

import dpcondorcet as dpc

RELEASED_MECHANISMS = ("exp", "lap", "rr", "maximin")


def generate_cases(mechanism):
    """Ties, cycles and tiny or huge noise put weights next to a rounding boundary."""
    rng = Random(mechanism)
    for index in range(200):
        m = rng.choice((64, 130)) if index % 20 == 0 else rng.choice((2, 3, 4, 5, 8, 16, 17))
        total = rng.choice((1, 3, 40) if m > 17 else (1, 5, 10**4, 2**50, 2**63, 10**40))
        if rng.random() < 0.2:
            upper = [[total * (b - a <= m // 2) for b in range(m)] for a in range(m)]
        else:
            upper = [[rng.randint(-total, total) for _ in range(m)] for _ in range(m)]
        upper = np.triu(np.array(upper, dtype=object), 1)
        noise = Fraction(rng.randint(1, 99), 7) * Fraction(2) ** rng.choice((-900, -8, 0, 3, 400))
        arguments = {
            rng.choice(("beta", "epsilon")): noise,
            "precision": rng.choice((1, 9, 64, 128, 1500)),
            "mechanism": mechanism,
        }
        yield dpc.Tally(range(m), (upper - upper.T).tolist(), total), arguments


def compute_digests(mechanism):
    laws = (dpc.law(tally, **arguments) for tally, arguments in generate_cases(mechanism))
    texts = (repr([*map(hex, law.cells), law.draw(1), law.sample(50, 1).tolist()]) for law in laws)
    return " ".join(hashlib.sha256(text.encode()).hexdigest()[:8] for text in texts)
