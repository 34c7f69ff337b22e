"""The tasks that test sizes and the random generator. They are the same for every target."""

from collections.abc import Iterator

from ..checks import counts, draw, independence, repeats
from ..strategies.examples import Family
from .regions import BOUNDARY_M, BOUNDARY_R
from .tasks import DEFAULT_DRAWS, Size, Task, TaskFactory, fix_values

# Beside the powers of two: every small m, and remainders of common tile sizes.
_OTHER_M = (*range(2, 15), *range(18, 31), 34, 37, 40, 47, 48, 49, 66, 97, 100, 101)
_OTHER_R = (1, 2, 23, 24, 25, 52, 53, 54, 63, 64, 65, 127, 128, 129, 511, 512, 513, 4096, 4097)
# Each sample size, and the m at which its counts have the most power.
_SAMPLE_SIZES = {1: 2, 2: 2, 3: 2, 7: 3, 16: 4, 50: 4, 255: 8, 1000: 16, 4097: 32}
_LARGE_SAMPLE_SIZES = {20_000: 62, 65_537: 62, 262_145: 62}


def build_size_tasks(
    factory: TaskFactory, near_uniform: Family, is_first_mechanism: bool
) -> Iterator[Task]:
    size = Size(m=(3, 5), r=(48, 64))
    all_m = sorted({*_OTHER_M, *BOUNDARY_M, *((255, 256) if is_first_mechanism else ())})
    all_r = (*_OTHER_R, *BOUNDARY_R, *((8193, 10_001) if is_first_mechanism else ()))
    yield factory.build_grid(near_uniform, size, fix_values("r", all_r))
    for low, high in ((2, 40), (40, 70), (70, 200), (200, 300)):
        fields = fix_values("m", [m for m in reversed(all_m) if low <= m < high])
        stride = 1 if is_first_mechanism or high < 100 else 3
        yield factory.build_grid(near_uniform, size, fields, draws=10_000, sample_stride=stride)


def build_generator_tasks(
    factory: TaskFactory, near_uniform: Family, rare_ends: Family, is_first_mechanism: bool
) -> Iterator[Task]:
    """Most subjects share one generator among their mechanisms, so the first gets more tests."""
    sampled = factory.with_checks(counts.CHECK.id)
    low_precision, high_precision = Size((2, 8), (1, 8)), Size((3, 24), (40, 1200))
    yield sampled.build_batch(near_uniform, low_precision, 2, draws=DEFAULT_DRAWS)
    yield sampled.build_batch(
        near_uniform, high_precision, 2, draws=DEFAULT_DRAWS, is_essential=True
    )
    yield sampled.build_batch(rare_ends, Size((3, 4), (160, 200)), 2, draws=DEFAULT_DRAWS)

    joint = factory.with_checks(independence.CHECK.id)
    sample_sizes = _SAMPLE_SIZES | _LARGE_SAMPLE_SIZES if is_first_mechanism else {1: 2, 7: 3}
    for n, m in sample_sizes.items():
        size = Size((m, m), (64, 64))
        yield joint.build_batch(near_uniform, size, 1, draws=n, is_essential=n in (1, 1000))
    if is_first_mechanism:
        yield sampled.build_batch(near_uniform, Size((130, 140), (64, 64)), 1, draws=400_000)
        yield sampled.build_batch(near_uniform, Size((2, 4), (64, 64)), 1, draws=2**20 + 1)
        yield sampled.build_batch(near_uniform, Size((3, 4), (2049, 5000)), 3, draws=10_000)
        # K meets each word size, whatever the subject adds to r.
        every_r = fix_values("r", range(1, 131))
        yield factory.build_grid(near_uniform, Size((3, 3), (1, 1)), every_r, draws=5_000)
        repeated = factory.with_checks(repeats.CHECK.id)
        size = Size((10, 10), (64, 64))
        yield repeated.build_batch(near_uniform, size, 1, draws=DEFAULT_DRAWS, is_essential=True)

    bulk = factory.with_checks(draw.BULK_CHECK.id)
    yield bulk.build_batch(near_uniform, Size((2, 12), (8, 200)), 6, is_essential=True)
    yield bulk.build_batch(near_uniform, Size((24, 40), (8, 200)), 2)
    yield bulk.build_batch(rare_ends, Size((3, 4), (160, 200)), 2)
