"""The files that go into an archive or a folder, and the name that each gets there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from os.path import splitext
from pathlib import Path

import numpy as np

from ..catalog.images import Image
from ..indexing.collection import Collection
from ..indexing.pictures import Pictures
from ..paths import folded
from ..searches.labels import Labelled
from ..searches.search import Search
from ..searches.settings import Label
from ..spelling import as_cell
from .listings import as_csv, results_csv
from .selection import Selection, training_images

_LARGEST_JPEG = 65_500


@dataclass(frozen=True)
class Member:
    name: str  # escaped like a catalog's path
    image: Image
    path: str  # the image's main file or a companion
    as_jpeg: bool = False

    def source(self, pictures: Pictures) -> Path | bytes:
        location = pictures.location(self.image, self.path)
        return pictures.render(location, _LARGEST_JPEG).data if self.as_jpeg else location


class FlatNames:
    """Names files in flat folders, so that no two clash on any system."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats: dict[str, Iterator[int]] = {}

    def members(
        self, folder: str, image: Image, paths: list[str], as_jpeg: bool = False
    ) -> list[Member]:
        # Copies of a RAW in other folders are companions too; one of each name is enough.
        files = {path.rpartition("/")[2]: path for path in paths}
        names = [splitext(f"{folder}/{name}") for name in files]
        suffix = self.suffix([stem for stem, _ in names])
        return [
            Member(stem + suffix + (".jpg" if as_jpeg else extension), image, path, as_jpeg)
            for (stem, extension), path in zip(names, files.values(), strict=True)
        ]

    def suffix(self, stems: list[str]) -> str:
        """Return what to add to these names so that none is taken, and take them."""
        suffix = ""
        while any(folded(stem + suffix) in self._taken for stem in stems):
            suffix = f"-{next(self._repeats.setdefault(folded(stems[-1]), count(2)))}"
        self._taken.update(folded(stem + suffix) for stem in stems)
        return suffix


@dataclass(frozen=True)
class Bundle:
    members: Iterable[Member]
    table_name: str
    table: Iterable[bytes]
    missing: list[str]  # the paths of images that would belong, had their files not gone
    folders: Iterable[str] = ()  # that must be there, even if no member gets into them

    def placeholders(self, filled: set[str]) -> list[str]:
        """Git and object stores drop a folder that has no file. Loaders pass over these."""
        return [f"{folder}/.keep" for folder in self.folders if folder not in filled]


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
    flat = FlatNames()
    for entry, image in labelled:
        for member in flat.members(entry.label, image, [*image.companions[::-1], image.path]):
            yield member, entry.label, entry.round
