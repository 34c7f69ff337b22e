"""A file, a pipe or bytes in memory, as a stream of decompressed chunks."""

import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any, NamedTuple

from ...support.progress import report_progress
from .context import ReadContext

# The first chunk must contain a table's header.
CHUNK_BYTES = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"


class InputFile(NamedTuple):
    name: str
    """Shown in messages. Its extension can determine the format."""
    content: bytes | Path | None
    """The file's bytes or its path; None for standard input."""

    @classmethod
    def from_path(cls, path: "str | os.PathLike[str] | InputFile") -> "InputFile":
        if isinstance(path, InputFile):
            return path
        name = os.fsdecode(path)
        return cls("standard input", None) if name == "-" else cls(name, Path(name))

    def get_regular_path(self) -> Path | None:
        """Return the path, if the file can be read more than once."""
        return self.content if isinstance(self.content, Path) and self.content.is_file() else None


class BinarySource(NamedTuple):
    chunks: Iterator[bytes]
    path: Path | None

    def open_seekable(self, max_bytes: int) -> IO[bytes] | None:
        """Return a seekable file, or None if the content must be buffered and is too large."""
        first_chunk = next(self.chunks)
        if self.path is not None:
            with ExitStack() as stack:
                file = stack.enter_context(open(self.path, "rb"))
                if file.read(len(_GZIP_MAGIC)) != _GZIP_MAGIC:
                    stack.pop_all()
                    file.seek(0)
                    return file
        buffer = io.BytesIO()
        for chunk in chain([first_chunk], self.chunks):
            if buffer.write(chunk) and buffer.tell() > max_bytes:
                return None
        buffer.seek(0)
        return buffer


def iter_chunks(file: InputFile, context: ReadContext) -> Iterator[bytes]:
    """Yield the content in chunks, followed by an empty chunk."""
    with ExitStack() as stack:
        try:
            if isinstance(file.content, bytes):
                stream: Any = _ProgressReader(io.BytesIO(file.content), len(file.content))
            elif file.content is None:
                stream = _ProgressReader(sys.stdin.buffer, None)
            else:
                opened = stack.enter_context(open(file.content, "rb"))
                stream = _ProgressReader(opened, os.fstat(opened.fileno()).st_size or None)
        except (OSError, ValueError, AttributeError) as error:
            reason = getattr(error, "strerror", None) or "the file cannot be opened"
            raise context.make_error(None, f"{reason}; check the path") from None
        if stream.magic == _GZIP_MAGIC:
            import gzip

            stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
        # Later chunks are larger, which amortises the fixed cost of a batch.
        sizes = chain([CHUNK_BYTES], repeat(3 * CHUNK_BYTES))
        try:
            while chunk := stream.read(next(sizes)):
                # A truncated character could make UTF-8 look like another encoding.
                yield chunk + stream.read(4) if chunk[-1] >= 0x80 else chunk
        except (EOFError, OSError, zlib.error):
            raise context.make_error(None, "the file is corrupt or truncated") from None
        yield b""


class _ProgressReader:
    """A file or pipe that reports progress, and whose first two bytes are known in advance."""

    def __init__(self, file: IO[bytes], size: int | None) -> None:
        self._file, self._size, self._position = file, size, 0
        self.magic = self._buffer = file.read(len(_GZIP_MAGIC))

    def read(self, size: int) -> bytes:
        data, self._buffer = self._buffer[:size], self._buffer[size:]
        data += self._file.read(size - len(data))
        self._position += len(data)
        report_progress("Reading ballots", self._position, self._size)
        return data
