"""Images in a folder for each class, under names that every system and the usual loaders take."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from ..learning.sorting.verdicts import UNSORTED
from ..paths import folded, folder_of
from ..searches.classes import NONE_OF_THESE
from .bundles import Bundle, FlatNames, Member
from .class_tables import Column, class_table
from .classes import Classes
from .portable_names import portable_name

_TABLE = "labels.csv"
# Hugging Face takes any folder with such a word for a split: test/train/ would be trained on.
_SPLIT_WORD = re.compile(
    r"(?<![^-._ 0-9])(train|training|validation|valid|dev|val|test|testing|eval|evaluation)"
    r"(?![^-._ 0-9])"
)
# What torchvision reads. It passes over other files without a word.
_LOADABLE = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def folder_names(names: Sequence[str]) -> list[str]:
    """Return a folder for each class, and last that for none of these."""
    taken, folders = {folded(_TABLE), "unfinished.txt", "not-exported.txt"}, list[str]()
    for name in (*names, NONE_OF_THESE):
        plain = _SPLIT_WORD.sub(lambda word: word[0].capitalize(), portable_name(name, "class"))
        numbered = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
        folders.append(next(each for each in numbered if folded(each) not in taken))
        taken.add(folded(folders[-1]))
    return folders


def class_bundle(classes: Classes) -> Bundle:
    """The files as they are, with their RAWs."""
    classes = classes.only(classes.of.classes != UNSORTED)
    folders, flat = folder_names(classes.names), FlatNames()
    images = classes.files.images(classes.of.rows)
    placed = [
        flat.members(folders[place], image, [*image.companions[::-1], image.path])
        for image, place in zip(images, classes.of.classes.tolist(), strict=True)
    ]
    table = class_table(classes, stored_as=_column([members[-1].name for members in placed]))
    members = (member for each in placed for member in each)
    return Bundle(members, _TABLE, table.as_csv(), classes.missing)


def split_bundle(classes: Classes, splits: Column, why_not: Column) -> Bundle:
    """One file for each image that has a split: a JPEG, if loaders cannot read its own."""
    folders, flat = folder_names(classes.names), FlatNames()
    placed: list[Member | None] = []
    images = classes.files.images(classes.of.rows)
    for image, place, split in zip(
        images, classes.of.classes.tolist(), splits.cells(), strict=True
    ):
        converts = not image.path.lower().endswith(_LOADABLE)
        folder = f"{split}/{folders[place]}"
        placed.append(flat.members(folder, image, [image.path], converts)[0] if split else None)
    stored_as = [member.name if member else None for member in placed]
    table = class_table(classes, split=splits, stored_as=_column(stored_as), left_out=why_not)
    every = in_every_split(filter(None, stored_as))
    return Bundle(filter(None, placed), _TABLE, table.as_csv(), classes.missing, every)


def _column(cells: Sequence[object]) -> Column:
    return Column(cells, np.arange(len(cells)))


def in_every_split(names: Iterable[str]) -> list[str]:
    """Given files as split/class/name, return each class's folder in each split.

    torchvision numbers the folders that a split has, so one that lacked a class would shift the
    others' numbers. It refuses an empty folder, unless it is told to allow it.
    """
    used = [folder.split("/") for folder in set(map(folder_of, names))]
    return sorted({f"{split}/{name}" for split, _ in used for _, name in used})
