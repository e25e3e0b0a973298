"""Leaving the caller's process as it was."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# scikit-learn, joblib and threadpoolctl set these on import. Off Linux they must stay, or the
# second library to bring its own OpenMP would abort the process.
_SET_BY_IMPORTS = ("KMP_DUPLICATE_LIB_OK", "KMP_INIT_AT_FORK") if sys.platform == "linux" else ()


@contextmanager
def environment_kept() -> Iterator[None]:
    """Any call may be the first to import one of those."""
    unset = [name for name in _SET_BY_IMPORTS if name not in os.environ]
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)
