"""Reading again the images that an earlier version's decoders may have shown wrongly.

A migration marks them `outdated`. Only those that then look different go to the model again.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ..catalog.readings import outdated_images, outdated_size, set_up_to_date
from ..decoding.files import open_file
from ..decoding.kinds import HEAD_SIZE, format_of, kind_of
from ..decoding.resolution import jfif_resolution
from ..encoders.extraction import Extract
from ..errors import UnreadableError
from ..paths import on_disk
from .context import Context
from .task import in_commits

_SORTED_AT_ONCE = 1000
_ROUNDING = 2e-3  # of float16, and of another processor's arithmetic


def outdated_rows(context: Context) -> list[int]:
    """Return the images to read again."""
    database, due = context.database, list[int]()
    for group in in_commits(outdated_images(database), context.task, _SORTED_AT_ONCE):
        right: list[int] = []
        for row, path in group:
            with suppress(UnreadableError):  # left for a later scan
                (right if _was_always_right(on_disk(context.root, path)) else due).append(row)
        with database.transaction():
            set_up_to_date(database, right)
    return due


def was_misread(context: Context, row: int, extract: Extract) -> bool:
    """Whether an image is outdated, and now looks different. Ask before storing the new reading."""
    size, appearance = outdated_size(context.database, row), context.snapshots.first_set.file
    return size is not None and not (
        size == (extract.width, extract.height)
        and appearance.has(row)
        and np.allclose(appearance.array()[row], extract.appearance, _ROUNDING, _ROUNDING)
    )


def _was_always_right(path: Path) -> bool:
    """Most of any collection is cameras' files, and their first bytes save decoding them."""
    if kind_of(path.name) == "raw":
        return True
    with open_file(path) as file:
        head = file.read(HEAD_SIZE)
    found, (across, down) = format_of(head), jfif_resolution(head) or (0, 0)
    return found is not None and found.name == "JPEG" and across == down
