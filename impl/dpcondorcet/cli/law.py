from pathlib import Path
from typing import Any

import click

from ..election.tally import Tally
from ..ingest.files import read_files
from ..presentation.text import format_cell, format_winners, rank_candidates
from ..selection.elections import law as compute_law
from ..selection.laws import CommitteeLaw, Law
from ..support.escaping import escape_text
from ..support.progress import show_progress
from ..support.rationals import format_brief
from .common import check_plot_path, json_option, plot_option, print_json, print_notice, print_table
from .parameters import add_parameter_options, pop_parameter_flags
from .reading import add_reading_options

_CONFIDENTIALITY_NOTICE = (
    "Confidential: these probabilities reveal the margins. Publish only what `draw` prints."
)


@click.command("law")
@add_parameter_options
@plot_option
@json_option
@add_reading_options
def command(files: tuple[str, ...], plot: Path | None, as_json: bool, **flags: Any) -> None:
    """Print each candidate's probability of winning (confidential)."""
    if plot:
        check_plot_path(plot, files)
    arguments = pop_parameter_flags(flags)
    tally = read_files(files, **flags)
    with show_progress():
        law = compute_law(tally, **arguments)
        law.table.cells  # noqa: B018  (computed on first use, which can take seconds)
        if plot:
            from ..presentation import plots

            plots.save_figure(plots.plot_law(tally, law), plot, confidential=True)

    print_notice(_CONFIDENTIALITY_NOTICE)
    if as_json:
        print_json(law.to_json())
    else:
        _print_law(tally, law)


def _print_law(tally: Tally, law: Law) -> None:
    click.echo(f"{law.parameters}; a draw takes {law.bits} fair bits\n")
    heading = "probability"
    if isinstance(law, CommitteeLaw):
        _print_likeliest_outcomes(law)
        if law.parameters.seats == len(law.candidates):
            return  # in a full ranking, every candidate has a seat
        click.echo()
        heading = "probability of a seat"
    names = law.candidates
    rows = [(names[index], text) for index, _, text in rank_candidates(tally, law)]
    print_table([("candidate", heading), *rows])


def _print_likeliest_outcomes(law: CommitteeLaw) -> None:
    kind = "lists" if law.parameters.ordered else "committees"
    rows = [("probability", f"likeliest of {format_brief(law.outcome_count)} {kind}")]
    for winners, cell in law.get_likeliest():
        rows.append((format_cell(law, cell), format_winners(winners, law.parameters)))
    # The names come last and unpadded, since one list can be longer than a line.
    width = max(len(probability) for probability, _ in rows)
    for probability, names in rows:
        click.echo(f"{probability:>{width}}  {escape_text(names)}")
