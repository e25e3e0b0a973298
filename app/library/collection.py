"""An open collection: a folder of pictures and its data folder."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ..arrays import Floats
from ..assets import SAMPLE_IMAGES
from ..errors import ConflictError, ModelError, NotFoundError, StorageError
from ..settings import Settings
from .catalog import Catalog
from .database import FILE_NAME, FORMAT_VERSION, Database, peek, stored_format
from .imported import is_imported
from .location import data_folder_for, places_of
from .migration import migrate
from .parts import Parts
from .pictures import Pictures
from .snapshots import Snapshot
from .upkeep import Upkeep

_PLACES_REMEMBERED = 20


class InUseError(ConflictError):
    """Another process is serving or indexing this data folder."""


class Collection:
    def __init__(self, root: Path, settings: Settings, database: Database) -> None:
        self.root, self.settings, self.database = root, settings, database
        self.directory = database.path.parent
        self._parts = Parts(root, settings, database)
        self.catalog = Catalog(database)
        self.slot = self._parts.slot
        self.snapshots = self._parts.snapshots
        self.pictures = Pictures(self._parts)
        self.upkeep = Upkeep(self._parts)
        self.is_imported = is_imported(database)

    @property
    def reads_pictures(self) -> bool:
        """Whether a picture from outside can be turned into this collection's kind of vector."""
        return not self.is_imported or bool(self.slot.name and not self.slot.failure)

    def describe(self, picture: Path | bytes, snapshot: Snapshot) -> Floats:
        """Return the vector that a picture would have in this snapshot."""
        model = self.slot.model_behind(snapshot.features) if snapshot.has("model") else None
        found = self.pictures.extract(picture, for_model=model is not None)
        pieces = [found.appearance] if snapshot.has("colour") else []
        if model and found.model_pixels is not None:
            pieces.append(self._checked(model.embed_images(found.model_pixels[None])[0], snapshot))
        return np.concatenate(pieces)

    def embed_phrase(self, phrase: str, snapshot: Snapshot) -> Floats:
        model = self.slot.model_behind(snapshot.features)
        return self._checked(model.embed_text(phrase), snapshot)

    def load_as_indexed(self) -> None:
        """Make the collection searchable as it was last indexed, without looking at its folder."""
        self._parts.stores.verify()
        self.slot.open_store()
        self.slot.remember = False
        self.slot.locate()
        self.snapshots.publish()

    def close(self) -> None:
        self.upkeep.close()
        self.pictures.close()

    def _checked(self, vector: Floats, snapshot: Snapshot) -> Floats:
        size = snapshot.vectors.blocks[-1].size
        if len(vector) != size:
            raise ModelError(
                f"The model {self.slot.name} gives {len(vector)} numbers for each picture, but "
                f"this collection's vectors have {size}. Name the model that made them."
            )
        return vector


def find_collection(settings: Settings) -> tuple[Path, Path]:
    """Return the folder of pictures and its data folder, which may not exist yet."""
    root = (settings.folder or SAMPLE_IMAGES).expanduser().resolve()
    return root, data_folder_for(root, settings)


def find_indexed(settings: Settings) -> tuple[Path, Path]:
    """Like `find_collection`, for a collection that must exist."""
    root, directory = find_collection(settings)
    if not (directory / FILE_NAME).exists():
        raise NotFoundError(f"{root} has not been indexed yet. Run `morelike index` on it first.")
    return root, directory


@contextmanager
def own_data_folder(root: Path, directory: Path) -> Iterator[Database]:
    """Open a data folder as the one process that indexes it, and note where its pictures are."""
    with ExitStack() as stack:
        with _opening(directory):
            stack.enter_context(_owners_lock(directory))
            migrate(directory)
        database = stack.enter_context(closing(Database(directory)))
        others = [place for place in database.fact("places", []) if place != str(root)]
        database.set_fact("places", [str(root), *others][:_PLACES_REMEMBERED])
        yield database


@contextmanager
def open_collection(settings: Settings) -> Iterator[Collection]:
    """Open a collection for indexing and searching. `upkeep.start` sets it going."""
    root, directory = find_collection(settings)
    if not root.is_dir() and not _is_known(root, directory):
        raise NotFoundError(
            f"{root} is a file, not a folder." if root.exists() else f"There is no folder {root}."
        )
    with own_data_folder(root, directory) as database:
        collection = Collection(root, settings, database)
        try:
            yield collection
        finally:
            collection.close()


@contextmanager
def visit_collection(settings: Settings) -> Iterator[Collection]:
    """Open a collection as it was last indexed. Works beside a running server."""
    root, directory = find_indexed(settings)
    _migrate_for_visit(directory)
    collection = Collection(root, settings, Database(directory))
    try:
        collection.load_as_indexed()
        yield collection
    finally:
        collection.close()
        collection.database.close()


def _migrate_for_visit(directory: Path) -> None:
    if stored_format(directory) == FORMAT_VERSION:
        return
    with _opening(directory):
        if (found := stored_format(directory)) == FORMAT_VERSION:
            return
        try:
            with _owners_lock(directory):
                migrate(directory)
        except InUseError:
            raise ConflictError(
                f"An older morelike is using the data folder {directory} (format {found}; this "
                f"one reads {FORMAT_VERSION}). Stop it, and try again."
            ) from None


@contextmanager
def _opening(directory: Path) -> Iterator[None]:
    """Take turns, so that a command waits for another's migration instead of being refused."""
    try:
        stored_format(directory)  # a newer folder is refused before anything is put into it
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(directory / "opening.lock"):
            yield
    except OSError as error:
        raise StorageError(f"Cannot use {directory} as the data folder: {error}.") from error


@contextmanager
def _owners_lock(directory: Path) -> Iterator[None]:
    lock = FileLock(directory / "morelike.lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InUseError(f"Another morelike is using the data folder {directory}.") from None
    try:
        yield
    finally:
        lock.release()


def _is_known(root: Path, directory: Path) -> bool:
    if not stored_format(directory):
        return False
    with peek(directory) as connection:
        return str(root) in places_of(connection)
