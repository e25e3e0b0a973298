"""A keyword in XMP sidecars, named `IMG_1.CR2.xmp` as digiKam and darktable expect."""

import os
from pathlib import Path

from ..errors import InvalidError
from ..indexing.collection import Collection
from ..scanning.packages import package_around
from ..settings import MAX_TEXT_LENGTH
from .failures import LeftOut, unless_it_fails
from .folders import write_new
from .selection import Selection
from .xmp import sidecar_for


def check_keyword(keyword: str) -> None:
    if not (keyword.strip() and keyword.isprintable() and len(keyword) <= MAX_TEXT_LENGTH):
        raise InvalidError(f"A keyword is one line of up to {MAX_TEXT_LENGTH} characters.")


def write_sidecars(
    selection: Selection, keyword: str, collection: Collection, left_out: LeftOut
) -> int:
    """Return the number written. A file with a sidecar, or in a library package, is left out."""
    written = 0
    for found in selection.each():
        for path in found.paths:
            with unless_it_fails(path, left_out):
                picture = collection.pictures.location(found.image, path)
                if package := package_around(picture):
                    left_out(
                        path, f"it is inside {package.name}, which only its program may change"
                    )
                    continue
                if _has_sidecar(picture):
                    left_out(path, "it has a sidecar, which was left alone")
                    continue
                write_new(Path(f"{picture}.xmp"), [sidecar_for(picture, keyword.strip())])
                written += 1
    return written


def _has_sidecar(picture: Path) -> bool:
    """Lightroom's `IMG_1.xmp` counts, since a sidecar of the longer name would hide it."""
    stems = (picture, picture.with_suffix(""))
    return any(os.path.lexists(f"{stem}.{ending}") for stem in stems for ending in ("xmp", "XMP"))
