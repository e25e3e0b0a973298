"""Pictures from outside the collection, and boxes drawn on any picture."""

import secrets
from pathlib import Path
from typing import Self

from pydantic import model_validator

from ..constants import MAX_UPLOADS_KEPT, PREVIEW_SIDE
from ..errors import ConflictError, NotFoundError
from ..indexing.collection import Collection
from .boxes import Box
from .settings import ImageId
from .store import QueryPicture

_QUERY_SIDE = 768


class Region(Box):
    """Part of an image or an upload, in fractions of its width and height from the top left."""

    image: ImageId | None = None
    upload: ImageId | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.image is None) == (self.upload is None):
            raise ValueError("a box needs either an image or an upload")
        return self


class Uploads:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._db = collection.database

    def add(self, data: bytes) -> tuple[str, int, int]:
        """Keep a picture, without its metadata. Returns its id, width and height."""
        self._require_support()
        picture = self._collection.pictures.render(data, PREVIEW_SIDE, lossless=True)
        upload_id = secrets.token_hex(8)
        with self._db.transaction():
            added = self._db.execute("INSERT INTO uploads VALUES (?, ?)", [upload_id, picture.data])
            oldest_kept = (added.lastrowid or 0) - MAX_UPLOADS_KEPT
            self._db.execute("DELETE FROM uploads WHERE rowid <= ?", [oldest_kept])
        return upload_id, picture.width, picture.height

    def get(self, upload_id: str) -> bytes:
        png: bytes | None = self._db.value("SELECT png FROM uploads WHERE id = ?", [upload_id])
        if png is None:
            raise NotFoundError(f"There is no upload with the id {upload_id[:40]!r}.")
        return png

    def query_picture(self, source: str | Region) -> QueryPicture:
        """Return what a search keeps of an upload, given by its id, or of a box."""
        self._require_support()
        pictures, catalog = self._collection.pictures, self._collection.catalog

        def kept(picture: Path | bytes, box: Box | None = None) -> bytes:
            place = box.fractions if box else None
            return pictures.render(picture, _QUERY_SIDE, place, lossless=True).data

        if isinstance(source, str):
            return QueryPicture(kept(self.get(source)))
        box = source.model_dump_json(include=set(Box.model_fields))
        if source.image is None:
            upload = self.get(source.upload or "")
            return QueryPicture(kept(upload, source), box, whole=kept(upload))
        image = catalog.image(source.image)
        png = kept(pictures.location(image), source)
        return QueryPicture(png, box, image.row, image.version)

    def _require_support(self) -> None:
        if not self._collection.reads_pictures:
            raise ConflictError(
                self._collection.status.model.failure
                or "Uploads and boxes need the model that made this collection's vectors. "
                "Name it with --model."
            )
