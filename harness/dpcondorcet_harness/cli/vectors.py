from pathlib import Path

import click
from msgspec import to_builtins

from dpcondorcet.cli_toolkit import OUTPUT_PATH, print_notice
from dpcondorcet.toolkit import show_progress

from ..records.documents import encode_json
from ..records.saving import check_output, write_output


@click.command("vectors")
@click.option("-o", "--output", metavar="FILE", type=OUTPUT_PATH, required=True)
def command(output: Path) -> None:
    """Write test vectors, and their JSON schema beside them."""
    from ..faults.vectors import build_vectors
    from ..schemas import generate_schema

    schema_path = output.with_name(f"{output.stem}.schema.json")
    for path in (output, schema_path):
        check_output(path)
    with show_progress():
        document = build_vectors()
    write_output(output, encode_json({"$schema": schema_path.name, **to_builtins(document)}))
    write_output(schema_path, encode_json(generate_schema("vectors")))
    print_notice(
        f"Wrote {len(document.vectors)} vectors to {output}, and the schema to {schema_path}."
    )
