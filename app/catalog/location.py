"""Finding a folder's data folder, also after the folder has moved."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

from ..data_files import DATABASE, IMPORTED
from ..decoding.workers import Workers
from ..errors import ConflictError, MorelikeError
from ..settings import Settings
from .database import peek
from .identity import (
    Identity,
    hashes_under,
    holds,
    is_other_disk,
    most,
    names_fit,
    read_identity,
    recorded_identity,
)

_Known = dict[Path, Identity]


def data_folder_for(root: Path, settings: Settings) -> Path:
    if settings.data_dir:
        return settings.data_dir.expanduser().resolve()
    home = (settings.data_home or platformdirs.user_data_path("morelike", False)).expanduser()
    home = home.resolve()
    found = dict(_collections(home))
    known = {directory: each for directory, each in found.items() if each and each.places}
    here = [directory for directory, each in known.items() if each.places[0] == str(root)]
    # Disks that take turns at one path each have a collection. The latest used is the likeliest.
    for directory in sorted(here, key=lambda directory: -directory.stat().st_mtime):
        if not is_other_disk(known[directory], directory, root, settings):
            return directory
    # One that is still at its last place has been copied, not moved, unless it was here before.
    strays = {
        directory: each
        for directory, each in known.items()
        if each.sample and directory not in here
        if str(root) in each.places or not names_fit(each, Path(each.places[0]))
    }
    if strays and (moved := _by_pixels(strays, root, settings) or _by_bytes(strays, root)):
        return moved
    unused = _unused_folder(home, root, set(known))
    for directory, each in found.items():
        if each is None:
            might_be = directory != unused and directory.name[:-8] == unused.name[:-8]
        else:
            might_be = directory in strays and not each.has_hashes and names_fit(each, root)
        if might_be:
            reason = "has only file names to go by" if each else "is damaged"
            raise ConflictError(
                f"{root} may be the collection in {directory}, which {reason}. If it is, pass "
                f"--data-dir {directory}. If it is not, pass --data-dir {unused} this once."
            )
    return unused


def _collections(home: Path) -> Iterator[tuple[Path, Identity | None]]:
    """Yield newer and damaged ones too, to be refused by name and not passed over."""
    for directory in sorted(home.glob("*/")):
        identity = recorded_identity(directory)
        # One unreadable collection must not keep the others from opening.
        with suppress(MorelikeError, ValueError, TypeError), peek(directory) as connection:
            identity = read_identity(connection)
        if identity or os.path.lexists(directory / DATABASE):
            yield directory, identity


def _by_pixels(strays: _Known, root: Path, settings: Settings) -> Path | None:
    """Find a collection that moved whole."""
    with closing(Workers(settings.workers, settings.decode_seconds)) as workers:
        for directory, each in strays.items():
            fits = each.has_hashes and names_fit(each, root)
            if fits and most([holds(file, root, settings, workers) for file in each.sample]):
                return directory
    return None


def _by_bytes(strays: _Known, root: Path) -> Path | None:
    """Find a collection whose files were also renamed or sorted into other folders."""
    # An imported one is keyed by path, and could not follow.
    samples = {
        place: each.sample for place, each in strays.items() if not (place / IMPORTED).exists()
    }
    hashes = hashes_under(root, [file for sample in samples.values() for file in sample])
    fitting = (place for place, s in samples.items() if most([f.content in hashes for f in s]))
    return next(fitting, None)


def _unused_folder(home: Path, root: Path, taken: set[Path]) -> Path:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", root.name).strip("-")[:40] or "pictures"
    digest = hashlib.sha256(os.fsencode(root))
    # The plain name may belong to a collection that began here and has moved on.
    while (directory := home / f"{name}-{digest.hexdigest()[:8]}") in taken:
        digest.update(b"again")
    return directory
