"""Progress of long work: silent in the library, a bar on a terminal in the commands."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_DISPLAY_DELAY_SECONDS = 0.7


class _ProgressBar:
    """One line on standard error, which appears only after _DISPLAY_DELAY_SECONDS."""

    def __init__(self) -> None:
        self.next_update = monotonic() + _DISPLAY_DELAY_SECONDS
        self.display: Progress | None = None
        self.label = ""
        self.outer_step: tuple[str, int, int | None] | None = None

    def update(self, label: str, completed: int, total: int | None) -> None:
        if self.outer_step and self.outer_step[0] != label:  # a step inside a longer job
            label, completed, total = self.outer_step
        self.outer_step = (label, completed, total) if total and completed + 1 < total else None
        if monotonic() < self.next_update:
            return
        self.next_update = monotonic() + 0.1
        if self.display is None:
            from rich.console import Console
            from rich.progress import Progress

            self.display = Progress(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
            )
            self.display.start()
        if label != self.label:
            self.label = label
            for task in self.display.task_ids:
                self.display.remove_task(task)
            self.display.add_task(label, total=total)
        self.display.update(
            self.display.task_ids[0], completed=completed, total=total, refresh=True
        )


_listener: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "listener", default=None
)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show the progress reported inside this block, if standard error is a terminal."""
    if _listener.get() is not None:
        yield
        return
    bar = _ProgressBar()
    token = _listener.set(bar.update if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        _listener.reset(token)
        if bar.display is not None:
            bar.display.stop()


def report_progress(label: str, completed: int, total: int | None) -> None:
    """Report `completed` of `total` steps. `label` is rich markup, and never user input."""
    if listener := _listener.get():
        listener(label, completed, total)


def track_progress(items: Sequence[T], label: str) -> Iterable[T]:
    """`items`, reporting progress as they are consumed."""
    return items if _listener.get() is None else _iter_with_progress(items, label)


def _iter_with_progress(items: Sequence[T], label: str) -> Iterator[T]:
    try:
        for completed, item in enumerate(items):
            report_progress(label, completed, len(items))
            yield item
    finally:  # a loop that ends early must not hide the steps after it
        report_progress(label, len(items), len(items))
