"""A folder of pictures, open for searching."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ..arrays import Floats
from ..errors import InvalidError, NotFoundError, UnreadableError
from ..service.exports import Format
from ..service.images import SetName
from ..service.inputs import read_file
from ..service.keywords import KeywordReport, TakeBack, UndoKeywords
from ..service.limits import InScope, Limits, Scope
from ..service.opening import Service
from ..service.searches import SearchSettings, Start
from ..service.shapes import EVERY
from ..settings import Settings
from ..validation import parsed
from .connection import Connection
from .items import Duplicate, Gallery, Image
from .labels import Named, find_ids, require_ids
from .overview import Overview
from .regions import BoxesAndTiles
from .search import Search
from .sorting import Sorting


def open(
    folder: str | os.PathLike[str],
    data_dir: str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    *,
    progress: bool = True,
    **settings: Any,
) -> "Images":
    """Index what is new in a folder, and open it.

    `model` is a hub name, a folder or "none". By default it is the collection's own. Other
    keywords are settings, such as `exclude` or `workers`. Beside a running server, this uses what
    the server has indexed.
    """
    given = {"folder": folder, "data_dir": data_dir, "model": model and os.fspath(model)} | settings
    chosen = parsed(Settings, **{name: value for name, value in given.items() if value is not None})
    return Images(Connection(chosen, progress))


class Images(BoxesAndTiles):
    """A collection as it was when last indexed. Close it, or use it in a `with` block."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def index(self) -> None:
        """Take in the files that were added, changed or removed since. Searches carry on.

        Beside a server, this takes in what the server has indexed so far.
        """
        self._connection.reopen()

    def search(
        self,
        examples: Named | Iterable[Named] = (),
        *,
        text: str | None = None,
        boxes: Iterable[tuple[Named, Sequence[float]]] = (),
        classes: Iterable[str] | Mapping[str, Iterable[Named]] | None = None,
        from_searches: Iterable[Search | str] | None = None,
        **settings: Any,
    ) -> Search:
        """Start a search, which is stored.

        `examples` in the collection count as relevant, and may also be files outside it. Each of
        `boxes` is an image with (x, y, width, height), in fractions from its top left. Other
        keywords are the search's settings, such as `name`, `batch_size`, `seed` or `scope`.

        `classes` (names, or each name with its examples), `from_folders` or `from_searches` make
        it a `Sorting`.
        """
        with self._connection() as service:
            sources = _sources(service, _listed(examples))
            start = parsed(
                Start,
                examples=[each["image"] for each in sources if "image" in each],
                uploads=[each["upload"] for each in sources if "upload" in each],
                boxes=[_region(service, box) for box in boxes],
                text=text,
                **_class_sources(service, classes, from_searches),
                **settings,
            )
            return self._stored(service, service.searches.create_search(start).id)

    def searches(self) -> list[Search]:
        """The stored searches, the most recently changed first. The page's are among them."""
        with self._connection() as service:
            found = service.searches.list_searches(EVERY).items
            return [self._stored(service, each.id) for each in found]

    def resume(self, which: str | None = None) -> Search:
        """Return the stored search with this name or id."""
        with self._connection() as service:
            return self._stored(service, service.searches.find_search(which))

    def vectors(self, name: SetName | None = None) -> tuple[list[str], Floats]:
        """Return the images' paths in order, and an (images, d) array.

        `name` is "model", "appearance" (colour and texture) or "imported". By default it is the
        model's, if there is one.
        """
        with self._connection() as service:
            return service.images.get_vectors(name)

    def table(self, searches: Iterable[Search | str] = ()) -> list[dict[str, Any]]:
        """A row for every image, with columns for each of these searches, or for all."""
        with self._connection() as service:
            named = [searches] if isinstance(searches, str | Search) else searches
            ids = [
                s.id if isinstance(s, Search) else service.searches.find_search(s) for s in named
            ]
            return list(service.datasets.joined(ids).records())

    def apply(
        self, concept: str | os.PathLike[str], scope: Mapping[str, Any] | None = None
    ) -> list[dict[str, Any]]:
        """Rows for a DataFrame: a concept file's matches here, or a sorter's classes."""
        with self._connection() as service:
            data = read_file(Path(concept).expanduser(), service.settings)
            within = parsed(SearchSettings, scope=scope).scope
            listed = b"".join(service.exports.stream_applied(data, within, Format.JSON))
        return list(json.loads(listed)["items"])

    def duplicates(self, across: Sequence[str] = ()) -> list[Gallery[Duplicate]]:
        """The groups of identical files and edited copies, each with its best file first.

        With two subfolders as `across`, only the groups that have files in both.
        """
        with self._connection() as service:
            typed = [across] if isinstance(across, str) else map(os.fspath, across)
            folders = service.duplicates.folders(*typed)
            service.duplicates.finish(self._connection.reporter())
            service.duplicates.require_complete()
            groups = service.duplicates.list_duplicates(EVERY, 0, *folders).items
        return [Gallery(Duplicate.wrap(self._connection, f) for f in g.items) for g in groups]

    def overview(self) -> Overview:
        """The main `groups` of images, and the `timeline`."""
        return Overview(self._connection)

    def skipped(self) -> dict[str, str]:
        """The files that look like pictures but could not be read, each with the reason."""
        with self._connection() as service:
            return {each.path: each.reason for each in service.indexing.list_skipped(EVERY).items}

    def under(self, folder: str = "") -> Gallery[Image]:
        """The images anywhere under a subfolder, in path order."""
        with self._connection() as service:
            found = service.images.list_images(EVERY, folder=folder).items
        if folder and not found:
            raise NotFoundError(f"No image is under {folder!r}.")
        return Gallery(Image.wrap(self._connection, each) for each in found)

    def take_back_keyword(self, keyword: str, *, dry_run: bool = False) -> KeywordReport:
        """Take a keyword out of the sidecars wherever morelike wrote it, and only there."""
        wanted = parsed(TakeBack, keyword=keyword, dry_run=dry_run)
        with self._connection() as service:
            return service.keywords.take_back_keyword(wanted)

    def undo_keywords(self, *, dry_run: bool = False) -> KeywordReport:
        """Reverse the last run of keywords that changed a sidecar."""
        with self._connection() as service:
            return service.keywords.undo_keywords(UndoKeywords(dry_run=dry_run))

    def limits(self) -> Limits:
        """The cameras and keywords here, and how many images have a date, a rating and so on."""
        with self._connection() as service:
            return service.limits.get_limits(EVERY)

    def count(self, **scope: Any) -> InScope:
        """How many images a scope would leave, and how many it would drop for having no value."""
        with self._connection() as service:
            return service.limits.count_scope(parsed(Scope, **scope))

    def close(self) -> None:
        self._connection.close()

    def __getitem__(self, path: Named) -> Image:
        with self._connection() as service:
            found = service.images.get_image(*require_ids(service, [path]))
        return Image.wrap(self._connection, found)

    def __contains__(self, path: Named) -> bool:
        with self._connection() as service:
            return find_ids(service, [path]) != [None]

    def __iter__(self) -> Iterator[Image]:
        with self._connection() as service:
            pages = service.images.pages_of_images()
        while True:
            with self._connection():
                page = next(pages, None)
            if page is None:
                return
            yield from (Image.wrap(self._connection, each) for each in page)

    def __len__(self) -> int:
        with self._connection() as service:
            return service.images.list_images(0).total

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Images({str(self._connection.root)!r})"

    def _stored(self, service: Service, search_id: str) -> Search:
        kind = Sorting if service.searches.sorts(search_id) else Search
        return kind(self._connection, search_id)


def _listed(named: Named | Iterable[Named]) -> list[Named]:
    return [named] if isinstance(named, str | os.PathLike | Image) else list(named)


def _class_sources(
    service: Service, classes: Iterable[str] | None, searches: Iterable[Search | str] | None
) -> dict[str, Any]:
    if isinstance(classes, str) or isinstance(searches, str | Search):
        raise InvalidError("Give classes and from_searches as lists.")
    given: dict[str, Any] = {"classes": None if classes is None else list(classes)}
    if isinstance(classes, Mapping):
        given["class_examples"] = {
            n: require_ids(service, _listed(its)) for n, its in classes.items()
        }
    if searches is not None:
        find = service.searches.find_search
        given["from_searches"] = [s.id if isinstance(s, Search) else find(s) for s in searches]
    return given


def _sources(service: Service, named: list[Named]) -> list[dict[str, Any]]:
    """Each is an image of the collection, or else a file to upload."""
    return [
        {"image": image_id} if image_id else {"upload": _upload(service, Path(str(each)))}
        for each, image_id in zip(named, find_ids(service, named), strict=True)
    ]


def _upload(service: Service, file: Path) -> str:
    if not file.is_file():
        raise NotFoundError(f"{str(file)!r} is neither an image of the collection nor a file.")
    try:
        return service.searches.upload_picture(read_file(file, service.settings)).id
    except UnreadableError as error:
        raise UnreadableError(f"{file}: {error}") from None


def _region(service: Service, given: Any) -> dict[str, Any]:
    try:
        image, (x, y, width, height) = given
    except (TypeError, ValueError):
        raise InvalidError("Give boxes as [(image, (x, y, width, height))].") from None
    return _sources(service, [image])[0] | {"x": x, "y": y, "width": width, "height": height}
