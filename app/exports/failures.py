"""What happens when one file of many cannot be exported."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from errno import EDQUOT, ENOSPC

from ..errors import NotFoundError, StorageError, UnreadableError

LeftOut = Callable[[str, str], None]
"""Is told the path of each file that was not exported, and why."""


def name_missing(paths: Iterable[str], left_out: LeftOut) -> None:
    for path in paths:
        left_out(path, "it is missing")


@contextmanager
def unless_it_fails(path: str, left_out: LeftOut) -> Iterator[None]:
    """Let an export carry on past one bad file, but not past a full disk."""
    try:
        yield
    except NotFoundError:
        left_out(path, "it is missing, or has changed since it was indexed")
    except UnreadableError:
        left_out(path, "it cannot be decoded")
    except OSError as error:
        if error.errno in (ENOSPC, EDQUOT):
            raise StorageError(f"The export is incomplete: {error.strerror}.") from error
        left_out(path, str(error.strerror))
