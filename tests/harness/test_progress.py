import io
import sys

import pytest

from dpcondorcet.support import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_slow_work_shows_its_outermost_step_on_a_terminal_only(monkeypatch, terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    clock = iter(range(10**6))
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    with progress.show_progress():
        for step in progress.track_progress(range(3), "Outer"):
            assert list(progress.track_progress("ab", "Inner")) == ["a", "b"]
            if step == 1:
                shown = stderr.getvalue()
    assert ("Outer" in shown, "Inner" in shown) == (terminal, False)
