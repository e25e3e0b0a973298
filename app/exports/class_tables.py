"""Tables with a row for every image: of one search, or of several side by side."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Rows
from ..catalog.image_columns import image_columns, not_one_file
from ..catalog.triggers import trigger_leaders
from ..indexing.collection import Collection
from ..learning.sorting.verdicts import UNSORTED, Sorted
from ..paths import folder_of
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..spelling import as_cell, as_list_cell, as_text_cell
from .classes import Classes, every_class, looked_up, on_disk_by_path
from .details import DETAIL_COLUMNS, PLACE_DECIMALS, keywords_cell
from .listings import as_csv
from .presence import Presence

_FACTS = f"taken_at,trigger,folder,companions,copies,id,{DETAIL_COLUMNS}".split(",")
_ROWS_AT_ONCE = 2000
_CONFIDENCES = [*(thousandths / 1000 for thousandths in range(1001)), None]

_Page = dict[str, Any]  # each heading's cells


class Column(NamedTuple):
    """Its values, and for each row the place of its own among them."""

    values: Sequence[object]
    places: Rows

    def cells(self) -> list[Any]:
        return [self.values[place] for place in self.places.tolist()]


@dataclass(frozen=True)
class Table:
    """Each image's path goes before its `columns`, and its facts after them."""

    rows: Rows
    columns: Mapping[str, Column]
    files: Presence

    def as_csv(self) -> Iterator[bytes]:
        """The csv module looks at every character, which would take as long as all the rest."""
        headings = ["row", "path", *self.columns, *_FACTS]
        yield from as_csv(",".join(_quoted(list(map(as_text_cell, headings)))), ())
        numbers = map(str, count())
        for page in self._pages(_cell):
            page["row"] = list(islice(numbers, len(page["path"])))
            page["path"] = list(map(as_cell, page["path"]))
            page["trigger"] = list(map(str, page["trigger"]))
            page["taken_at"] = [time or "" for time in page["taken_at"]]
            for name, spell in _SPELLINGS.items():
                spelt = {value: spell(value) for value in set(page[name])}  # they repeat
                page[name] = list(map(spelt.__getitem__, page[name]))
            lines = zip(*(_quoted(page[name]) for name in headings), strict=True)
            yield ("\r\n".join(map(",".join, lines)) + "\r\n").encode()

    def records(self) -> Iterator[dict[str, Any]]:
        return chain.from_iterable(self._pages_of_records())

    def as_json(self) -> Iterator[bytes]:
        yield b'{"items": ['
        for number, page in enumerate(self._pages_of_records()):
            # A quotation mark inside a text is escaped, so only a record can start like this.
            lines = json.dumps(page)[1:-1].replace(', {"path": ', ',\n{"path": ')
            yield f"{',' if number else ''}\n{lines}".encode()
        missing = {"missing": sorted(self.files.missing.values())} if self.files.missing else {}
        yield f"\n], {json.dumps({'total': len(self.rows)} | missing)[1:]}\n".encode()

    def _pages_of_records(self) -> Iterator[list[dict[str, Any]]]:
        headings = ["path", *self.columns, *_FACTS[:-2], "place"]
        for page in self._pages(lambda value: value):
            page["keywords"] = [json.loads(each) if each else [] for each in page["keywords"]]
            page["copies"], page["companions"] = (map(list, page[n]) for n in _OTHER_FILES)
            page["place"] = [
                None if north is None else {"latitude": north, "longitude": east}
                for north, east in zip(page["latitude"], page["longitude"], strict=True)
            ]
            lines = zip(*map(page.__getitem__, headings), strict=True)
            yield [dict(zip(headings, cells)) for cells in lines]  # noqa: B905 - twice as quick

    def _pages(self, spell: Callable[[object], object]) -> Iterator[_Page]:
        database = self.files.collection.database
        triggers, (frames, leaders) = self.rows.copy(), trigger_leaders(database)
        in_one = np.isin(triggers, frames)
        triggers[in_one] = leaders[np.searchsorted(frames, triggers[in_one])]
        is_unusual = np.isin(self.rows, not_one_file(database))
        spelt = {n: np.array([*map(spell, c.values)], object) for n, c in self.columns.items()}
        for start in range(0, len(self.rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            page = image_columns(database, rows := self.rows[some])
            unusual = np.flatnonzero(is_unusual[some])
            page |= {name: [()] * len(rows) for name in _OTHER_FILES}
            for at, image in zip(unusual.tolist(), self.files.images(rows[unusual]), strict=True):
                page["path"][at] = image.path
                page["copies"][at] = tuple(image.copies)
                page["companions"][at] = tuple(image.companions)
            page["trigger"] = triggers[some].tolist()
            page["folder"] = list(map(folder_of, page["path"]))
            yield page | {n: spelt[n][c.places[some]].tolist() for n, c in self.columns.items()}


def _cell(value: object) -> str:
    return as_text_cell(value) if isinstance(value, str) else "" if value is None else str(value)


def _quoted(cells: list[str]) -> list[str]:
    """Spelling has left no line break in them."""
    if "," not in (every := "".join(cells)) and '"' not in every:
        return cells
    return ['"' + c.replace('"', '""') + '"' if "," in c or '"' in c else c for c in cells]


def _degrees(value: float | None) -> str:
    return _cell(value and round(value, PLACE_DECIMALS))


_OTHER_FILES = ("copies", "companions")
_SPELLINGS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("folder", "camera", "camera_serial", "rating"), _cell),
    **dict.fromkeys(_OTHER_FILES, as_list_cell),
    **dict.fromkeys(("latitude", "longitude"), _degrees),
    "keywords": lambda stored: keywords_cell(json.loads(stored or "[]")),
}


def class_table(classes: Classes, **more: Column) -> Table:
    said = dict(zip(("class", "confidence", "by"), _said(classes.names, classes.of), strict=True))
    return Table(classes.of.rows, said | more, classes.files)


def joined_table(searches: Sequence[Search], collection: Collection) -> Table:
    """The images in any of the searches' scopes. A search that finds says 1 or 0."""
    known = [every_class(search, collection) for search in searches]
    files = Presence(collection, ResolvedScope())
    anywhere = np.flatnonzero(np.bincount(np.concatenate([each.rows for each in known])))
    rows = on_disk_by_path(anywhere, files)
    columns = (
        _said((1, 0) if search.classes is None else search.classes, looked_up(each, rows))
        for search, each in zip(searches, known, strict=True)
    )
    return Table(rows, dict(zip(_headings(searches), chain(*columns), strict=True)), files)


def _said(names: Sequence[object], known: Sorted) -> tuple[Column, Column, Column]:
    """Each image's class, confidence and who said so. None of these has no name."""
    unsorted = known.classes == UNSORTED
    thousandths = np.rint(1000 * known.confidence.astype(np.float64))
    return (
        Column([*names, None, None], known.classes),
        Column(_CONFIDENCES, np.where(unsorted, -1, thousandths).astype(np.int16)),
        Column(("model", "person", None), np.where(unsorted, -1, known.by_person).astype(np.int8)),
    )


def _headings(searches: Sequence[Search]) -> list[str]:
    taken, headings = {"row", "path", "place", *_FACTS}, list[str]()
    for search in searches:
        title = search.settings.title or search.record.id
        for number in count(1):
            name = title if number == 1 else f"{title} {number}"
            if taken.isdisjoint(three := (name, f"{name}_confidence", f"{name}_by")):
                break
        taken.update(three)
        headings += three
    return headings
