"""An open collection: a folder of pictures and its data folder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..assets import SAMPLE_IMAGES
from ..catalog.data_folder import InUseError, own_data_folder, visit_data_folder
from ..catalog.database import Database, peek, refuse_if_lost, stored_format
from ..catalog.exclusions import stored_patterns, wanted_patterns
from ..catalog.identity import read_identity
from ..catalog.images import Catalog
from ..catalog.imported import is_imported
from ..catalog.location import data_folder_for
from ..catalog.naming import Match, Named, find_folders, find_named
from ..data_files import DATABASE
from ..encoders.pretrained import Model
from ..errors import ConflictError, ModelError, NotFoundError
from ..learning.evidence import Example
from ..learning.regions.source import Regions
from ..paths import escape, spellings_of, under_root
from ..settings import Settings
from ..vectors.snapshots import Snapshot
from .model_state import Keep
from .pictures import Pictures
from .supervisor import Status, Supervisor


class Collection:
    def __init__(self, root: Path, settings: Settings, database: Database, keep: Keep) -> None:
        self.root, self.settings, self.database = root, settings, database
        self.directory = database.path.parent
        self.catalog = Catalog(database)
        self.pictures = Pictures(root, settings, database)
        self.supervisor = Supervisor(root, settings, database, keep)
        self.snapshots = self.supervisor.snapshots
        self.is_imported = is_imported(database)
        self._root_as_given = (settings.folder or root).expanduser().absolute()

    @property
    def status(self) -> Status:
        return self.supervisor.status

    @property
    def reads_pictures(self) -> bool:
        """Whether a picture from outside can be turned into this collection's kind of vector."""
        return not self.is_imported or self.status.model.is_usable

    def find_named(self, rows: Sequence[Named]) -> list[Match]:
        return find_named(self.database, self._root_as_given, rows)

    def find_folders(self, typed: str) -> list[str]:
        return find_folders(self.database, self._root_as_given, typed)

    def row_of_file(self, file: Path) -> int | None:
        roots = spellings_of(self._root_as_given)
        inside = (under_root(place, roots) for place in reversed(spellings_of(file)))
        paths = [escape(path) for path in inside if path]
        rows = self.catalog.rows_at(paths)
        return next((rows[path] for path in paths if path in rows), None)

    def describe(self, picture: Path | bytes, snapshot: Snapshot) -> Example:
        """Return the vector that a picture would have in this snapshot, and its regions."""
        model = self._model_behind(snapshot) if snapshot.has("model") else None
        found = self.pictures.extract(picture, model.source.input if model else None)
        pieces, regions = [found.appearance] if snapshot.has("colour") else [], None
        if model and found.model_pixels is not None:
            seen = model.embed_with_regions(found.model_pixels[None], [(found.width, found.height)])
            pieces.append(self._checked(seen.vectors[0], snapshot))
            regions = Regions.of_one(seen.regions[0], seen.boxes[0])
        return Example(np.concatenate(pieces), regions)

    def embed_phrase(self, phrase: str, snapshot: Snapshot) -> Floats:
        return self._checked(self._model_behind(snapshot).embed_text(phrase), snapshot)

    def phrase_logit(self, snapshot: Snapshot) -> tuple[float, float] | None:
        return self._model_behind(snapshot).phrase_logit

    def shortfall(self, snapshot: Snapshot) -> str | None:
        """Say why a search of this snapshot is not a search of the whole collection."""
        model, count = self.status.model, int(np.count_nonzero(self.catalog.present()))
        remedy = "Run `morelike index` on the folder, or wait for its server to finish."
        if snapshot.count < count:
            return f"Only {snapshot.count:,} of the {count:,} images have vectors. {remedy}"
        if count and model.was_complete and not snapshot.has("model"):
            return f"Vectors of the model {model.name} are lacking, so none was used. {remedy}"
        return None

    def close(self) -> None:
        self.supervisor.stop()
        self.pictures.close()

    def _model_behind(self, snapshot: Snapshot) -> Model:
        """Return the model, provided that it is the one that made a snapshot's vectors."""
        model, made = self.supervisor.model(None), snapshot.sets[-1]
        if model.encoder is None:
            raise ModelError(model.text_remedy or "This collection has no model.")
        if made.revision not in (None, model.encoder.source.revision):
            raise ConflictError("The model has just changed. Try again in a moment.")
        return model.encoder

    def _checked(self, vector: Floats, snapshot: Snapshot) -> Floats:
        size = snapshot.vectors.blocks[-1].size
        if len(vector) != size:
            raise ModelError(
                f"The model {self.status.model.name} gives {len(vector)} numbers for each picture, "
                f"but this collection's vectors have {size}. Name the model that made them."
            )
        return vector


def find_collection(settings: Settings) -> tuple[Path, Path]:
    """Return the folder of pictures and its data folder, which may not exist yet."""
    root = (settings.folder or SAMPLE_IMAGES).expanduser().resolve()
    return root, data_folder_for(root, settings)


def find_indexed(settings: Settings) -> tuple[Path, Path]:
    """Like `find_collection`, for a collection that must exist."""
    root, directory = find_collection(settings)
    if not (directory / DATABASE).exists():
        refuse_if_lost(directory)
        raise NotFoundError(f"{root} has not been indexed yet. Run `morelike index` on it first.")
    return root, directory


@contextmanager
def open_collection(
    settings: Settings, keep: Keep = "always", ownership: ExitStack | None = None
) -> Iterator[Collection]:
    """Open a collection for indexing and searching. `supervisor.start` sets it going."""
    root, directory = find_collection(settings)
    if not root.is_dir() and not _is_known(root, directory):
        raise NotFoundError(
            f"{root} is a file, not a folder." if root.exists() else f"There is no folder {root}."
        )
    with ExitStack() as stack:
        try:
            database = stack.enter_context(own_data_folder(root, directory, settings, ownership))
        except InUseError:
            _refuse_new_exclusions(root, directory, settings)
            raise
        collection = stack.enter_context(closing(Collection(root, settings, database, keep)))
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
        closing(Collection(root, settings, database, "never")) as collection,
    ):
        collection.supervisor.load_as_indexed()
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
