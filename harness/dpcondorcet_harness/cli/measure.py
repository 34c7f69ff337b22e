from typing import TYPE_CHECKING

import click
from msgspec import to_builtins

from dpcondorcet.cli_toolkit import json_option, print_json, print_notice
from dpcondorcet.toolkit import escape_text, format_rounded, parse_positive, show_progress

from ..records.documents import format_abridged_json
from ..records.outcomes import UndecidedError, Verdict, ViolationError
from ..records.problems import compute_log2, parse_number
from ..records.runs import SubjectRecord
from .options import resolve_subject_source, subject_option, target_option, timeout_option

if TYPE_CHECKING:
    from ..gate.measurement import Measurement, Witness


@click.command("measure")
@subject_option
@target_option
@click.option("--seed", type=int, default=0, show_default=True, help="Determines the cases.")
@click.option(
    "--max-epsilon",
    metavar="E",
    help="Test pairs with a larger ε only if no other pair violates δ = 0.  [default: 4]",
)
@timeout_option
@json_option
def command(
    subject: str | None,
    target: str | None,
    seed: int,
    max_epsilon: str | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Measure a sampler's precision and δ, without a verdict."""
    from ..gate.declarations import validate_hello
    from ..gate.measurement import DEFAULT_MAX_EPSILON, measure_subject
    from ..gate.outputs import format_stderr
    from ..gate.pool import interrupt_on_termination
    from ..gate.provenance import describe_environment, describe_subject
    from ..gate.reproduction import format_command, format_subject_flags
    from ..subjects import Subject

    epsilon_limit = parse_positive(max_epsilon or DEFAULT_MAX_EPSILON, "--max-epsilon")
    source = resolve_subject_source(subject, target)
    try:
        with interrupt_on_termination(), show_progress(), Subject(source, timeout) as client:
            validate_hello(client.start())
            record = describe_subject(client, source)
            measurement = measure_subject(client, seed, epsilon_limit)
    except (UndecidedError, ViolationError) as error:
        reason, _, stderr = str(error).partition("\n")
        for line in [f"Not measured: {reason}", *format_stderr(getattr(error, "stderr", stderr))]:
            print_notice(line)
        raise SystemExit(Verdict.NONE.exit_code) from None

    if as_json:
        flags = [*format_subject_flags(record, timeout), f"--seed={seed}", "--json"]
        flags += [f"--max-epsilon={max_epsilon}"] if max_epsilon else []
        provenance = {
            "subject": record,
            "environment": describe_environment(source),
            "command": format_command("measure", *flags),
        }
        print_json(to_builtins(measurement) | to_builtins(provenance))
    else:
        click.echo("\n".join(map(escape_text, _format_measurement(record, measurement))))


def _format_measurement(subject: SubjectRecord, measurement: "Measurement") -> list[str]:
    from ..gate.statements import describe_limits

    lines = [f"Subject: {subject.name}, version {subject.version or 'not declared'}"]
    if limits := describe_limits(subject):
        lines.append(f"Limits: {', '.join(limits)}")
    if subject.unknown_fields:
        lines.append(f"Unknown hello fields, ignored: {', '.join(subject.unknown_fields)}")
    if measurement.precision is None:
        return [*lines, "Not measured: that needs `law`, or a monotone `draw` with `bits`."]
    lines.append(
        f"Precision: r = {measurement.precision}; the worst TV on {measurement.problem_count:,} "
        f"problems was {measurement.worst_distance}, with r = {measurement.requested_precision} "
        "requested"
    )
    pairs = f"{measurement.pair_count:,} neighbouring pairs with ε up to {measurement.max_epsilon}"
    if measurement.delta is None:
        lines.append("Pure DP: not measured; that needs problems with `epsilon`")
    elif measurement.pure_dp:
        lines.append(f"Pure DP: yes, on {pairs}")
    else:
        lines.append(f"Pure DP: no; δ = {_format_probability(measurement.delta)} covers {pairs}")
        for epsilon, delta in measurement.delta_by_epsilon.items():
            lines.append(f"    ε up to {epsilon}: δ = {_format_probability(delta)}")
    lines += _format_witness("The pair that needs the largest δ", measurement.witness)
    if measurement.support_witness != measurement.witness:
        lines += _format_witness("A pair with a probability of 0", measurement.support_witness)
    return lines + [f"Assumes: {assumption}" for assumption in measurement.assumptions]


def _format_witness(heading: str, witness: "Witness | None") -> list[str]:
    if witness is None:
        return []
    return [
        f"{heading}: at ε = {witness.problem['epsilon']}, outcome {witness.outcome} has "
        f"probability {_format_probability(witness.probability)} on the problem and "
        f"{_format_probability(witness.neighbour_probability)} on its neighbour",
        f"    problem: {format_abridged_json(witness.problem)}",
        f"    neighbour: {format_abridged_json(witness.neighbour)}",
    ]


def _format_probability(text: str) -> str:
    value = parse_number(text)
    return f"{format_rounded(value, 6)} (2^{compute_log2(value):.1f})" if value else "0"
