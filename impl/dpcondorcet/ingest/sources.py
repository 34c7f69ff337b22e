"""The choice of a reader for a file or a Python object."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from ..election.names import normalize_name
from ..support.errors import InputError
from ..support.limits import MAX_CANDIDATES
from .core.batch import BallotBatch
from .core.context import ReadContext
from .core.lines import LineReader
from .core.options import TABLE_OPTIONS, ReadOptions
from .core.streams import BinarySource, InputFile, iter_chunks
from .core.text import open_text
from .detection import detect_format
from .readers import sequences
from .registry import FORMAT_BY_NAME, FORMATS

_FRAME_LIBRARIES = {"pandas", "polars", "pyarrow"}
_VOTING_LIBRARIES = {"pref_voting", "votekit", "preflibtools"}
_FILE_OPTIONS = ("sheet", "encoding")


def open_source(source: Any, options: ReadOptions) -> tuple[ReadContext, Iterator[BallotBatch]]:
    """Return the source's ballots, and a context that is complete once they are consumed."""
    if isinstance(source, str | os.PathLike | InputFile):
        options.reject_options(("counts", "weights"), "a file (see count_column=, weight_column=)")
        file = InputFile.from_path(source)
        context = ReadContext(file.name, options)
        return context, _read_file(file, context)
    context = ReadContext("", options)
    options.reject_options(_FILE_OPTIONS, "a Python object")
    if isinstance(source, dict):
        from .readers import problem

        options.reject_options(("counts", "weights", *TABLE_OPTIONS), "a problem")
        return context, problem.read_document(source, context)
    libraries = {base.__module__.partition(".")[0] for base in type(source).__mro__}
    if libraries & _FRAME_LIBRARIES and hasattr(type(source), "columns"):
        from .readers import frames

        return context, frames.read_frame(source, context)
    options.reject_options(("format", *TABLE_OPTIONS), "rankings")
    for library in libraries & _VOTING_LIBRARIES:
        from .readers import profiles

        return context, profiles.read_profile(source, library, context)
    if isinstance(source, np.ndarray):
        # A subclass may mask entries, which its `tolist` converts to None.
        is_plain = type(source) in (np.ndarray, np.memmap) and source.dtype.kind in "iu"
        if is_plain and source.ndim == 2 and source.size:
            return context, sequences.read_array(source, context)
        source = source.tolist()
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
        raise InputError(
            f"a {type(source).__name__} holds no ballots; give a path, a list of rankings, an "
            "integer array, a data frame or a profile"
        )
    return context, sequences.read_rankings(source, context)


def _read_file(file: InputFile, context: ReadContext) -> Iterator[BallotBatch]:
    options, chunks = context.options, iter_chunks(file, context)
    first_chunk = next(chunks)
    chunks = chain([first_chunk], chunks)
    given = None if options.format is None else FORMAT_BY_NAME[options.format]
    binary = next((entry for entry in FORMATS if first_chunk.startswith(entry.magic)), None)
    with context.locate_errors(None):
        if binary is None or binary.module != "workbook":
            options.reject_options(["sheet"], "a file that is not a workbook")
        if binary is not None and given is not None and not given.is_table:
            raise InputError(f"a {binary.module} file is read as a table; remove --format")
    if binary is not None:
        path = file.get_regular_path()
        return binary.import_reader()(BinarySource(chunks, path), context)
    text = open_text(chunks, context)
    entry = given or detect_format(text.opening, context)
    if not entry.is_table:
        with context.locate_errors(None):
            options.reject_options(TABLE_OPTIONS, f"a {entry.names[0]} file, which is not a table")
    return entry.import_reader()(text, context)


def read_name_list(path: str) -> list[str]:
    """Return the lines of a file of candidates, up to one more than the limit."""
    file = InputFile.from_path(path)
    context = ReadContext(file.name, ReadOptions())
    lines = LineReader(open_text(iter_chunks(file, context), context).blocks, context)
    return list(map(normalize_name, islice(iter(lines.read_line, None), MAX_CANDIDATES + 1)))
