"""The reference's exp.py against its proved model, bit for bit."""

from random import Random

import pytest

from dpcondorcet_harness.certificates.proved_checker import run_checker
from dpcondorcet_reference.model import exp


def generate_arguments(count):
    """Yield (numerator, denominator, bits) on both sides of every branch in exp.py."""
    rng = Random(1)
    yield from [(137, 34, 100_000), (1, 10**30_000, 100_000), (3**9_000 + 1, 3**9_000, 20_000)]
    for _ in range(count):
        bits = rng.choice((rng.randint(0, 20), rng.randint(0, 300), rng.randint(0, 3000)))
        denominator = rng.getrandbits(rng.randint(0, rng.choice((4, bits // 4 + 4, 2 * bits)))) + 1
        cutoff = bits * denominator
        numerator = rng.choice(
            (
                rng.randint(0, 3),
                rng.randint(0, denominator),
                rng.randint(0, cutoff),
                max(cutoff + rng.randint(-1, 1), 0),
                max((denominator << rng.randint(0, bits.bit_length())) - rng.randint(0, 1), 0),
            )
        )
        yield numerator, denominator, bits


# The final rounding hides most internal faults, so the values before it are compared too.
@pytest.mark.parametrize(
    ("request_name", "function_name"),
    [("exp", "enclose_exp_minus"), ("exp-guarded", "enclose_with_guard_bits")],
)
def test_python_equals_the_model(checker, request_name, function_name):
    arguments = list(generate_arguments(20_000))
    requests = "".join(f"{request_name} {n:#x} {d:#x} {bits}\n" for n, d, bits in arguments)
    replies = run_checker(checker, requests).splitlines()
    for argument, reply in zip(arguments, replies, strict=True):
        actual = [hex(value) for value in getattr(exp, function_name)(*argument)]
        assert actual == reply.split(), [hex(value) for value in argument]
