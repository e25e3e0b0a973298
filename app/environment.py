"""Leaving the caller's environment variables as they were."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

# scikit-learn, joblib and threadpoolctl set these on import. Off Linux they must stay, or the
# second library to bring its own OpenMP would abort the process.
_SET_BY_IMPORTS = ("KMP_DUPLICATE_LIB_OK", "KMP_INIT_AT_FORK") if sys.platform == "linux" else ()


@contextmanager
def environment_kept(names: Sequence[str] = _SET_BY_IMPORTS) -> Iterator[None]:
    """Unset again what an import inside the block sets."""
    unset = [name for name in names if name not in os.environ]
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)
