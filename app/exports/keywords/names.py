"""Which sidecars of a picture a photo manager reads."""

import os
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Literal

from ...decoding.kinds import kind_of
from ...paths import folded
from ...scanning.sidecars import xmp_sidecars
from .files import LeftAloneError

Program = Literal["any", "darktable", "digikam", "lightroom", "capture-one"]

_FOLDERS_KEPT = 64


class Names:
    """`IMG_1.CR2.xmp` is one file's. `IMG_1.xmp`, the short name, is the RAW's if there is one."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._pictures_in = lru_cache(_FOLDERS_KEPT)(_pictures_by_stem)

    def to_write(self, picture: Path, files: Collection[Path]) -> list[Path]:
        """`files` are all of the image's. Returns none if the program reads none for this one."""
        long, short = _existing(picture)
        if self._program == "any":
            shared = short and self._is_among(picture, files)
            return [each for each in (long, shared and short) if each] or [_long_name(picture)]
        if self._program in ("darktable", "digikam"):
            return [long or _long_name(picture)]
        if self._program == "lightroom" and not _is_camera_raw(picture.name):
            return []
        short = short or picture.with_suffix(".xmp")
        if not self._is_among(picture, files):
            raise LeftAloneError(f"{short.name} would also be another picture's sidecar")
        return [short]

    def hidden_by(self, sidecar: Path, picture: Path) -> Path | None:
        """The picture's own sidecar of the short name, in whose place this one would be read."""
        short = _existing(picture)[1]
        return short if short and short != sidecar and self._is_among(picture, [picture]) else None

    def _is_among(self, picture: Path, files: Collection[Path]) -> bool:
        """Whether the short name belongs to these files alone."""
        alike = self._pictures_in(picture.parent).get(folded(picture.stem), [])
        raws = [name for name in alike if kind_of(name) == "raw"]
        owners = list(filter(_is_camera_raw, raws)) or raws or alike
        return all(picture.with_name(name) in files for name in owners)


def is_sidecar_of(sidecar: Path, picture: Path) -> bool:
    return sidecar.with_suffix("") in (picture, picture.with_suffix(""))


def counterpart(sidecar: Path, was_of: Path, picture: Path) -> Path | None:
    """What a sidecar is called now, if it was moved or renamed along with its picture."""
    long, short = _existing(picture)
    if picture.suffix.lower() != was_of.suffix.lower():
        return None
    return long if sidecar.stem == was_of.name else short


def _existing(picture: Path) -> tuple[Path | None, Path | None]:
    """Return its sidecars of the long name and of the short."""
    found = {each.stem == picture.name: each for each in reversed(xmp_sidecars(picture))}
    return found.get(True), found.get(False)


def _long_name(picture: Path) -> Path:
    return picture.with_name(f"{picture.name}.xmp")


def _is_camera_raw(name: str) -> bool:
    """Lightroom keeps the keywords of all other files, DNG among them, in the file itself."""
    return kind_of(name) == "raw" and not name.lower().endswith(".dng")


def _pictures_by_stem(folder: Path) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name in os.listdir(folder):
        if kind_of(name):
            names[folded(os.path.splitext(name)[0])].append(name)
    return names
