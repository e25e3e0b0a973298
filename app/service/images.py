"""Images, their folders, their pixels and their vectors. Files are served by id only."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from ..arrays import Floats
from ..constants import MAX_CROP_SIDE, MAX_PAGE_SIZE, THUMBNAIL_SIDE
from ..decoding.kinds import media_type
from ..errors import DamagedError, NotFoundError
from ..learning.parallel import in_chunks
from ..paths import escape
from ..searches.boxes import Box
from ..searches.settings import PathText
from ..validation import parsed
from ..vectors.vector_set import SetName, side_by_side
from .shapes import Image, Limit, Offset, Page, UseCases

__all__ = ["Browsing", "SetName"]


class Folder(BaseModel):
    path: str
    name: str


class Browsing(UseCases):
    def list_images(
        self, limit: Limit = 100, offset: Offset = 0, folder: PathText = "", path: PathText = ""
    ) -> Page[Image]:
        """The images in path order: all, those anywhere under `folder`, or the one at `path`."""
        catalog = self._catalog
        if path:
            inside = path.startswith(f"{folder.strip('/')}/") or not folder.strip("/")
            found = catalog.images(catalog.rows_at([path]).values()) if inside else []
            found, total = found[offset : offset + limit], len(found)
        else:
            found, total = catalog.page(folder, limit, offset)
        self._collection.supervisor.prefer(np.array([image.row for image in found], np.int64))
        return Page(items=[Image.of(image) for image in found], total=total)

    def pages_of_images(self) -> Iterator[list[Image]]:
        """Every image in path order, without holding them all."""
        rows = self._catalog.rows_by_path()
        for start in range(0, len(rows), MAX_PAGE_SIZE):
            yield list(map(Image.of, self._catalog.images(rows[start : start + MAX_PAGE_SIZE])))

    def list_folders(
        self, limit: Limit = 100, offset: Offset = 0, parent: PathText = ""
    ) -> Page[Folder]:
        """The folders directly under `parent` that hold any image."""
        paths = self._catalog.subfolders(parent)
        items = [Folder(path=p, name=p.rpartition("/")[2]) for p in paths[offset : offset + limit]]
        return Page(items=items, total=len(paths))

    def get_image(self, image_id: str) -> Image:
        """One image, even if its file is missing."""
        return Image.of(self._catalog.image(image_id))

    def find_images(self, paths: list[str]) -> list[str | None]:
        """Return the id at each exact path: under the folder, or else as the system takes it."""
        plain = [(p if p.isprintable() else escape(p)).removeprefix("./") for p in paths]
        known = self._catalog.rows_at(plain)
        rows = [
            known[key] if key in known else self._collection.row_of_file(Path(path))
            for key, path in zip(plain, paths, strict=True)
        ]
        ids = {i.row: i.id for i in self._catalog.images(row for row in rows if row is not None)}
        return [None if row is None else ids[row] for row in rows]

    def list_burst(self, image_id: str, limit: Limit = 100, offset: Offset = 0) -> Page[Image]:
        """The near-identical shots that this image belongs with, itself included."""
        shots = self._catalog.burst(self._catalog.image(image_id).row)
        return Page(items=[Image.of(s) for s in shots[offset : offset + limit]], total=len(shots))

    def get_thumbnail(self, image_id: str) -> bytes:
        """An upright sRGB JPEG of up to 480 pixels. It outlasts its file only if it has a label."""
        image = self._catalog.image(image_id)
        if image.missing and not self._searches.labels.any_is_on(image_id):
            raise NotFoundError(f"The file {image.path!r} is no longer in the collection.")
        return self._collection.pictures.thumbnail(image)

    def get_preview(self, image_id: str) -> bytes:
        """An upright sRGB JPEG of up to 2,048 pixels."""
        return self._collection.pictures.preview(self._catalog.image(image_id))

    def get_crop(
        self,
        image_id: str,
        x: float = 0,
        y: float = 0,
        width: float = 1,
        height: float = 1,
        side: Annotated[int, Field(ge=1, le=MAX_CROP_SIDE)] = THUMBNAIL_SIDE,
    ) -> bytes:
        """A box of the upright image as an sRGB JPEG of up to `side` pixels, never enlarged."""
        box = parsed(Box, x=x, y=y, width=width, height=height)
        return self._collection.pictures.crop(self._catalog.image(image_id), box.fractions, side)

    def get_original(self, image_id: str) -> tuple[Path, str, str]:
        """Return the file, its media type and its name."""
        image = self._catalog.image(image_id)
        location = self._collection.pictures.location(image)
        return location, media_type(location), image.path.rpartition("/")[2]

    def get_vectors(self, name: SetName | None) -> tuple[list[str], Floats]:
        """Return the paths of the images that can be searched, in order, and a vector for each."""
        snapshot = self._collection.snapshots.current()
        if snapshot.damage:
            raise DamagedError(snapshot.damage)
        sets = {each.name: each for each in snapshot.sets}
        if (name := name or snapshot.sets[-1].name) not in sets:
            raise NotFoundError(f"There are no {name!r} vectors here, only {' and '.join(sets)}.")
        rows, paths = self._catalog.in_path_order()
        usable = np.isin(rows, np.flatnonzero(snapshot.usable))
        rows, vectors = rows[usable], side_by_side([sets[name]], len(snapshot.usable))
        size = sum(block.size for block in vectors.blocks)
        taken = in_chunks(lambda chunk: vectors.take(rows[chunk]), len(rows), size)
        return list(compress(paths, usable.tolist())), taken
