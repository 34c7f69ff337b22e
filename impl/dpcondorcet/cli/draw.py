from typing import Any

import click

from ..ingest.files import read_files
from ..presentation.text import format_winners
from ..selection.elections import draw
from ..selection.parameters import DrawParameters, resolve_parameters
from ..support.escaping import escape_text
from ..support.progress import show_progress
from .common import json_option, print_json, print_notice, print_table
from .parameters import add_parameter_options, pop_parameter_flags, seed_option
from .reading import add_reading_options


@click.command("draw")
@add_parameter_options
@click.option("--draws", metavar="N", help="Draw N times and count. Each draw gets epsilon / N.")
@seed_option
@json_option
@add_reading_options
def command(
    files: tuple[str, ...], draws: Any, seed: str | None, as_json: bool, **flags: Any
) -> None:
    """Draw the winner or winners (safe to publish with --epsilon)."""
    arguments = pop_parameter_flags(flags)
    tally = read_files(files, **flags)
    with show_progress():
        result = draw(tally, **arguments, draws=draws, seed=seed)
    print_draw(result, resolve_parameters(tally.defaults, **arguments), seed, as_json)


def print_draw(result: Any, parameters: DrawParameters, seed: str | None, as_json: bool) -> None:
    """Print what `dpcondorcet.draw` returned. Nothing but `result` depends on the ballots."""
    is_private = parameters.is_private(seed)
    if as_json:
        print_json(
            {**_encode_result(result, parameters), **parameters.to_json(), "private": is_private}
        )
        return
    if not isinstance(result, dict):
        winners = [result] if parameters.seats is None else result
        click.echo("\n".join(map(escape_text, winners)))
    elif parameters.seats is None:
        print_table([("candidate", "wins"), *result.items()])
    else:
        rows = [(format_winners(names, parameters), count) for names, count in result.items()]
        print_table([("winners", "draws"), *rows])

    if is_private:
        status = "Private: safe to publish. Another draw spends epsilon again."
    else:
        cause = "--beta claims no privacy" if seed is None else "a seed makes it predictable"
        status = f"Not private: {cause}."
    print_notice(f"Drawn with {parameters}. {status}")


def _encode_result(result: Any, parameters: DrawParameters) -> dict[str, Any]:
    if not isinstance(result, dict):
        return {"winner" if parameters.seats is None else "winners": result}
    if parameters.seats is None:
        return {"counts": result}
    return {"counts": [{"winners": names, "count": count} for names, count in result.items()]}
