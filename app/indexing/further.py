"""The model's pass over tiles and over a detector's boxes, which makes the further regions."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Pixels, Rows
from ..catalog.detections import ANY, boxes_by_row, rows_with
from ..catalog.images import Catalog
from ..catalog.sizes import rows_at_least
from ..constants import MAX_ENCODED_BOXES
from ..decoding.files import InaccessibleError
from ..decoding.picture import Box, Size
from ..decoding.workers import Workers
from ..encoders.crops import LEAST_TILED, CropJob, Crops, fit_crops, tiles_of, with_context
from ..encoders.pretrained import Model
from ..errors import UnreadableError
from ..paths import on_disk
from ..progress import Progress
from ..vectors.further_regions import DETECTED, REVISION, TILE_SIDE, FurtherFile
from ..vectors.vector_set import VectorSet
from .context import Context

REGIONS_OF_A_TILE = 24  # with the tile as a whole
_CROPS_AT_ONCE = 64  # or one image's, if they are more
_PUBLISHING_SECONDS = 30  # each time, open searches rank again


@dataclass(frozen=True)
class _Wanted:
    row: int
    size: Size
    boxes: Sequence[Box]


class FurtherEmbedder:
    def __init__(self, context: Context) -> None:
        self._context, self._task, self._db = context, context.task, context.database
        self._catalog = Catalog(self._db)
        self._checked: set[str] = set()
        self._unreadable: set[tuple[int, bytes | None]] = set()  # rows, with their contents

    def has_work(self) -> bool:
        vectors = self._context.model(0).vectors
        return vectors is not None and any(
            (file.key not in self._checked and len(file.places()))
            or len(self._waiting(file, vectors))
            for file in FurtherFile.in_use(self._db, vectors)
        )

    def run(self, model: Model, vectors: VectorSet) -> bool:
        """Return whether it finished. It gives way when its task is asked for again."""
        revision = self._db.fact(REVISION)
        for file in FurtherFile.in_use(self._db, vectors):
            if file.key not in self._checked and file.disown_damaged(self._task.check_stop):
                self._context.publish()
            self._checked.add(file.key)
            if len(rows := self._waiting(file, vectors)):
                finished = self._embed(model, file, rows, revision)
                self._context.publish()
                if not finished:
                    return False
        return True

    def _waiting(self, file: FurtherFile, vectors: VectorSet) -> Rows:
        if file.kind == DETECTED:
            rows = rows_with(self._db, ANY)
        else:
            rows = rows_at_least(self._db, LEAST_TILED * (self._db.fact(TILE_SIDE) or np.inf))
        if not len(rows):
            return rows
        present = self._catalog.present()
        wanted = present & vectors.file.valid(len(present))
        wanted[file.places()["row"]] = False
        for row, content in list(self._unreadable):
            wanted[row] &= self._catalog.contents_of(row) != content
        return np.sort(rows[wanted[rows]])

    def _embed(self, model: Model, file: FurtherFile, rows: Rows, revision: int | None) -> bool:
        done, due = len(file.places()), time.monotonic() + _PUBLISHING_SECONDS
        progress = Progress("boxes" if file.kind == DETECTED else "tiles", done + len(rows), done)
        self._task.report(progress)
        with closing(self._context.workers()) as workers:
            for group in self._groups(file, rows):
                cut = list(self._cut(model, file, group, workers))
                found = self._regions(model, file, cut)
                with self._db.transaction():
                    if self._db.fact(REVISION) != revision:  # these may be wanted no longer
                        return False
                    for (wanted, crops), regions in zip(cut, found, strict=True):
                        if self._catalog.contents_of(wanted.row) == crops.content_hash:
                            file.write({wanted.row: regions})
                self._task.report(progress := progress.plus(len(group)))
                if self._task.is_asked:
                    return False
                if time.monotonic() > due:
                    self._context.publish_if_due()
                    due = time.monotonic() + _PUBLISHING_SECONDS
        return True

    def _groups(self, file: FurtherFile, rows: Rows) -> Iterator[list[_Wanted]]:
        group: list[_Wanted] = []
        for row in rows.tolist():
            size = self._catalog.size_of(row)
            if file.kind == DETECTED:
                boxes = boxes_by_row(self._db, [row]).get(row, [])[:MAX_ENCODED_BOXES]
            else:
                boxes = tiles_of(size, self._db.fact(TILE_SIDE) or max(size))
            group += [_Wanted(row, size, boxes)] if boxes else []
            if sum(len(each.boxes) for each in group) >= _CROPS_AT_ONCE:
                yield group
                group = []
        if group:
            yield group

    def _cut(
        self, model: Model, file: FurtherFile, group: list[_Wanted], workers: Workers
    ) -> Iterator[tuple[_Wanted, Crops]]:
        def job(wanted: _Wanted) -> CropJob:
            boxes = wanted.boxes
            if file.kind == DETECTED:
                boxes = [with_context(box, wanted.size) for box in boxes]
            location = on_disk(self._context.root, self._catalog.path_of(wanted.row))
            max_pixels = self._context.settings.max_pixels
            return CropJob(location, max_pixels, model.source.input, wanted.size, boxes)

        for wanted, (_, crops) in zip(group, workers.map(fit_crops, map(job, group)), strict=True):
            if not isinstance(crops, UnreadableError):
                yield wanted, crops
            elif not isinstance(crops, InaccessibleError):  # as of an unplugged drive
                self._unreadable.add((wanted.row, self._catalog.contents_of(wanted.row)))

    def _regions(
        self, model: Model, file: FurtherFile, cut: list[tuple[_Wanted, Crops]]
    ) -> list[tuple[Floats, Floats]]:
        """Each image's vectors and boxes."""
        crops = [
            (pixels, box, wanted.size)
            for wanted, each in cut
            for pixels, box in zip(each.pixels, wanted.boxes, strict=True)
        ]
        found: list[tuple[Floats, Floats]] = []
        for start in range(0, len(crops), model.batch_size):
            self._task.check_stop()
            pixels, boxes, sizes = zip(*crops[start : start + model.batch_size], strict=True)
            if file.kind == DETECTED:
                vectors = model.embed_images(np.stack(pixels))
                found += zip(vectors[:, None], np.array(boxes, np.float32)[:, None], strict=True)
            else:
                found += embed_tiles(model, np.stack(pixels), boxes, sizes)
        remaining = iter(found)
        by_image = (zip(*(next(remaining) for _ in w.boxes), strict=True) for w, _ in cut)
        return [(np.concatenate(vectors), np.concatenate(boxes)) for vectors, boxes in by_image]


def embed_tiles(
    model: Model, pixels: Pixels, tiles: Sequence[Box], sizes: Sequence[Size]
) -> list[tuple[Floats, Floats]]:
    """Each tile's vectors, and their boxes in its image, whose size is in `sizes`."""
    places = np.array(tiles, np.float32)
    found = model.embed_with_regions(pixels, np.ceil(places[:, 2:] * sizes).astype(int).tolist())
    regions = []
    for place, whole, vectors, boxes in zip(
        places, found.vectors, found.regions, found.boxes, strict=True
    ):
        vectors = np.vstack([whole, vectors])
        boxes = np.vstack([place, boxes * np.tile(place[2:], 2) + [*place[:2], 0, 0]])
        kept = _most_unlike(vectors, REGIONS_OF_A_TILE)
        regions.append((vectors[kept], boxes[kept].astype(np.float32)))
    return regions


def _most_unlike(vectors: Floats, count: int) -> list[int]:
    """The first, and then each time the one that is least like those before."""
    likeness = np.einsum("id,jd->ij", vectors, vectors)
    kept = [0]
    while len(kept) < min(count, len(vectors)):
        kept.append(int(likeness[kept].max(axis=0).argmin()))
    return kept
