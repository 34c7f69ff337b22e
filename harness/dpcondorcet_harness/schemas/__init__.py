"""Generate the JSON schemas of the harness's files from their record types.

`python -m dpcondorcet_harness.schemas` rewrites the copies in this directory.
"""

from pathlib import Path
from typing import Any

import msgspec

from ..certificates.records import Certificate, PublicRecord
from ..checks import CHECKS
from ..faults.measure import FaultReport
from ..faults.vectors import VectorFile
from ..records.counterexamples import Counterexample
from ..records.problems import CondorcetProblem, SelectionProblem
from ..records.runs import REQUIRED_FINDINGS, Run
from ..targets import TARGETS

RECORD_TYPES: dict[str, Any] = {
    "certificate": Certificate,
    "counterexample": Counterexample,
    "faults": FaultReport,
    "record": PublicRecord,
    "run": Run,
    "vectors": VectorFile,
}

# Fields that a stored file must have, although its record type gives them a default.
_REQUIRED_IN_FILE = {"counterexample": ("problem",), "run": REQUIRED_FINDINGS}


def get_schema_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.schema.json")


def generate_schema(name: str) -> dict[str, Any]:
    (root, *problem_schemas), definitions = msgspec.json.schema_components(
        [RECORD_TYPES[name], CondorcetProblem, SelectionProblem]
    )
    mechanisms = {name for target in TARGETS.values() for name in target.mechanisms}
    # Records mark these types with a title, because the registries are in higher layers.
    registry_schemas: dict[str, dict[str, Any]] = {
        "check id": {"enum": list(CHECKS)},
        "mechanism name": {"enum": sorted(mechanisms)},
        "problem": {"anyOf": problem_schemas},
    }

    def expand_titles(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(expand_titles, node))
        if not isinstance(node, dict):
            return node
        expanded = {key: expand_titles(value) for key, value in node.items()}
        return expanded | registry_schemas.get(str(node.get("title")), {})

    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **root}
    if "$ref" in root:
        schema |= definitions.pop(schema.pop("$ref").rpartition("/")[2])
        schema["required"] = [*schema["required"], *_REQUIRED_IN_FILE.get(name, ())]
    result: dict[str, Any] = expand_titles({**schema, "$defs": definitions})
    return result
