import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def old(tmp_path):
    """What make_format_1.py made: pictures, data folders, backups and a concept file."""
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


@pytest.fixture
def expected(old):
    """What the version that made them answered."""
    return json.loads((old / "expected.json").read_text())
