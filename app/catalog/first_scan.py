"""Which images a collection began with. Those are new to no search, however early it started."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .database import Database
from .images import Catalog

_ROWS = "first_scan_rows"
_ALL_SO_FAR = sys.maxsize


@contextmanager
def noting_first_scan(database: Database) -> Iterator[None]:
    """Around every scan. A first one that is interrupted goes on with the next."""
    if database.fact(_ROWS) is None and not len(Catalog(database)):
        database.set_fact(_ROWS, _ALL_SO_FAR)
    yield
    if database.fact(_ROWS) == _ALL_SO_FAR:
        database.set_fact(_ROWS, len(Catalog(database)))


def first_scan_rows(database: Database) -> int:
    """The rows before this one came with the first scan."""
    return int(database.fact(_ROWS, 0))
