"""The forms that an export can take."""

from enum import StrEnum
from pathlib import Path

from ..errors import InvalidError


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    PATHS = "paths"
    PATHS0 = "paths0"
    ZIP = "zip"
    COPIES = "copies"
    SYMLINKS = "symlinks"
    HARDLINKS = "hardlinks"
    XMP = "xmp"
    TABLE = "table"
    NPY = "npy"
    LABELS = "labels"
    TRAINING = "training"
    CONCEPT = "concept"


TAUGHT = (Format.LABELS, Format.TRAINING, Format.CONCEPT)
"""The formats that hold what a search was taught, rather than its results."""

EVERY_IMAGE = (Format.TABLE, Format.NPY)
"""The formats that hold the images that do not match too."""

PLACINGS = (Format.COPIES, Format.SYMLINKS, Format.HARDLINKS)

_BY_ENDING = {
    ".csv": Format.CSV,
    ".json": Format.JSON,
    ".txt": Format.PATHS,
    ".zip": Format.ZIP,
    ".npy": Format.NPY,
    ".concept": Format.CONCEPT,
}


def format_for(output: Path) -> Format:
    if output.suffix.lower() not in _BY_ENDING:
        raise InvalidError(f"Name the format to write to {output}, such as csv or copies.")
    return _BY_ENDING[output.suffix.lower()]
