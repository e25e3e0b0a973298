"""An open collection: a folder of pictures and its data folder."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..assets import SAMPLE_IMAGES
from ..catalog.data_folder import InUseError, own_data_folder, visit_data_folder
from ..catalog.database import FILE_NAME, Database, peek, refuse_if_lost, stored_format
from ..catalog.exclusions import stored_patterns, wanted_patterns
from ..catalog.identity import read_identity
from ..catalog.images import Catalog
from ..catalog.imported import is_imported
from ..catalog.location import data_folder_for
from ..errors import ConflictError, ModelError, NotFoundError
from ..settings import Settings
from ..vectors.snapshots import Snapshot
from .parts import Parts
from .pictures import Pictures
from .supervisor import Upkeep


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

    def shortfall(self, snapshot: Snapshot) -> str | None:
        """Say why a search of this snapshot is not a search of the whole collection."""
        count = int(np.count_nonzero(self.catalog.present()))
        remedy = "Run `morelike index` on the folder, or wait for its server to finish."
        if snapshot.count < count:
            return f"Only {snapshot.count:,} of the {count:,} images have vectors. {remedy}"
        if count and self.slot.was_complete and not snapshot.has("model"):
            return f"Vectors of the model {self.slot.name} are lacking, so none was used. {remedy}"
        return None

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
        refuse_if_lost(directory)
        raise NotFoundError(f"{root} has not been indexed yet. Run `morelike index` on it first.")
    return root, directory


@contextmanager
def open_collection(settings: Settings) -> Iterator[Collection]:
    """Open a collection for indexing and searching. `upkeep.start` sets it going."""
    root, directory = find_collection(settings)
    if not root.is_dir() and not _is_known(root, directory):
        raise NotFoundError(
            f"{root} is a file, not a folder." if root.exists() else f"There is no folder {root}."
        )
    with ExitStack() as stack:
        try:
            database = stack.enter_context(own_data_folder(root, directory, settings))
        except InUseError:
            _refuse_new_exclusions(root, directory, settings)
            raise
        collection = stack.enter_context(closing(Collection(root, settings, database)))
        collection.pictures.update_exclusions()
        yield collection


@contextmanager
def visit_collection(settings: Settings, only_reads: bool = False) -> Iterator[Collection]:
    """Open a collection as it was last indexed. Works beside a running server.

    With `only_reads`, a backup is left exactly as it is.
    """
    root, directory = find_indexed(settings)
    with (
        visit_data_folder(root, directory, settings, only_reads) as database,
        closing(Collection(root, settings, database)) as collection,
    ):
        collection.load_as_indexed()
        yield collection


def _refuse_new_exclusions(root: Path, directory: Path, settings: Settings) -> None:
    """A search would go on as a visitor, and show what it was told to keep out."""
    if settings.exclude or settings.unexclude:
        with visit_data_folder(root, directory, settings) as database:
            stored = stored_patterns(database)
        if wanted_patterns(stored, root, settings) != stored:
            raise ConflictError(
                f"Another morelike is using the data folder {directory}. "
                "Stop it to change the exclusions."
            )


def _is_known(root: Path, directory: Path) -> bool:
    if not stored_format(directory):
        return False
    with peek(directory) as connection:
        return str(root) in read_identity(connection).places
