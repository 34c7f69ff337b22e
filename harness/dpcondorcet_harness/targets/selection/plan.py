"""The tasks of one selection mechanism."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...checks import paths
from ...records.problems import SelectionProblem
from ...strategies import selection as f
from ..common_tasks import build_generator_tasks, build_size_tasks
from ..tasks import AXIOM_IDS, PRIVACY, Size, Task, TaskFactory, fix_values, list_variants

SMALL = Size(m=(2, 6), r=(1, 128))
SENSITIVE = Size(m=(2, 6), r=(64, 200))
MEDIUM = Size(m=(7, 40), r=(24, 200))
PRECISE = Size(m=(2, 5), r=(1100, 3000))
VERY_WIDE = Size(m=(65, 100), r=(40, 128))

_SWEEP_COUNTS = {SMALL: 24, SENSITIVE: 24, MEDIUM: 8, PRECISE: 8, VERY_WIDE: 2}
_DEEP_SWEEP_COUNTS = {Size(m=(2, 4), r=(15_000, 30_000)): 1, Size(m=(300, 1000), r=(8, 64)): 1}


def list_anchors(mechanism: str) -> list[SelectionProblem]:
    return [
        SelectionProblem(
            scores=tuple(
                str((7 * index * index + step) % 23 - 11) for index in range(2 + step % 7)
            ),
            epsilon=("1", "1/4", "3", "15/2")[step % 4],
            sensitivity=("1", "2", "1/2")[step % 3],
            mechanism=mechanism,
            precision=1 + step,
        )
        for step in range(40)
    ]


def _list_textbook_landslides(mechanism: str) -> list[SelectionProblem]:
    """With ε = 1 and sensitivity 1, so that a witness is easy to reproduce by hand."""
    return [
        SelectionProblem(
            scores=scores, epsilon="1", sensitivity="1", mechanism=mechanism, precision=precision
        )
        for precision in (32, 1)
        for scores in (("4096", "0"), ("0", "4096"))
    ]


def build_tasks(mechanism: str, offered: Sequence[str], deep: bool) -> Iterator[Task]:
    factory, is_first = TaskFactory(mechanism), mechanism == offered[0]
    yield factory.build_batch(f.integer_score_problems, SMALL, 48, is_essential=True)
    yield factory.build_batch(f.random_score_problems, SENSITIVE, 24, is_essential=True)
    yield factory.build_anchors(list_anchors)
    changes = [
        name
        for name in f.CHANGES
        if name not in f.MECHANISM_NAMES or (name in offered and name != mechanism)
    ]
    for size in (Size((3, 5), (64, 200)), Size((18, 24), (64, 200)), PRECISE):
        yield factory.build_grid(f.related_problems, size, list_variants(changes))
    yield from _build_privacy_tasks(factory.with_checks(*PRIVACY))
    yield from build_generator_tasks(
        factory, f.near_uniform_problems, f.rare_end_problems, is_first
    )
    yield factory.build_grid(f.overflow_problems, SENSITIVE, list_variants(f.OVERFLOW_WIDTHS))
    for size, count in (_SWEEP_COUNTS | _DEEP_SWEEP_COUNTS if deep else _SWEEP_COUNTS).items():
        for family in f.FAMILIES:
            yield factory.build_sweep(family, size, count)
    yield from build_size_tasks(factory, f.near_uniform_problems, is_first)
    yield factory.build_grid(f.near_uniform_problems, VERY_WIDE, fix_values("m", (513, 1025)))
    axioms = factory.with_checks(*AXIOM_IDS)
    yield axioms.build_batch(f.integer_score_problems, SENSITIVE, 40, is_essential=True)


def _build_privacy_tasks(factory: TaskFactory) -> Iterator[Task]:
    last_step, support = paths.find_last_step, paths.find_support_change
    textbook = factory.build_anchors(_list_textbook_landslides)
    yield replace(textbook, find_pair=last_step, add_findings=None)
    yield factory.build_sweep(f.landslide_problems, SMALL, 12, 0, find_pair=last_step)
    yield factory.build_batch(f.random_pairs, SMALL, 200, is_essential=True)
    yield factory.build_batch(f.random_pairs, MEDIUM, 24)
    yield factory.build_grid(
        f.primed_pairs, Size((2, 4), (8, 24)), list_variants(f.EQUIVALENT_FORMS)
    )
    for size, count in ((SMALL, 6), (PRECISE, 2), (VERY_WIDE, 1)):
        yield factory.build_sweep(f.landslide_problems, size, count, 64, find_pair=support)
