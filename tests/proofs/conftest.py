import os

import pytest

from support import ROOT


@pytest.fixture(scope="session")
def checker():
    """CI sets DPCONDORCET_CHECKER, so that a missing checker fails there and is not skipped."""
    if path := os.environ.get("DPCONDORCET_CHECKER"):
        return path
    path = ROOT / "proofs" / "build" / "dpcondorcet-checker"
    if not path.exists():
        pytest.skip("the proved checker is not built; `make proofs` builds it and needs Coq")
    return str(path)
