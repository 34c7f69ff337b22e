from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from dpcondorcet import InputError
from dpcondorcet.cli_toolkit import (
    OUTPUT_PATH,
    add_parameter_options,
    add_reading_options,
    check_output_path,
    json_option,
    pop_parameter_flags,
    print_json,
    print_notice,
)
from dpcondorcet.toolkit import show_progress
from dpcondorcet_reference import parse_entropy_format

from ..certificates.building import build_certificate
from ..certificates.ceremony import check_commit_outputs, commit_to_certificate
from ..certificates.sources import list_input_paths, read_with_source
from .certificate_errors import translate_errors

_REFUSED_FLAGS = {
    "beta": "it claims no privacy; give --epsilon",
    "seed": "a seed would make the secret word predictable",
    "draws": "a commitment fixes exactly one draw",
}


@click.command("commit")
@add_parameter_options
@click.option(
    "--entropy-source",
    metavar="TEXT",
    required=True,
    help="The future source of public entropy, such as dice at a named meeting.",
)
@click.option(
    "--entropy-format",
    metavar="F",
    default="digits:20",
    show_default=True,
    help="digits:N or hex:N, of at least 64 bits.",
)
@click.option(
    "-o",
    "--output",
    metavar="CERT",
    type=OUTPUT_PATH,
    required=True,
    help="The confidential certificate, which holds the secret word.",
)
@click.option(
    "--public",
    metavar="RECORD",
    type=OUTPUT_PATH,
    required=True,
    help="The public record. Publish it before the entropy is known.",
)
@click.option("--seed")
@click.option("--draws")
@json_option
@add_reading_options
def command(
    files: tuple[str, ...],
    entropy_source: str,
    entropy_format: str,
    output: Path,
    public: Path,
    as_json: bool,
    **flags: Any,
) -> None:
    """Commit to a draw that public entropy will decide, and print the commitment."""
    for name, reason in _REFUSED_FLAGS.items():
        if flags[name] is not None:
            raise InputError(f"commit does not accept --{name}: {reason}")
    del flags["seed"], flags["draws"]
    if not any(map(str.isalnum, entropy_source)):
        raise InputError("--entropy-source is blank; name the future source of public entropy")
    for path in (output, public):
        check_output_path(path, list_input_paths(files, flags))
    check_commit_outputs(output, public)
    parameter_flags = pop_parameter_flags(flags)

    with translate_errors(), show_progress():
        parse_entropy_format(entropy_format)
        tally, source = read_with_source(files, flags)
        if parameter_flags["epsilon"] is None and tally.defaults.epsilon is None:
            raise InputError("commit requires --epsilon, a privacy budget such as 1")
        certificate, _ = build_certificate(tally, source, parameter_flags)
        certificate = replace(
            certificate, entropy_source=entropy_source, entropy_format=entropy_format
        )
        record = commit_to_certificate(certificate, output, public)
    if as_json:
        print_json(record)
    else:
        click.echo(record["commitment"])
    print_notice(
        f"Committed. Publish {public} before the entropy is known, then run `reveal`. "
        f"{output} is confidential, and holds the only copy of the secret word."
    )


# These options are declared only so that their errors can give a reason.
for parameter in command.params:
    if isinstance(parameter, click.Option) and parameter.name in _REFUSED_FLAGS:
        parameter.hidden = True
