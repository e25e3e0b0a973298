"""The files that go into an archive or a folder, and the name that each gets there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from os.path import splitext

import numpy as np

from ..catalog.images import Image
from ..indexing.collection import Collection
from ..paths import folded
from ..searches.labels import Labelled
from ..searches.search import Search
from ..searches.settings import Label
from ..spelling import as_cell
from .listings import as_csv, results_csv
from .selection import Selection, training_images


@dataclass(frozen=True)
class Member:
    name: str  # escaped like a catalog's path
    image: Image
    path: str  # the image's main file or a companion


@dataclass(frozen=True)
class Bundle:
    members: Iterable[Member]
    table_name: str
    table: Iterable[bytes]
    missing: list[str]  # the paths of images that would belong, had their files not gone


def picture_bundle(selection: Selection) -> Bundle:
    """The selected files, in the folders that they have in the collection."""
    members = (
        Member(path, found.image, path) for found in selection.each() for path in found.paths
    )
    return Bundle(members, "results.csv", results_csv(selection), selection.missing)


def training_bundle(search: Search, collection: Collection) -> Bundle:
    """A flat folder for each class, since some loaders take a file's own folder for its class."""
    entries, files = training_images(search, collection)
    images = files.images(np.array([entry.row for entry in entries], np.int64))
    placed = list(_in_class_folders(zip(entries, images, strict=True)))
    rows = (
        (number, as_cell(member.path), label, as_cell(member.name), member.image.taken_at)
        for member, label, number in placed
    )
    members = (member for member, _, _ in placed)
    table = as_csv("round,path,label,stored_as,taken_at", rows)
    return Bundle(members, "labels.csv", table, sorted(files.missing.values()))


def _in_class_folders(
    labelled: Iterable[tuple[Labelled, Image]],
) -> Iterator[tuple[Member, Label, int]]:
    taken: set[str] = set()
    repeats: dict[str, Iterator[int]] = {}
    for entry, image in labelled:
        label, number = entry.label, entry.round
        # Copies of a RAW in other folders are companions too; one of each name is enough.
        files = {path.rpartition("/")[2]: path for path in [*image.companions[::-1], image.path]}
        names = [splitext(f"{label}/{name}") for name in files]
        suffix = ""
        while any(folded(stem + suffix) in taken for stem, _ in names):
            suffix = f"-{next(repeats.setdefault(folded(names[-1][0]), count(2)))}"
        taken.update(folded(stem + suffix) for stem, _ in names)
        for (stem, extension), path in zip(names, files.values(), strict=True):
            yield Member(stem + suffix + extension, image, path), label, number
