"""EXIF's directories, whose tags Pillow decodes only when they are asked for."""

import io
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, BinaryIO

from PIL.ExifTags import IFD
from PIL.TiffImagePlugin import ImageFileDirectory_v2

_ORDINARY = {b"II": b"II*\0", b"MM": b"MM\0*"}


class Directory:
    """Damage costs the tags that it touches: each is then None, or of an unexpected type."""

    def __init__(self, file: BinaryIO, at: int | None = None, group: int | None = None) -> None:
        self._file = file
        self._tags: Mapping[int, Any] = {}
        with suppress(Exception):  # Pillow's parser fails in many ways; keep what came before
            file.seek(0)
            head = file.read(16)
            if head[2:4] not in (b"+\0", b"\0+"):  # some RAW formats have a signature of their own
                head = _ORDINARY[head[:2]] + head[4:8]
            self._tags = tags = ImageFileDirectory_v2(head, group=group)
            file.seek(tags.next if at is None else at)
            tags.load(file)

    @classmethod
    def of(cls, block: bytes | None, group: int | None = None) -> "Directory":
        while block and block.startswith(b"Exif\0\0"):
            block = block[6:]
        return cls(io.BytesIO(block or b""), group=group)

    def get(self, tag: int) -> Any:
        with suppress(Exception):
            value = self._tags.get(tag)
            return value[0] if isinstance(value, tuple) and len(value) == 1 else value
        return None

    def data(self, tag: int) -> bytes:
        """A tag's bytes, whichever type it claims: Photoshop calls its IPTC block integers."""
        return bytes(getattr(self._tags, "_tagdata", {}).get(tag, b""))

    def inner(self, pointer: IFD) -> "Directory":
        at = self.get(pointer)
        return Directory(self._file, at, pointer) if isinstance(at, int) else Directory.of(None)
