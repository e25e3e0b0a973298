"""The truth that simulated users label by: which images belong to which class."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Mask, Rows
from ..catalog.naming import NAMING_COLUMNS, Named
from ..errors import InvalidError
from ..indexing.collection import Collection
from ..tables import read_table

_COLUMNS = {
    **NAMING_COLUMNS,
    "class": ("class", "class name", "classes", "category", "label", "tag", "keyword"),
}


@dataclass(frozen=True)
class Classes:
    """An image may be in several classes. One that is in none takes no part."""

    members: dict[str, Rows]  # the classes that can be searched for, by name
    known: Mask

    @classmethod
    def of(cls, groups: Mapping[str, ArrayLike], usable: Mask) -> "Classes":
        """Keeps each group's order, from which the examples are drawn."""
        known, members = np.zeros_like(usable), {}
        for name in sorted(groups):
            rows = np.asarray(groups[name], np.int64)
            rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
            rows = rows[rows < len(usable)]
            members[name] = rows[usable[rows]]
            known[members[name]] = True
        total = np.count_nonzero(known)
        members = {name: rows for name, rows in members.items() if 2 <= len(rows) < total}
        if len(members) < 2:
            raise InvalidError(
                "An evaluation needs two classes with at least two images each: "
                "one subfolder for each class, or --classes with a CSV file of paths and classes."
            )
        return cls(members, known)


def from_folders(collection: Collection, usable: Mask) -> Classes:
    catalog = collection.catalog
    return Classes.of({name: catalog.rows_under(name) for name in catalog.subfolders("")}, usable)


def from_table(collection: Collection, usable: Mask, data: bytes) -> tuple[Classes, list[str]]:
    """Also returns a sentence for each row that names no image."""
    records = list(read_table(data, _COLUMNS, required=("path", "class")))
    if broken := next((record for record in records if record.surplus), None):
        raise InvalidError(
            f"Line {broken.line} has more cells than the header. Put quotes around a name "
            "with a comma in it, and give each of an image's classes a row of its own."
        )
    records = [record for record in records if record.cells["class"]]
    matches = collection.find_named([Named.in_row(record.cells) for record in records])
    rows = collection.catalog.rows_of([match.image for match in matches if match.image])
    groups: dict[str, list[int]] = {}
    unmatched = []
    for record, match in zip(records, matches, strict=True):
        if match.image:
            groups.setdefault(record.cells["class"], []).append(rows[match.image])
        else:
            unmatched.append(f"Line {record.line}, {record.cells['path'][:200]}: {match.reason}")
    if unmatched and not groups:
        raise InvalidError(f"No row names an image of this folder. {unmatched[0]}")
    return Classes.of(groups, usable), unmatched
