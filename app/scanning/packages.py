"""Photo managers' library packages: folders that hold originals among many previews of them."""

import os
from pathlib import Path, PurePath

from ..errors import ConflictError

# By the ending of a package's name: how far down its folder of originals may lie.
_DEPTH_OF_ORIGINALS = {
    ".photoslibrary": 1,  # Apple Photos
    ".photolibrary": 1,  # iPhoto
    ".migratedphotolibrary": 1,
    ".aplibrary": 1,  # Aperture
    ".migratedaplibrary": 1,
    ".cocatalog": 1,  # Capture One
    ".lrlibrary": 2,  # Lightroom, which has a folder for each account
    ".lrdata": 0,  # Lightroom Classic's previews
    ".lrcat-data": 0,
}
_ORIGINALS = ("originals", "masters")


def towards_originals(folder: str, entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    """Of a folder's entries, keep those that are not a package's own workings."""
    path = PurePath(folder)
    if _depth(path.parent.name) == 2 and path.name.lower() not in _ORIGINALS:
        depth: int | None = 1
    else:
        depth = _depth(path.name)
    if depth is None:
        return entries
    if depth == 2:
        return [entry for entry in entries if os.path.isdir(entry)]
    return [entry for entry in entries if entry.name.lower() in _ORIGINALS]


def holds_only_previews(name: str) -> bool:
    return _depth(name) == 0


def package_around(file: Path | str) -> Path | None:
    """The package that a file written beside this one would be in, by whatever links."""
    folder, name = os.path.split(os.path.realpath(os.path.dirname(file)))
    while name and _depth(name) is None:
        folder, name = os.path.split(folder)
    return Path(folder, name) if name else None


def refuse_inside_package(target: Path) -> None:
    if package := package_around(target):
        raise ConflictError(
            f"{target} is inside {package.name}, which only its program may change. "
            "Choose a place outside it."
        )


def _depth(name: str) -> int | None:
    if name.lower() == "iphoto library":  # before it had an ending
        return 1
    return _DEPTH_OF_ORIGINALS.get(os.path.splitext(name)[1].lower())
