"""An export whose files are made on the way, as a ZIP download or as a new folder."""

import io
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .archive import zipped
from .failures import LeftOut
from .folders import filling, write_new
from .zip_stream import ZipStream

Files = Callable[[LeftOut], Iterator[tuple[str, bytes]]]
"""Yields each file's name and contents, and tells of the images that it has to leave out."""


def files_as_zip(files: Files, left_out: LeftOut | None = None) -> Iterator[bytes]:
    def entries(archive: ZipStream, note: LeftOut) -> Iterator[bytes]:
        for name, data in files(note):
            yield from archive.add(os.fsencode(name), io.BytesIO(data), time.time())

    return zipped(entries, left_out)


def fill_with(folder: Path, files: Files, left_out: LeftOut) -> None:
    with filling(folder):
        for name, data in files(left_out):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_new(folder / name, [data])
