"""Ballot files read with command-line flags, as the commands and a recount read them."""

import gc
from collections.abc import Iterator, Sequence
from typing import Any

from ..election.tally import Tally
from ..support.progress import show_progress
from .arguments import validate_options
from .core.options import ReadOptions, split_list
from .core.streams import InputFile
from .counting import count_sources
from .recount import Ballot, list_ballots
from .sources import read_name_list


def read_files(files: Sequence[str | InputFile], **flags: Any) -> Tally:
    """Return the sum of the files' tallies."""
    # Rows are short-lived and form no cycles, so the collector's passes over them are wasted.
    gc.disable()
    try:
        with show_progress():
            return count_sources(files, _parse_flags(flags)).tally
    finally:
        gc.enable()


def read_ballots(files: Sequence[str | InputFile], **flags: Any) -> tuple[Tally, Iterator[Ballot]]:
    """Return the tally, and each ballot's ranks and weight for an independent recount."""
    return list_ballots(files, _parse_flags(flags))


def _parse_flags(flags: dict[str, Any]) -> ReadOptions:
    candidates = flags.get("candidates")
    if isinstance(candidates, str) and candidates.startswith("@"):
        names = read_name_list(candidates[1:])
        candidates = split_list(names[0], candidates[1:]) if len(names) == 1 else names
    elif isinstance(candidates, str):
        candidates = split_list(candidates, "--candidates")
    return validate_options(**{**flags, "candidates": candidates})
