"""Decoding of a byte stream into blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ...support.errors import InputError
from ...support.escaping import quote_text
from ...support.limits import MAX_LINE_CHARACTERS
from .context import ReadContext

_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
)
_MARKDOWN_FENCE = re.compile(r"(?m)^```\w*+$")
_MARKDOWN_RULE = re.compile(r"(?m)^[ |]*+[-:]{3,}+(?: *+\| *+[-:]{3,}+)++[ |]*+$")
_EXCEL_SEPARATOR_LINE = re.compile(r'\A"?sep=."?(?=\n)')


class TextBlock(NamedTuple):
    first_line: int
    text: str
    """Every line ends in \\n, except possibly the last line of the file."""


def count_lines(text: str) -> int:
    if len(text) < 4096 or not text.isascii():
        return text.count("\n")
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))


def decode_chunks(chunks: Iterable[bytes], context: ReadContext) -> Iterator[TextBlock]:
    """Yield the text with every line ending as \\n. Blocks may end inside a line."""
    encoding, decoder, line = context.options.encoding, None, 1
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=True)
    for index, chunk in enumerate(chunks):
        if encoding is None:
            encoding = _detect_encoding(chunk, index == 0, context)
        if decoder is None and encoding is not None:
            decoder, context.summary.encoding = _create_decoder(encoding), encoding
        try:
            text = decoder.decode(chunk, not chunk) if decoder else chunk.decode("ascii")
        except UnicodeError as error:
            line += chunk.count(b"\n", 0, getattr(error, "start", 0))
            message = f"this is not {encoding} text; give the file's encoding with --encoding"
            raise context.make_error(line, message) from None
        # Concatenated files contain several byte-order marks.
        text = newline_decoder.decode(text.replace("\ufeff", ""), not chunk)
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            message = "this is not text; give a ballot file, or its encoding with --encoding"
            raise context.make_error(line, message)
        yield TextBlock(line, text)
        line += count_lines(text)


def _detect_encoding(chunk: bytes, is_first: bool, context: ReadContext) -> str | None:
    """Return None for ASCII, which leaves the encoding open."""
    for marks, encoding in _BYTE_ORDER_MARKS:
        if is_first and chunk.startswith(marks):
            return encoding
    # UTF-16 has a zero byte in every digit, separator and line ending.
    is_utf16 = is_first and chunk.count(0) * 20 > len(chunk)
    if not is_utf16:
        if chunk.isascii():
            return None
        if not chunk.decode("utf-8", "ignore").isascii():
            return "utf-8"
    from charset_normalizer import from_bytes

    encodings = ["utf_16_le", "utf_16_be"] if is_utf16 else ["cp1252"]
    match = from_bytes(chunk, cp_isolation=encodings, threshold=1.0).best()
    if match is None:
        return "utf-8"
    encoding = match.encoding.replace("_", "-")
    context.record_inference(
        "the file is not UTF-8, so its encoding was inferred from its content",
        f"give it, as in --encoding {encoding}",
    )
    return encoding


def _create_decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError, TypeError):
        raise InputError(
            f"--encoding must name a text encoding such as utf-8; got {quote_text(encoding)}"
        ) from None


def align_to_lines(blocks: Iterable[TextBlock], context: ReadContext) -> Iterator[TextBlock]:
    """Yield blocks of whole lines, in which Markdown's and Excel's markup lines are blank."""
    # Each block is held until the next, so that an unterminated last line can join it.
    held, remainder = TextBlock(1, ""), ""
    for line, text in blocks:
        end = text.rfind("\n") + 1
        if len(remainder) + (text.find("\n") if end else len(text)) > MAX_LINE_CHARACTERS:
            message = f"the line exceeds the limit of 10 MB ({MAX_LINE_CHARACTERS:,} characters)"
            raise context.make_error(line, f"{message}; put each ballot on its own line")
        if end:
            if held.text:
                yield _remove_markup(held)
            held, remainder = TextBlock(line, remainder + text[:end]), ""
        remainder += text[end:]
    yield _remove_markup(held._replace(text=held.text + remainder))


def _remove_markup(block: TextBlock) -> TextBlock:
    text = _MARKDOWN_FENCE.sub("", block.text) if "`" in block.text else block.text
    if block.first_line == 1:
        text = _EXCEL_SEPARATOR_LINE.sub("", _MARKDOWN_RULE.sub("", text) if "|" in text else text)
    return TextBlock(block.first_line, text)


class TextSource(NamedTuple):
    opening: str
    """The start of the text, from which the format and the header are determined."""
    blocks: Iterator[TextBlock]
    """All of the text, from its start."""


def open_text(chunks: Iterable[bytes], context: ReadContext) -> TextSource:
    blocks = decode_chunks(chunks, context)
    first_blocks = list(islice(blocks, 2))
    opening = _remove_markup(first_blocks[0]).text
    if len(first_blocks) > 1 and first_blocks[1].text and "\n" in opening:
        opening = opening[: opening.rindex("\n") + 1]  # The last line is incomplete.
    return TextSource(opening, chain(first_blocks, blocks))
