"""The `dpcondorcet_gate` fixture. Nothing heavy is imported until a test calls it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .records.runs import Run


@pytest.fixture
def dpcondorcet_gate(tmp_path: Path) -> Callable[..., "Run"]:
    """Gate a shell command, a Python object or its class; the test fails unless it passes."""

    def check_subject(
        subject: object = None,
        *,
        seed: int = 0,
        cases: int | None = None,
        deep: bool = False,
        out: str | Path = tmp_path / "gate-results",
        **options: Any,
    ) -> "Run":
        from dpcondorcet.toolkit import escape_text

        from .gate import Settings, gate
        from .gate.outputs import format_diagnostics
        from .records.outcomes import Verdict

        run = gate(subject, Settings(seed, cases, deep), out=out, **options)
        if run.verdict is not Verdict.PASS:
            details = [line for block in format_diagnostics(run, Path(out)) for line in block]
            lines = [escape_text(run.summary), *details, f"Results are in {out}."]
            pytest.fail("\n".join(lines), pytrace=False)
        return run

    return check_subject
