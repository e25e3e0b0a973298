"""The list of duplicates, file by file. Identical files are one image, but each is listed."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from ..catalog.duplicates import copies_of, further_files, stored_judged
from ..catalog.images import Image
from ..decoding.kinds import kind_of
from ..indexing.collection import Collection
from ..paths import on_disk
from ..similar.duplicate_groups import group_duplicates
from ..similar.duplicate_verdicts import Flaw, Likeness
from ..spelling import as_cell
from .listings import as_csv


@dataclass(frozen=True)
class File:
    row: int
    path: str
    size: int
    content: bytes | int  # equal for identical files
    width: int | None = None  # None if the image's own serves
    height: int | None = None
    flaws: int = 0

    def as_image(self, image: Image) -> Image:
        size = self.width or image.width, self.height or image.height
        return replace(image, path=self.path, width=size[0], height=size[1], copies=[])

    @property
    def flaw_names(self) -> list[str]:
        return [str(flaw.name).lower() for flaw in Flaw(self.flaws)][::-1]


Group = list[File]  # the best first


def kind_of_copy(file: File, group: Group) -> Literal["best", "identical", "edited"]:
    if file is group[0]:
        return "best"
    return "identical" if file.content == group[0].content else "edited"


def duplicate_files(collection: Collection) -> list[Group]:
    """Return every group as far as is known, in the order of the best files' paths."""
    database = collection.database
    with database.reading():
        judged = stored_judged(database, Likeness.CHANGED)
        copies = copies_of(
            database, {row for first, second, _ in judged for row in (first, second)}
        )
        further = [
            File(row, path, size, content) for row, path, content, size in further_files(database)
        ]
    edited, flaws = group_duplicates(
        [j for j in judged if j[0] in copies and j[1] in copies], copies
    )
    files, groups = dict[int, Group](), list[Group]()
    for row, each in groupby(further, lambda file: file.row):
        by_kind = defaultdict[bool, Group](list)  # a RAW goes with its JPEG, and is no copy of it
        for file in each:
            by_kind[kind_of(file.path) == "raw"].append(file)
        files[row], *companions = (_links_last(same, collection) for same in by_kind.values())
        groups += companions
    for rows in edited:
        groups.append([])
        for copy in map(copies.__getitem__, rows):
            same = files.pop(copy.row, [File(copy.row, copy.path, copy.size, copy.row)])
            groups[-1] += [
                replace(file, width=copy.width, height=copy.height, flaws=flaws[copy.row])
                for file in same
            ]
    groups += files.values()
    return sorted((group for group in groups if len(group) > 1), key=lambda group: group[0].path)


def _links_last(files: Group, collection: Collection) -> Group:
    """Whoever keeps only the best copy must not be left with a link to nothing."""
    if len(files) < 2 or not os.path.islink(on_disk(collection.root, files[0].path)):
        return files
    return sorted(files, key=lambda file: os.path.islink(on_disk(collection.root, file.path)))


def only_across(groups: Sequence[Group], first: str, second: str) -> list[Group]:
    """Keep the groups that have files in both folders, and only those files."""
    inner_first = sorted((first, second), key=len, reverse=True)

    def side_of(file: File) -> str | None:
        return next((f for f in inner_first if not f or file.path.startswith(f"{f}/")), None)

    inside = ([file for file in group if side_of(file) is not None] for group in groups)
    return [group for group in inside if len(set(map(side_of, group))) > 1]


def duplicates_csv(groups: Sequence[Group], collection: Collection) -> Iterator[bytes]:
    def rows() -> Iterator[Sequence[object]]:
        for number, group in enumerate(groups, 1):
            images = collection.catalog.images(file.row for file in group)
            for file, image in zip(group, images, strict=True):
                shown, flaws = file.as_image(image), "|".join(file.flaw_names)
                facts = (shown.width, shown.height, file.size, shown.id)
                yield number, as_cell(file.path), kind_of_copy(file, group), flaws, *facts

    return as_csv("group,path,kind,flaws,width,height,bytes,id", rows())
