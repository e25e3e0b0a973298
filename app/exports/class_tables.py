"""Tables with a row for every image: of one search, or of several side by side."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from typing import Any

import numpy as np

from ..catalog.images import Image
from ..catalog.triggers import trigger_leaders
from ..chunks import chunked
from ..indexing.collection import Collection
from ..paths import folder_of
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..spelling import as_cell, as_list_cell, as_text_cell
from .classes import Classes, every_class, looked_up, names_of, said_of
from .details import DETAIL_COLUMNS, detail_cells, detail_fields
from .listings import as_csv
from .presence import Presence

_FACTS = f"taken_at,trigger,folder,companions,copies,id,{DETAIL_COLUMNS}"
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Table:
    """Each image with the cells under `headings`. Its path goes first, and its facts last."""

    headings: Sequence[str]
    rows: Iterable[tuple[Image, Sequence[object]]]
    files: Presence

    @property
    def missing(self) -> list[str]:
        return sorted(self.files.missing.values())

    @cached_property
    def _triggers(self) -> dict[int, int]:
        rows, leaders = trigger_leaders(self.files.collection.database)
        return dict(zip(rows.tolist(), leaders.tolist(), strict=True))

    def as_csv(self) -> Iterator[bytes]:
        header = io.StringIO()
        csv.writer(header, lineterminator="").writerow(map(as_text_cell, self.headings))
        spelt = cache(as_text_cell)  # classes and folders repeat
        rows = (
            (
                number,
                as_cell(image.path),
                *(spelt(cell) if isinstance(cell, str) else cell for cell in cells),
                image.taken_at,
                self._triggers.get(image.row, image.row),
                spelt(folder_of(image.path)),
                as_list_cell(image.companions),
                as_list_cell(image.copies),
                image.id,
                *detail_cells(image),
            )
            for number, (image, cells) in enumerate(self.rows)
        )
        return as_csv(f"row,path,{header.getvalue()},{_FACTS}", rows)

    def records(self) -> Iterator[dict[str, Any]]:
        for image, cells in self.rows:
            yield {
                "path": image.path,
                **dict(zip(self.headings, cells, strict=True)),
                "taken_at": image.taken_at,
                "trigger": self._triggers.get(image.row, image.row),
                "folder": folder_of(image.path),
                "companions": image.companions,
                "copies": image.copies,
                "id": image.id,
                **detail_fields(image),
            }

    def as_json(self) -> Iterator[bytes]:
        yield b'{"items": ['
        records, total = self.records(), 0
        for page in chunked(records, _ROWS_AT_ONCE):
            yield (("," if total else "") + "\n" + ",\n".join(map(json.dumps, page))).encode()
            total += len(page)
        missing = {"missing": self.missing} if self.missing else {}
        yield f"\n], {json.dumps({'total': total} | missing)[1:]}\n".encode()


def class_table(classes: Classes, **more: Sequence[object]) -> Table:
    """`more` are further columns, with a cell for each image."""
    rows = (
        (image, (said.name, said.confidence, said.by, *(cells[at] for cells in more.values())))
        for at, (image, said) in enumerate(classes.each())
    )
    return Table(("class", "confidence", "by", *more), rows, classes.files)


def joined_table(searches: Sequence[Search], collection: Collection) -> Table:
    """The images in any of the searches' scopes. A search that finds says 1 or 0."""
    known = [every_class(search, collection) for search in searches]
    anywhere = looked_up(
        known[0], np.flatnonzero(np.bincount(np.concatenate([e.rows for e in known])))
    )
    listed = Classes.on_disk((), anywhere, collection, ResolvedScope())

    def columns(at: int) -> Iterator[tuple[object, ...]]:
        finds = searches[at].classes is None
        for said in said_of(names_of(searches[at]), looked_up(known[at], listed.of.rows)):
            yield (
                int(said.name == "relevant") if finds and said.by else said.name,
                said.confidence,
                said.by,
            )

    cells = (sum(each, ()) for each in zip(*map(columns, range(len(searches))), strict=True))
    rows = zip(listed.files.images(listed.of.rows), cells, strict=True)
    return Table(_headings(searches), rows, listed.files)


def _headings(searches: Sequence[Search]) -> list[str]:
    taken, headings = {"row", "path", "place", *_FACTS.split(",")}, list[str]()
    for search in searches:
        title = search.settings.title or search.record.id
        for number in count(1):
            name = title if number == 1 else f"{title} {number}"
            if taken.isdisjoint(three := (name, f"{name}_confidence", f"{name}_by")):
                break
        taken.update(three)
        headings += three
    return headings
