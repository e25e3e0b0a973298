"""Opening a user's file without hanging on it, and hashing what it holds."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import xxhash

from ..errors import UnreadableError

Bytes = bytes | memoryview

_CHUNK_SIZE = 1 << 18


class InaccessibleError(UnreadableError):
    """The file could not be got at. That says nothing of its contents, so try it again later."""


@contextmanager
def open_file(source: Path | bytes) -> Iterator[BinaryIO]:
    """Open a regular file, and fail on leaving if it changed meanwhile."""
    if isinstance(source, bytes):
        yield io.BytesIO(source)
        return
    try:
        _require_regular(source.stat())
        with open(source, "rb", opener=_open_without_waiting) as file:
            before = os.fstat(file.fileno())
            _require_regular(before)
            yield file
            after = os.fstat(file.fileno())
    except OSError as error:
        raise InaccessibleError(_explain(error, source)) from error
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise InaccessibleError("The file was being written. Rescan when that has finished.")


def hash_contents(file: BinaryIO) -> bytes:
    file.seek(0)
    return hash_pieces(iter(lambda: file.read(_CHUNK_SIZE), b""))


def hash_pieces(pieces: Iterable[Bytes]) -> bytes:
    digest = xxhash.xxh3_128()
    for piece in pieces:
        digest.update(piece)
    return digest.digest()


def _open_without_waiting(path: str, flags: int) -> int:
    # A named pipe would block in open() until something wrote to it.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _require_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("This is a pipe, a device or a folder, not a picture file.")


def _explain(error: OSError, path: Path) -> str:
    if isinstance(error, FileNotFoundError):
        if os.path.islink(path):
            return "This link points to a file that is not there. Mend or remove the link."
        return "The file is no longer there."
    if isinstance(error, PermissionError):
        return "Permission to read the file was denied. Let the user who runs morelike read it."
    return f"The file could not be read ({error.strerror}). Check its drive or share."
