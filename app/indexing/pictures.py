"""An image's thumbnail, preview and original."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

import xxhash

from ..catalog.database import Database
from ..catalog.exclusions import stored_patterns, update_exclusions
from ..catalog.files import Files
from ..catalog.images import Catalog, Image
from ..constants import PREVIEW_SIDE, THUMBNAIL_SIDE
from ..decoding.kinds import media_type
from ..decoding.picture import Box
from ..decoding.rendering import Rendered, RenderJob, render
from ..decoding.workers import Workers
from ..encoders.extraction import Extract, Job, extract, hash_file
from ..encoders.pretrained import ModelInput
from ..errors import MorelikeError, NotFoundError, UnreadableError
from ..paths import on_disk, thumbnail_file
from ..scanning.exclusions import Exclusions
from ..scanning.walk import fingerprint_of
from ..scratch import replacing
from ..settings import Settings

_Job = TypeVar("_Job")
_Made = TypeVar("_Made")
_CROPS_KEPT, _LARGEST_CROP_KEPT = 256, 720  # tiles' close-ups: some 25 MB


class Pictures:
    """Decodes on request, in processes of its own, so that it never queues behind indexing."""

    def __init__(self, root: Path, settings: Settings, database: Database) -> None:
        self._root, self._settings, self._db = root, settings, database
        self._workers = Workers(settings.workers, settings.decode_seconds)
        self._exclusions_for = lru_cache(1)(partial(Exclusions, root))
        self._kept_crop = lru_cache(_CROPS_KEPT)(self._crop)

    @property
    def exclusions(self) -> Exclusions:
        return self._exclusions_for(tuple(stored_patterns(self._db)))

    def thumbnail(self, image: Image) -> bytes:
        self._refuse_excluded(image.path)
        path = self._thumbnail_path(image)
        with suppress(OSError):
            stored = path.read_bytes()
            if stored[:8] == xxhash.xxh3_64_digest(stored[8:]):
                return stored[8:]
        data = self.render(self.location(image), THUMBNAIL_SIDE).data
        # A full disk costs the cache, not the picture.
        with suppress(OSError), replacing(path) as scratch:
            scratch.write_bytes(xxhash.xxh3_64_digest(data) + data)
        return data

    def preview(self, image: Image) -> bytes:
        return self.render(self.location(image), PREVIEW_SIDE).data

    def crop(self, image: Image, box: Box, side: int) -> bytes:
        location = self.location(image)
        crop = self._kept_crop if side <= _LARGEST_CROP_KEPT else self._crop
        with suppress(FileNotFoundError):
            return crop(location, fingerprint_of(location.stat()), box, side)
        raise NotFoundError(f"The file {image.path!r} is missing.")

    def location(self, image: Image, path: str | None = None) -> Path:
        """Return where the image's main file is, or its copy or companion at `path`.

        Whatever has taken the file's place since it was indexed, such as a link to a private
        document, is refused.
        """
        path = path or image.path
        self._refuse_excluded(path)
        location = on_disk(self._root, path)
        indexed = Files(self._db).as_indexed(path)
        with suppress(OSError, MorelikeError):
            if not image.missing and location.is_file():
                if indexed is None:  # imported: there is only the file's own word to go by
                    if media_type(location).startswith("image/"):
                        return location
                elif (
                    fingerprint_of(location.stat()) == indexed[0]
                    or hash_file(location) == indexed[1]
                ):
                    return location
        raise NotFoundError(f"The file {path!r} is missing, or has changed since it was indexed.")

    def render(
        self, source: Path | bytes, side: int, box: Box | None = None, lossless: bool = False
    ) -> Rendered:
        job = RenderJob(source, self._settings.max_pixels, side, box, lossless)
        return self._workers.call(render, job)

    def extract(self, picture: Path | bytes, model_input: ModelInput | None) -> Extract:
        return self._workers.call(extract, Job(picture, self._settings.max_pixels, model_input))

    def call(self, function: Callable[[_Job], _Made], job: _Job) -> _Made:
        return self._workers.call(function, job)

    def map(
        self, function: Callable[[_Job], _Made], jobs: Iterable[_Job]
    ) -> Iterator[tuple[_Job, _Made | UnreadableError]]:
        return self._workers.map(function, jobs)

    def update_exclusions(self) -> None:
        """Follow the settings' exclusions, and erase the thumbnails of what they take out."""
        rows = update_exclusions(self._db, self._root, self._settings)
        for image in Catalog(self._db).images(rows):
            with suppress(OSError):
                self._thumbnail_path(image).unlink()

    def close(self) -> None:
        self._workers.close()

    def _crop(self, location: Path, _fingerprint: int, box: Box, side: int) -> bytes:
        return self.render(location, side, box).data

    def _refuse_excluded(self, path: str) -> None:
        exclusions = self.exclusions
        if exclusions.covers(path) or exclusions.covers_target(path):
            raise NotFoundError(f"The file {path!r} is excluded from the collection.")

    def _thumbnail_path(self, image: Image) -> Path:
        """Named by content, so a rotated file gets a new one; not .jpg, so no tool indexes it."""
        content = Catalog(self._db).contents_of(image.row)
        name = content.hex() if content else xxhash.xxh3_128_hexdigest(image.id.encode())
        return thumbnail_file(self._db.path.parent, name)
