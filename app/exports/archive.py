"""A bundle as a ZIP download."""

import io
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile

from ..indexing.pictures import Pictures
from ..paths import folder_of, unescape
from ..spelling import as_cell
from .bundles import Bundle
from .failures import LeftOut, name_missing, unless_it_fails
from .zip_stream import ZipStream

_LEFT_OUT_NAME = b"NOT-EXPORTED.txt"
_IN_MEMORY = 1 << 20
_PIECE = 1 << 18
# Harmless in a name here, but a way out of the unpacked folder on Windows.
_WINDOWS_ESCAPE = re.compile(r"^\\|(?<=^[A-Za-z]):|(?<=\.\.)\\|\\(?=\.\.)")


_Entries = Callable[[ZipStream, LeftOut], Iterator[bytes]]


def as_zip(bundle: Bundle, pictures: Pictures, left_out: LeftOut | None = None) -> Iterator[bytes]:
    return zipped(partial(_entries, bundle, pictures), left_out)


def zipped(entries: _Entries, left_out: LeftOut | None) -> Iterator[bytes]:
    """What is left out is named in the archive, since a download has no other voice."""
    return _gathered(_pieces(entries, left_out))


def _pieces(entries: _Entries, left_out: LeftOut | None) -> Iterator[bytes]:
    with (
        SpooledTemporaryFile(_IN_MEMORY) as directory,
        SpooledTemporaryFile(_IN_MEMORY) as failures,
    ):

        def note(path: str, reason: str) -> None:
            failures.write(f"{as_cell(path)}\t{reason}\n".encode())
            if left_out:
                left_out(path, reason)

        archive = ZipStream(directory)
        yield from entries(archive, note)
        if failures.tell():
            yield from archive.add(_LEFT_OUT_NAME, failures, time.time())
        yield from archive.finish()


def _entries(
    bundle: Bundle, pictures: Pictures, archive: ZipStream, left_out: LeftOut
) -> Iterator[bytes]:
    name_missing(bundle.missing, left_out)
    filled = set[str]()
    for member in bundle.members:
        name = _WINDOWS_ESCAPE.sub(lambda m: f"%{ord(m[0]):02X}", unescape(member.name))
        with unless_it_fails(member.path, left_out):
            source = member.source(pictures)
            if isinstance(source, bytes):
                yield from archive.add(os.fsencode(name), io.BytesIO(source), time.time())
            else:
                with source.open("rb") as file:
                    modified = os.fstat(file.fileno()).st_mtime
                    yield from archive.add(os.fsencode(name), file, modified)
            filled.add(folder_of(member.name))
    for name in bundle.placeholders(filled):
        yield from archive.add(os.fsencode(name), io.BytesIO(), time.time())
    with SpooledTemporaryFile(_IN_MEMORY) as table:
        for piece in bundle.table:
            table.write(piece)
        yield from archive.add(bundle.table_name.encode(), table, time.time())


def _gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each piece of a response costs a trip between threads, so small ones are joined."""
    held = bytearray()
    for piece in pieces:
        held += piece
        if len(held) >= _PIECE:
            yield bytes(held)
            held.clear()
    yield bytes(held)
