"""The output options and printing functions that commands share."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..support.errors import InputError
from ..support.escaping import escape_text
from ..support.files import check_writable

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")

OUTPUT_PATH = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
plot_option = click.option(
    "--plot", metavar="OUT", type=OUTPUT_PATH, help="Also write a .png, .svg or .pdf plot."
)


def check_output_path(output: Path, inputs: Sequence[str] = ()) -> None:
    """Raise unless `output` can be written without replacing an input. Call it before the work."""
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise InputError(f"{output} is also an input and would be lost; name another file to write")
    check_writable(output)


def check_plot_path(output: Path, inputs: Sequence[str] = ()) -> None:
    if output.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot must end in .png, .svg or .pdf; got {output}")
    check_output_path(output, inputs)


def print_notice(message: str) -> None:
    """Print one line on standard error."""
    click.echo(escape_text(message), err=True)


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document), flush=True)


def print_table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    """Print aligned columns. The first `left` columns are aligned left, and the others right."""
    cells = [[escape_text(cell) for cell in row] for row in rows]
    widths = [max(map(_measure_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - _measure_width(cell))
            padded.append(cell + padding if index < left else padding + cell)
        lines.append("  ".join(padded).rstrip())
    click.echo("\n".join(lines))


def _measure_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
