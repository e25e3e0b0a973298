"""Finding the picture files under a folder, without opening any.

Symbolic links are followed, except to a folder that is already part of the walk or holds the root.
"""

import os
import stat
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..data_files import DATABASE
from ..decoding.kinds import kind_of, may_be_picture
from ..paths import escape
from .exclusions import Exclusions
from .packages import holds_only_previews, towards_originals
from .sidecars import SidecarNames, is_sidecar

_LITTER = {
    "@eadir",
    "@recycle",
    "@recently-snapshot",
    "@__thumb",
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "__macosx",
    "lost+found",
    "network trash folder",
    "recycler",
    "system volume information",
}


class File(NamedTuple):
    path: str
    size: int
    fingerprint: int
    problem: str | None = None


class Sidecars(NamedTuple):
    """One picture's."""

    names: str  # with "/" between them
    fingerprint: int


@dataclass
class Listing:
    folder: str
    files: list[File] = field(default_factory=list)
    sidecars: dict[str, Sidecars] = field(default_factory=dict)  # by the picture's path
    pictures: int = 0  # ordinary files with a picture's extension
    videos: int = 0
    patterns_met: set[str] = field(default_factory=set)  # the exclusions that matched here


def fingerprint_of(status: os.stat_result) -> int:
    """A number that changes when a file does. Tools can keep the mtime, but not the ctime."""
    return (status.st_mtime_ns * 1_000_003 + status.st_ctime_ns * 8191 + status.st_size) % 2**63


def is_litter(name: str) -> bool:
    return name[0] == "." or name.lower() in _LITTER or holds_only_previews(name)


class Walk:
    def __init__(self, root: Path, exclude: Sequence[str] = ()) -> None:
        self._root = root
        self._exclusions = Exclusions(root, exclude)

    def __iter__(self) -> Iterator[Listing]:
        """Yield a listing for each folder. Raises OSError if the root itself cannot be read."""
        trees = [self._root.resolve()]
        pending = [(str(trees[0]), "")]
        links: deque[tuple[str, str]] = deque()
        while pending or links:
            if not pending:
                location, folder = links.popleft()
                target = Path(location).resolve()
                if not any(target.is_relative_to(t) or t.is_relative_to(target) for t in trees):
                    trees.append(target)
                    pending.append((str(target), folder))
                continue
            location, folder = pending.pop()
            try:
                with os.scandir(location) as found:
                    entries = sorted(found, key=lambda entry: entry.name)
            except OSError as error:
                if not folder:
                    raise
                problem = f"The folder cannot be read: {error.strerror}."
                yield Listing(folder, [File(f"{folder}/", 0, 0, problem)])
                continue
            if folder and any(entry.name == DATABASE for entry in entries):
                continue
            listing, subfolders = self._sort_out(folder, towards_originals(location, entries))
            links += [(entry.path, path) for entry, path in subfolders if entry.is_symlink()]
            pending += [(e.path, path) for e, path in reversed(subfolders) if not e.is_symlink()]
            yield listing

    def _sort_out(
        self, folder: str, entries: list[os.DirEntry[str]]
    ) -> tuple[Listing, list[tuple[os.DirEntry[str], str]]]:
        listing, subfolders = Listing(folder), []
        beside: dict[str, int] = {}
        prefix = f"{folder}/" if folder else ""
        for entry in entries:
            name = entry.name
            path = prefix + escape(name)
            if patterns := self._exclusions.matching(path):
                listing.patterns_met.update(patterns)
                continue
            if name[0] == "." or (entry.is_symlink() and self._exclusions.covers_target(path)):
                continue
            kind = kind_of(name)
            try:
                if entry.is_dir():
                    if not is_litter(name):
                        subfolders.append((entry, path))
                elif kind == "video":
                    listing.videos += 1
                elif is_sidecar(name):
                    beside[escape(name)] = fingerprint_of(entry.stat())
                elif kind or may_be_picture(name):
                    status = entry.stat()
                    if stat.S_ISREG(status.st_mode):
                        listing.files.append(File(path, status.st_size, fingerprint_of(status)))
                        listing.pictures += kind is not None
                    elif kind:
                        listing.files.append(File(path, 0, 0, "This is not an ordinary file."))
            except OSError as error:
                if kind and entry.is_symlink():
                    listing.files.append(File(path, 0, 0, "This link leads to no file."))
                elif kind and not isinstance(error, FileNotFoundError):
                    problem = f"The file cannot be read: {error.strerror}."
                    listing.files.append(File(path, 0, 0, problem))
        if beside:
            pictures = [file.path.removeprefix(prefix) for file in listing.files]
            names = SidecarNames(beside, pictures)
            for picture in pictures:
                if found := names.of(picture):
                    fingerprint = sum(beside[name] for name in found) % 2**63
                    listing.sidecars[prefix + picture] = Sidecars("/".join(found), fingerprint)
        return listing, subfolders
