"""What some tests need beyond a lone clone. They skip without it, except in CI."""

import os
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def need(available, reason):
    if available:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}")
    pytest.skip(reason)


def shared_data(name):
    path = SHARED_DATA / name
    need(path.exists(), f"the test data {name} is not beside this clone")
    return path
