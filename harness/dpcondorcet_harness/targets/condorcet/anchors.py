"""Problems that every seed and every release share, so that two runs compare exactly."""

from functools import cache
from importlib import resources

import msgspec

from ...records.problems import CondorcetProblem

ANCHOR_COUNT = 40


@cache
def _load_anchors() -> list[CondorcetProblem]:
    content = (resources.files(__package__) / "anchors.json").read_bytes()
    return msgspec.json.decode(content, type=list[CondorcetProblem])


def list_anchors(mechanism: str) -> list[CondorcetProblem]:
    """A mechanism without stored anchors takes the last stored ones."""
    anchors = _load_anchors()
    return [anchor for anchor in anchors if anchor.mechanism == mechanism] or [
        msgspec.structs.replace(anchor, mechanism=mechanism) for anchor in anchors[-ANCHOR_COUNT:]
    ]
