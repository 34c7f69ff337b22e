"""Certificates, recounts, committed draws and their pages, as whole processes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .peers import AUDIT, RELEASED_COMMIT, get_released_command
from .tables import write_problem
from .timing import Row, time_process

# The released commit supports this mechanism, and its cost grows with every margin.
_EXP = ("--epsilon=1", "--mechanism=exp")
_ENTROPY = "40719883520617492530"


def measure_ratios() -> Iterator[Row]:
    released = get_released_command(AUDIT)
    peer = f"commit {RELEASED_COMMIT}"
    with tempfile.TemporaryDirectory() as directory:
        ours, theirs = Path(directory, "ours.json"), Path(directory, "theirs.json")
        for label, m, precision in (("m = 9, r = 10^5", 9, 10**5), ("m = 2,000", 2000, 128)):
            arguments = ("certify", write_problem(directory, m), *_EXP, "-r", precision, "-o")
            for name, our_arguments, their_arguments in (
                ("certify", (*arguments, ours), (*arguments, theirs)),
                ("verify", ("verify", ours), ("verify", theirs)),
            ):
                our_seconds = time_process([*AUDIT, *our_arguments])
                peer_seconds = time_process([*released, *their_arguments])
                yield Row(f"`{name}`, {label}", peer, our_seconds, peer_seconds, 4)

        for label, shape in (
            ("10^4 top-3 ballots, m = 200", (10**4, 200, 3)),
            ("200 full rankings, m = 2,000", (200, 2000, 2000)),
        ):
            ballots = write_ballots(directory, *shape)
            certify_seconds = time_process([*AUDIT, "certify", ballots, *_EXP, "-o", ours])
            our_seconds = time_process([*AUDIT, "verify", ours, "--ballots", ballots])
            work = f"`verify --ballots`, {label}"
            yield Row(work, "four times `certify`", our_seconds, 4 * certify_seconds, 1)

        ballots, seconds = write_ballots(directory, 10**6, 10, 10), []
        for command, path in ((AUDIT, ours), (released, theirs)):
            time_process([*command, "certify", ballots, *_EXP, "-o", path])
            seconds.append(time_process([*command, "verify", path, "--ballots", ballots]))
        yield Row("`verify --ballots`, 10^6 × 10", peer, *seconds, 4)


def measure_growth() -> Iterator[tuple[str, float, float]]:
    """Each step of a committed draw, at ten times the ballots or ten times the margins."""
    for label, shapes, flags in (
        ("10^4 → 10^5 ballots, m = 10", [(10**4, 10, 10), (10**5, 10, 10)], ()),
        ("10 seats, m = 95 → 300", [(1000, 95, 20), (1000, 300, 20)], ("--seats=10",)),
    ):
        small, large = (dict(time_ceremony(shape, flags)) for shape in shapes)
        for step in small:
            yield f"`{step}`, {label}", small[step], large[step]


def time_ceremony(
    shape: tuple[int, int, int], flags: tuple[str, ...]
) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as directory:
        ballots = write_ballots(directory, *shape)
        certificate, record, page = (Path(directory, name) for name in ("cert", "record", "page"))
        parameters = ("--epsilon=1", "--entropy-source=dice", *flags)
        steps = {
            "commit": ("commit", ballots, *parameters, "-o", certificate, "--public", record),
            "reveal": ("reveal", certificate, "--entropy", _ENTROPY, "--public", record),
            "verify --ballots": ("verify", certificate, "--public", record, "--ballots", ballots),
            "report RECORD": ("report", record, "-o", page),
            "report CERT": ("report", certificate, "-o", page),
        }
        for name, arguments in steps.items():
            # One run each, because `commit` and `reveal` cannot repeat their work.
            yield name, time_process([*AUDIT, *arguments], budget_seconds=0)


def write_ballots(directory: str, ballot_count: int, m: int, length: int) -> Path:
    """A PrefLib file of uniformly random rankings, each cut to `length` candidates."""
    candidates = np.arange(1, m + 1, dtype=np.int16)
    rankings = np.random.default_rng(m).permuted(np.tile(candidates, (ballot_count, 1)), axis=1)
    path = Path(directory, f"{ballot_count}x{m}.soi")
    with path.open("w") as file:
        file.writelines(f"# ALTERNATIVE NAME {index}: c{index}\n" for index in candidates)
        file.writelines(f"1: {','.join(map(str, row))}\n" for row in rankings[:, :length].tolist())
    return path
