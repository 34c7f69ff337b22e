import pytest

import dpcondorcet as dpc


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, name="ballots"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write_file


@pytest.fixture
def read_tally(write_file):
    def read_tally(content, name="ballots", **options):
        return dpc.tally(write_file(content, name), **options)

    return read_tally
