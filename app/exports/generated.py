"""An export whose files are made on the way, as a ZIP download or as a new folder."""

import io
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile

from ..spelling import as_cell
from .archive import LEFT_OUT_NAME, gathered
from .failures import LeftOut
from .folders import UNFINISHED_NAME, require_unused, write_new
from .zip_stream import ZipStream

Files = Callable[[LeftOut], Iterator[tuple[str, bytes]]]
"""Yields each file's name and contents, and tells of the images that it has to leave out."""

_IN_MEMORY = 1 << 20


def files_as_zip(files: Files, left_out: LeftOut | None = None) -> Iterator[bytes]:
    """What is left out is named in the archive, since a download has no other voice."""
    failures: list[str] = []

    def note(path: str, reason: str) -> None:
        failures.append(f"{as_cell(path)}\t{reason}\n")
        if left_out:
            left_out(path, reason)

    def entries() -> Iterator[bytes]:
        with SpooledTemporaryFile(_IN_MEMORY) as directory:
            archive = ZipStream(directory)
            for name, data in files(note):
                yield from archive.add(os.fsencode(name), io.BytesIO(data), time.time())
            if failures:
                listed = io.BytesIO("".join(failures).encode())
                yield from archive.add(LEFT_OUT_NAME.encode(), listed, time.time())
            yield from archive.finish()

    return gathered(entries())


def fill_with(folder: Path, files: Files, left_out: LeftOut) -> None:
    require_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / UNFINISHED_NAME).write_text("This export has not finished, so files are lacking.\n")
    for name, data in files(left_out):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_new(folder / name, [data])
    (folder / UNFINISHED_NAME).unlink()
