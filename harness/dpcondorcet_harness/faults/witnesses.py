"""For each fault, a stored case on which it breaks a guarantee. The gate never reads these."""

from importlib import resources

import msgspec

from ..gate.cases import Case, parse_case
from ..records.counterexamples import Counterexample


def load_witnesses() -> dict[str, Case]:
    content = (resources.files(__package__) / "witnesses.json").read_bytes()
    stored = msgspec.json.decode(content, type=dict[str, Counterexample])
    return {fault_id: parse_case(counterexample) for fault_id, counterexample in stored.items()}
