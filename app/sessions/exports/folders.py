"""A bundle as copies or links in a new folder."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ...errors import ConflictError
from ...library.paths import on_disk
from ...library.pictures import Pictures
from .bundles import Bundle
from .failures import LeftOut, name_missing, unless_it_fails

Placing = Literal["copies", "symlinks", "hardlinks"]

_CHUNK = 1 << 20


def require_unused(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise ConflictError(f"{folder} is not a new or empty folder. Nothing is ever overwritten.")


def fill_folder(
    folder: Path, bundle: Bundle, placing: Placing, pictures: Pictures, left_out: LeftOut
) -> int:
    """Return the number of files placed."""
    require_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    name_missing(bundle.missing, left_out)
    placed = 0
    for member in bundle.members:
        with unless_it_fails(member.path, left_out):
            source = pictures.location(member.image, member.path)
            target = on_disk(folder, member.name)
            target.parent.mkdir(parents=True, exist_ok=True)
            _PLACE[placing](source, target)
            placed += 1
    write_new(folder / bundle.table_name, bundle.table)
    return placed


def write_new(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file that does not exist yet, and leave no half of one behind."""
    file = path.open("xb")
    try:
        with file:
            file.writelines(pieces)
    except BaseException:
        path.unlink()
        raise


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        write_new(target, iter(lambda: file.read(_CHUNK), b""))
    with suppress(OSError):  # memory cards and some shares keep no permissions
        shutil.copystat(source, target)


_PLACE: dict[Placing, Callable[[Path, Path], None]] = {
    "copies": _copy,
    "symlinks": os.symlink,
    "hardlinks": lambda source, target: os.link(source.resolve(), target),
}
