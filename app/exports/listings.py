"""Exports that are text. Each yields its bytes piece by piece."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..catalog.images import Catalog, Image
from ..chunks import chunked
from ..paths import unescape
from ..searches.boxes import boxes_as_json
from ..searches.search import Search
from ..spelling import anchored, as_cell, as_list_cell, as_text_cell, on_one_line
from .details import DETAIL_COLUMNS, detail_cells, detail_fields
from .formats import Format
from .selection import Selection, labelled_images

_ROWS_AT_ONCE = 1000
_DECIMALS, _CHANCE_DECIMALS = 6, 3


def as_csv(header: str, rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    # Without a byte order mark, Excel garbles every name that is not ASCII. Programs that do not
    # expect one misread the first heading, so no table starts with a column that they need.
    yield f"{header}\r\n".encode("utf-8-sig")
    for page in chunked(rows, _ROWS_AT_ONCE):
        text = io.StringIO()
        csv.writer(text).writerows(page)
        yield text.getvalue().encode()


def results_csv(selection: Selection) -> Iterator[bytes]:
    rows = (
        (
            found.rank,
            as_cell(found.image.path),
            "" if found.score is None else f"{found.score:.{_DECIMALS}f}",
            found.label,
            found.prediction,
            found.image.taken_at,
            as_list_cell(found.image.companions),
            as_list_cell(found.image.copies),
            found.image.id,
            "" if found.chance is None else f"{found.chance:.{_CHANCE_DECIMALS}f}",
            *(vars(box).values() if box else [""] * 4),
            *detail_cells(found.image),
        )
        for found, box in selection.with_boxes()
    )
    header = "rank,path,score,label,prediction,taken_at,companions,copies,id,chance"
    return as_csv(f"{header},box_x,box_y,box_width,box_height,{DETAIL_COLUMNS}", rows)


def results_json(selection: Selection) -> Iterator[bytes]:
    head = {"total": len(selection.rows), "cut": selection.cut.score if selection.cut else None}
    missing = {"missing": selection.missing} if selection.missing else {}
    yield f'{json.dumps(head | missing)[:-1]}, "items": ['.encode()
    separator = "\n"
    for page in chunked(selection.with_boxes(), _ROWS_AT_ONCE):
        items = (
            {
                "rank": found.rank,
                "path": found.image.path,
                "score": found.score and round(found.score, _DECIMALS),
                "label": found.label,
                "prediction": found.prediction,
                "taken_at": found.image.taken_at,
                "companions": found.image.companions,
                "copies": found.image.copies,
                "id": found.image.id,
                "chance": found.chance and round(found.chance, _CHANCE_DECIMALS),
                "box": box and vars(box),
                **detail_fields(found.image),
            }
            for found, box in page
        )
        yield (separator + ",\n".join(map(json.dumps, items))).encode()
        separator = ",\n"
    yield b"\n]}\n"


def path_list(images: Iterable[Image], form: Format, root: Path | None) -> Iterator[bytes]:
    """Under a root, paths keep their bytes for local programs. Without one, lines are UTF-8."""
    every = (path for image in images for path in (image.path, *image.companions))
    for paths in chunked(every, _ROWS_AT_ONCE):
        if form is Format.PATHS0:
            yield os.fsencode("".join(f"{_located(path, root)}\0" for path in paths))
        elif root:
            yield os.fsencode("".join(f"{on_one_line(_located(p, root))}\n" for p in paths))
        else:
            yield "".join(f"{as_cell(path)}\n" for path in paths).encode()


def labels_csv(search: Search, catalog: Catalog) -> Iterator[bytes]:
    """Only a search that sorts has a column for classes, and only one with boxes for those."""
    boxes, sorts = search.boxes, search.classes is not None
    names = {entry.row: as_text_cell(entry.class_name or "") for entry in search.labelled if sorts}
    rows = (
        (number, as_cell(image.path), label, image.taken_at, image.id)
        + ((names[image.row],) if sorts else ())
        + ((boxes_as_json(boxes.get(image.row, ())),) if boxes else ())
        for image, label, number in labelled_images(search, catalog)
    )
    header = "round,path,label,taken_at,id" + (",class" if sorts else "")
    return as_csv(header + (",boxes" if boxes else ""), rows)


def _located(path: str, root: Path | None) -> str:
    return os.path.join(root, unescape(path)) if root else unescape(anchored(path))
