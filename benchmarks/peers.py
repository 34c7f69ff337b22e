"""The commands under test, and a virtual environment for each peer, created on first use.

The environments are `.venv-NAME` in the checkout. BENCHMARK_PYTHON_NAME, with the name in upper
case, gives an existing interpreter instead.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
RELEASED_COMMIT = "760da22"

DPCONDORCET = (sys.executable, "-m", "dpcondorcet")
AUDIT = (sys.executable, "-m", "dpcondorcet_harness")


def get_peer_python(name: str, *requirements: str) -> str:
    """The interpreter of an environment with `requirements`, by default the package `name`."""
    if python := os.environ.get(f"BENCHMARK_PYTHON_{name.upper()}"):
        return python
    directory = ROOT / f".venv-{name}"
    python, marker = str(directory / "bin" / "python"), directory / "installed"
    if not marker.exists():
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        install = [python, "-I", "-m", "pip", "install", "--quiet", *(requirements or [name])]
        subprocess.run(install, check=True, stdout=sys.stderr)
        marker.touch()
    return python


def get_released_command(command: tuple[str, ...] = DPCONDORCET) -> tuple[str, ...]:
    """DPCONDORCET or AUDIT as of RELEASED_COMMIT, built from this repository's history."""
    python = get_peer_python("released", f"git+{ROOT.resolve().as_uri()}@{RELEASED_COMMIT}")
    return python, "-I", *command[1:]  # -I ignores a PYTHONPATH that points at the checkout
