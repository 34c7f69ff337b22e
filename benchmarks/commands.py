"""`draw` and `plan` as whole processes."""

import sys
import tempfile
from collections.abc import Iterator

from .peers import DPCONDORCET, RELEASED_COMMIT, ROOT, get_released_command
from .timing import Row, time_process

_DRAW = (*DPCONDORCET, "draw", ROOT / "examples" / "library.soi", "--epsilon", 1)


def measure_ratios() -> Iterator[Row]:
    import_seconds = time_process([sys.executable, "-c", "import numpy, flint"], 1.5)
    work, peer = "`draw` on a small file, whole process", "twice `import numpy, flint`"
    yield Row(work, peer, time_process(_DRAW, 1.5), 2 * import_seconds, 1)

    with tempfile.TemporaryDirectory() as directory:
        for label, flags in (("", ()), (" --plot", ("--plot", f"{directory}/plan.png"))):
            times = (
                time_process([*command, "plan", "--candidates", 2000, *flags], 2)
                for command in (DPCONDORCET, get_released_command())
            )
            yield Row(f"`plan --candidates 2000{label}`", RELEASED_COMMIT, *times, 10)


def measure_growth() -> Iterator[tuple[str, float, float]]:
    for flags in ((), ("--seats", 2)):
        times = (time_process([*_DRAW, *flags, "--draws", count]) for count in (10**7, 10**8))
        yield f"`{' '.join(map(str, ['draw', *flags]))} --draws` 10^7 → 10^8", *times
    times = (time_process([*DPCONDORCET, "plan", "--candidates", m]) for m in (200, 2000))
    yield "`plan`, m = 200 → 2,000", *times
