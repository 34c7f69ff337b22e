from pathlib import Path
from typing import Any

import click

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import (
    OUTPUT_PATH,
    add_parameter_options,
    add_reading_options,
    check_output_path,
    json_option,
    pop_parameter_flags,
    print_draw,
    print_json,
    print_notice,
    seed_option,
)
from dpcondorcet.toolkit import show_progress

from ..certificates.building import add_draw, build_certificate, encode_certificate
from ..certificates.sources import list_input_paths, read_with_source
from ..records.saving import check_output, write_output
from .certificate_errors import translate_errors


@click.command("certify")
@add_parameter_options
@click.option(
    "--draw", is_flag=True, help="Also draw, and record the word. For a real vote, use commit."
)
@seed_option
@click.option(
    "-o",
    "--output",
    metavar="CERT",
    type=OUTPUT_PATH,
    required=True,
    help="The confidential certificate.",
)
@json_option
@add_reading_options
def command(
    files: tuple[str, ...], draw: bool, seed: str | None, output: Path, as_json: bool, **flags: Any
) -> None:
    """Certify one election's table, in a confidential file."""
    if seed is not None and not draw:
        raise InputError("--seed requires --draw; add --draw or remove --seed")
    check_output_path(output, list_input_paths(files, flags))
    check_output(output)
    parameter_flags = pop_parameter_flags(flags)
    with translate_errors(), show_progress():
        tally, source = read_with_source(files, flags)
        certificate, distribution = build_certificate(tally, source, parameter_flags)
    if draw:
        certificate = add_draw(certificate, distribution, seed)
    # The outcome is printed only once it is on disk. No other output depends on the ballots.
    write_output(output, encode_certificate(certificate), confidential=True)
    if draw:
        outcome = certificate.winners or certificate.winner
        print_draw(outcome, distribution.parameters, seed, as_json)
    elif as_json:
        print_json({"certificate": str(output), **distribution.parameters.to_json()})
    print_notice(f"Certified within 2^-{certificate.precision}. {output} is confidential.")
