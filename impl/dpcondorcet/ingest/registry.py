"""The file formats. A new reader is one module in `readers` and one entry in FORMATS."""

import importlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .core.batch import BallotBatch
from .core.context import ReadContext


class Format(NamedTuple):
    """The signatures are regular expressions, so that detection imports no reader."""

    module: str
    names: tuple[str, ...] = ()
    """The values of --format. The first is the canonical one."""
    extensions: tuple[str, ...] = ()
    magic: tuple[bytes, ...] = ()
    """The first bytes of a binary format, whose reader takes chunks of bytes instead of text."""
    comment_signature: str | None = None
    """Matches one of the comment lines at the top of the file."""
    header_signature: str | None = None
    """Matches the start of the file, without its comments and blank lines."""
    is_table: bool = False

    def import_reader(self) -> Callable[[Any, ReadContext], Iterator[BallotBatch]]:
        module = importlib.import_module(f"{__package__}.readers.{self.module}")
        reader: Callable[[Any, ReadContext], Iterator[BallotBatch]] = module.read_ballots
        return reader


TYPED = Format("typed", ("typed", "cvotes"), (".cvotes",), comment_signature=r"#/[^:]*+:")
ABIF = Format(
    "abif",
    ("abif",),
    (".abif",),
    # Metadata is one object per line, followed by other lines.
    header_signature=r'\{(?=.*+\n)(?!.*"ballots"\s*+:\s*+\[).*\}[ \t]*+(?:#.*)?\n'
    r'|\w++: ?\[[^\]\n]*+\]\n|=[^:"\n]*+:|\[[^\]\n]*+\][ \t]*+:',
)
DEBIAN = Format(
    "debian",
    ("debian",),
    header_signature=r"(?i:tally sheet for the votes cast|[|/ \t]*+option\s++1\s*+-++>)",
)
TABLE = Format(
    "delimited",
    (
        *("table", "csv", "rank-columns", "candidate-columns", "indicator-columns"),
        *("ranking-column", "long"),
    ),
    is_table=True,
)
# In the order in which their signatures are tried.
FORMATS = (
    Format("workbook", magic=(b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), is_table=True),
    Format("parquet", magic=(b"PAR1\x15",), is_table=True),
    Format(
        "preflib",
        ("preflib",),
        (".soc", ".soi", ".toc", ".toi"),
        comment_signature=r"(?i:#\s*+(?:ALTERNATIVE NAME\s++\d++|NUMBER ALTERNATIVES)\s*+:)",
        header_signature=r"\d++[, \t]*+\n[01][ \t]*+,",
    ),
    TYPED,
    ABIF,
    Format("problem", ("problem", "json"), (".json",), header_signature=r'\{|\[\s*+(?:\Z|[\[{"])'),
    Format(
        "scottish",
        ("scottish-csv",),
        header_signature=r'"?(?!1\b)\d++"? *+[,;|] *+"?\d++"?[,;|" \t]*+(?:\n|\Z)'
        r"|(?!1\b)\d++\t\d++\t*+\n(?:\d++\t++)++.*[^0\n](?:\n|\Z)",
    ),
    Format(
        "blt",
        ("blt",),
        (".blt", ".hil"),
        header_signature=r"(?:/\*(?s:.*?)\*/\s*+)*+"
        r"(?!1\t)\d++[ \t]++\d++[,; \t]*+(?:(?:#|/\*).*)?(?:\n|\Z)",
    ),
    DEBIAN,
    TABLE,
)
FORMAT_BY_NAME = {name: entry for entry in FORMATS for name in entry.names}
