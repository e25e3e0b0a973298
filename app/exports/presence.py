"""Which images still have a file. The catalog knows only what its last scan saw."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Rows
from ..catalog.image_columns import only_files_by_path
from ..catalog.images import Image
from ..indexing.collection import Collection
from ..paths import unescape
from ..searches.scopes import ResolvedScope

_PAGE = 1000
# Of the collection. Past this share, reading each folder is quicker than asking for each file.
_WORTH_LISTING = 0.3


@dataclass(eq=False)
class Presence:
    """Looks at the disk once, and from then on gives each image the files that it found."""

    collection: Collection
    scope: ResolvedScope
    anywhere: bool = False  # a file outside the scope's folder will do, if it has none inside
    missing: dict[int, str] = field(default_factory=dict)  # each row's last path
    companions: int = 0
    unnoticed: bool = False  # some file has gone since the last scan
    _reduced: dict[int, Image] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.reachable = _is_reachable(self.collection)

    def keep(self, rows: Rows) -> Rows:
        """Return the positions of the rows that have a file, and note the others as missing."""
        root = os.fspath(self.collection.root)
        folder = "" if self.anywhere else self.scope.prefix

        def is_there(path: str) -> bool:
            return not self.reachable or os.path.isfile(f"{root}/{unescape(path)}")

        catalog, exclusions = self.collection.catalog, self.collection.pictures.exclusions
        left_out = []
        # Most have one file, which is there. Those need no more than their path.
        if self.reachable and not folder and len(rows) > _WORTH_LISTING * len(catalog):
            whole = list(_in_listings(root, only_files_by_path(self.collection.database)))
        else:
            single = catalog.only_files(rows)
            whole = [row for row, path in single if path.startswith(folder) and is_there(path)]
        for image in self._listed(rows[~np.isin(rows, whole)]):
            there = None if image.missing else image.having(is_there)
            self.unnoticed |= there is not image and not image.missing
            found, last = there and self.scope.shown(there), self.scope.shown(image).path
            if found is None or not found.path.startswith(folder):
                left_out.append(image.row)
                # A scan may have moved it out of the folder since the scope was resolved.
                if last.startswith(folder) and not exclusions.covers(last):
                    self.missing[image.row] = last
                continue
            if there is not image:
                self._reduced[image.row] = found
            self.companions += len(found.companions)
        return np.flatnonzero(~np.isin(rows, left_out))

    def count(self, rows: Rows, found: Rows) -> int:
        """How many of the rows have a file. Those that were `found` are not looked for again."""
        others = rows[~np.isin(rows, found)]
        return len(rows) - len(others) + len(self.keep(others))

    def images(self, rows: Rows) -> Iterator[Image]:
        for image in self._listed(rows):
            yield self._reduced.get(image.row) or self.scope.shown(image)

    def _listed(self, rows: Rows) -> Iterator[Image]:
        for start in range(0, len(rows), _PAGE):
            yield from self.collection.catalog.images(rows[start : start + _PAGE].tolist())


def _in_listings(root: str, by_path: Iterable[tuple[int, str]]) -> Iterator[int]:
    """Yield the rows whose folders list their files. Each folder is read once."""
    listings: dict[str, set[str]] = {}
    for row, path in by_path:
        folder, _, name = path.rpartition("/")
        if folder not in listings:
            listings = {above: each for above, each in listings.items() if folder.startswith(above)}
            listings[folder] = set()
            with suppress(OSError), os.scandir(f"{root}/{unescape(folder)}") as entries:
                listings[folder] = {entry.name for entry in entries if entry.is_file()}
        if unescape(name) in listings[folder]:
            yield row


def _is_reachable(collection: Collection) -> bool:
    """Lists of an unplugged folder, or of imported vectors without their files, are whole."""
    if collection.is_imported:
        return collection.catalog.has_any_file(collection.root)
    try:
        with os.scandir(collection.root) as entries:
            return any(entries)
    except OSError:
        return False
