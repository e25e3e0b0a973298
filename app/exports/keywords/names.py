"""Which sidecars of a picture a photo manager reads. Paths are the catalog's."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal

from ...decoding.kinds import kind_of
from ...errors import InvalidError
from ...paths import escape, folded, folder_of, unescape
from ...scanning.sidecars import stem_of, xmp_names
from .files import LeftAloneError, located

Program = Literal["any", "darktable", "digikam", "lightroom", "capture-one"]

_FOLDERS_KEPT = 64
_DARKTABLE_BYTES = 1023


class Names:
    """`IMG_1.CR2.xmp` is one file's. `IMG_1.xmp`, the short name, is the RAW's if there is one."""

    def __init__(self, root: Path, program: Program) -> None:
        self._root, self._program = root, program
        self._pictures_in = lru_cache(_FOLDERS_KEPT)(self._pictures_by_stem)

    def to_write(self, picture: str, files: Collection[str]) -> list[str]:
        """`files` are all of the image's. Returns none if the program reads none for this one."""
        long, short = self._existing(picture)
        if self._program == "any":
            shared = short and self._is_among(picture, files)
            return [each for each in (long, shared and short) if each] or [f"{picture}.xmp"]
        if self._program in ("darktable", "digikam"):
            return [long or f"{picture}.xmp"]
        if self._program == "lightroom" and not _is_camera_raw(picture):
            return []
        short = short or f"{_without_ending(picture)}.xmp"
        if not self._is_among(picture, files):
            raise LeftAloneError(f"{_name(short)} would also be another picture's sidecar")
        return [short]

    def hidden_by(self, sidecar: str, picture: str) -> str | None:
        """The picture's own sidecar of the short name, in whose place this one would be read."""
        short = self._existing(picture)[1]
        return short if short and short != sidecar and self._is_among(picture, [picture]) else None

    def counterpart(self, sidecar: str, was_of: str, picture: str) -> str | None:
        """What a sidecar is called now, if it was moved or renamed along with its picture."""
        if _ending(picture) != _ending(was_of):
            return None
        long, short = self._existing(picture)
        return long if _without_ending(sidecar) == was_of else short

    def _existing(self, picture: str) -> tuple[str | None, str | None]:
        """Return its sidecars of the long name and of the short."""
        name = _name(picture)
        folder = picture.removesuffix(name)
        there = located(self._root, folder)
        found = {
            stem_of(each) == name: folder + each
            for each in reversed(xmp_names(name))
            if os.path.lexists(there + unescape(each))
        }
        return found.get(True), found.get(False)

    def _is_among(self, picture: str, files: Collection[str]) -> bool:
        """Whether the short name belongs to these files alone."""
        name = _name(picture)
        alike = self._pictures_in(folder_of(picture)).get(folded(stem_of(name)), [])
        raws = [each for each in alike if kind_of(each) == "raw"]
        owners = list(filter(_is_camera_raw, raws)) or raws or alike
        return all(picture.removesuffix(name) + each in files for each in owners)

    def _pictures_by_stem(self, folder: str) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in map(escape, filter(kind_of, os.listdir(located(self._root, folder)))):
            names[folded(stem_of(name))].append(name)
        return names


def require_readable(program: Program, keywords: Iterable[str]) -> None:
    """Refuse a keyword that the program would read as another, or as several."""
    for keyword in sorted(keywords):
        if program == "darktable" and "," in keyword:
            fault = "darktable would split it at the comma"
        elif program == "darktable" and len(keyword.encode()) > _DARKTABLE_BYTES:
            fault = f"darktable would cut it off after {_DARKTABLE_BYTES:,} bytes"
        elif program == "digikam" and "\\" in keyword:
            fault = "digiKam would read its backslash as a slash"
        else:
            continue
        raise InvalidError(f"“{keyword}” cannot be a keyword: {fault}.")


def is_sidecar_of(sidecar: str, picture: str) -> bool:
    return _without_ending(sidecar) in (picture, _without_ending(picture))


def _is_camera_raw(path: str) -> bool:
    """Lightroom keeps the keywords of all other files, DNG among them, in the file itself."""
    return kind_of(path) == "raw" and _ending(path) != ".dng"


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _without_ending(path: str) -> str:
    return path.removesuffix(_name(path)) + stem_of(_name(path))


def _ending(path: str) -> str:
    return path.removeprefix(_without_ending(path)).lower()
