import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import LIBRARY, invoke_audit


@dataclass
class Operator:
    """Runs the certificate commands on one pair of output files."""

    certificate_path: Path
    record_path: Path
    entropy = "40719883520617492530"

    def read_certificate(self):
        return json.loads(self.certificate_path.read_text())

    def read_record(self):
        return json.loads(self.record_path.read_text())

    def read_both_files(self):
        paths = (self.certificate_path, self.record_path)
        return [path.read_bytes() if path.exists() else None for path in paths]

    def run_certify(self, *flags, ballots=LIBRARY, stdin=None):
        return invoke_audit("certify", ballots, *flags, "-o", self.certificate_path, stdin=stdin)

    def create_certificate(self, *flags, **source):
        result = self.run_certify(*flags, **source)
        assert result.exit_code == 0, result.stderr
        return self.read_certificate()

    def run_commit(self, *flags, ballots=LIBRARY, epsilon=("--epsilon", "1/50")):
        paths = ("-o", self.certificate_path, "--public", self.record_path)
        return invoke_audit("commit", ballots, *epsilon, "--entropy-source", "dice", *paths, *flags)

    def run_reveal(self, entropy=entropy, *flags):
        paths = (self.certificate_path, "--public", self.record_path)
        return invoke_audit("reveal", *paths, "--entropy", entropy, *flags)

    def run_ceremony(self, *flags, **source):
        for result in (self.run_commit(*flags, **source), self.run_reveal()):
            assert result.exit_code == 0, result.stderr
        return self.read_certificate(), self.read_record()

    def run_verify(self, *flags, certificate=None, record=None):
        """First replace either file with the given document."""
        if certificate is not None:
            self.certificate_path.write_text(json.dumps(certificate))
        if record is not None:
            self.record_path.write_text(json.dumps(record))
            flags = (*flags, "--public", self.record_path)
        return invoke_audit("verify", self.certificate_path, *flags)


@pytest.fixture
def operator(tmp_path):
    return Operator(tmp_path / "certificate.json", tmp_path / "record.json")
