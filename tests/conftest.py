import sys
from types import SimpleNamespace

import pytest

from morelike.cli import main


@pytest.fixture
def command(monkeypatch, capfdbinary):
    """Runs `morelike` in this process, which saves importing it each time."""
    monkeypatch.setenv("MORELIKE_MODEL", "none")
    monkeypatch.setenv("MORELIKE_WORKERS", "1")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["morelike", *map(str, arguments)])
        capfdbinary.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capfdbinary.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err.decode())

    return run


def pytest_collection_modifyitems(items):
    """The longest test starts first, or one core would idle through it at the end."""
    items.sort(key=lambda item: item.path.name != "test_crashes.py")
