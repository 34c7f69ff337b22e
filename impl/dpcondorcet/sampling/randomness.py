"""Fair bits: from the operating system, or from a seed for tests."""

import os
import random
import secrets
from collections.abc import Callable
from typing import TypeAlias

ByteSource: TypeAlias = Callable[[int], bytes]
Seed: TypeAlias = int | str | None


def generate_word(bits: int, seed: Seed) -> int:
    """Exactly `bits` fair bits."""
    return secrets.randbits(bits) if seed is None else _create_generator(seed).getrandbits(bits)


def create_byte_source(seed: Seed) -> ByteSource:
    return os.urandom if seed is None else _create_generator(seed).randbytes


def read_bits(source: ByteSource, bits: int) -> int:
    return int.from_bytes(source(-(-bits // 8))) >> (-bits % 8)


def _create_generator(seed: int | str) -> random.Random:
    return random.Random(str(seed))  # as integers, 5 and -5 would give the same stream
