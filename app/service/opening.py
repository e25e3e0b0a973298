"""Opening a collection: to serve it, to bring it up to date, or to visit it as it is."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path

from ..catalog.backup import back_up
from ..catalog.data_folder import InUseError, visit_data_folder
from ..catalog.database import damaged, is_damage, naming_damage, unsaved
from ..errors import ConflictError, ModelError
from ..indexing.collection import Collection, find_indexed, open_collection, visit_collection
from ..indexing.importing.job import import_collection
from ..indexing.importing.metadata import read_imported_metadata
from ..indexing.model_state import Keep
from ..learning.parallel import own_threads
from ..progress import Display
from ..searches.searches import Searches
from ..searches.store import SearchStore, Summary
from ..settings import Settings
from ..wording import notes
from .arrivals import Arriving
from .audits import Auditing
from .box_exports import BoxExporting
from .datasets import HandingOver
from .duplicates import Deduplicating
from .exports import Exporting
from .images import Browsing
from .keywords import Keywording
from .labels import Labelling
from .limits import Limiting
from .overview import Overviewing
from .regions import Refining
from .results import Ranking
from .searches import Searching
from .sorting import Classifying
from .status import Indexing, say_what_was_skipped

__all__ = [
    "Service",
    "damaged",
    "import_collection",
    "is_damage",
    "naming_damage",
    "read_imported_metadata",
    "unsaved",
]


class Service:
    def __init__(self, collection: Collection) -> None:
        self.collection, searches = collection, Searches(collection)
        self.root, self.directory = collection.root, collection.directory
        self.settings = collection.settings
        self.indexing, self.images = Indexing(searches), Browsing(searches)
        self.searches, self.labels = Searching(searches), Labelling(searches)
        self.results, self.audits = Ranking(searches), Auditing(searches)
        self.exports, self.classes = Exporting(searches), Classifying(searches)
        self.duplicates, self.datasets = Deduplicating(searches), HandingOver(searches)
        self.regions, self.box_exports = Refining(searches), BoxExporting(searches)
        self.keywords, self.arrivals = Keywording(searches), Arriving(searches)
        self.overview = Overviewing(searches)
        self.limits = Limiting(searches)

    def require_text(self) -> None:
        self.collection.status.model.require_text()


@contextmanager
def serving(settings: Settings) -> Iterator[Service]:
    """Keep a collection in step with its folder, in the background."""
    with open_collection(settings) as collection, own_threads():
        collection.supervisor.start(keep_watching=True)
        threading.Thread(target=_load_the_learner, daemon=True).start()
        yield Service(collection)


def _load_the_learner() -> None:
    """It takes a second, which the first search would otherwise wait for."""
    import_module("sklearn.svm")
    gc.freeze()  # or every full collection would pause a request to visit all of its objects


@contextmanager
def indexed(
    settings: Settings,
    display: Display = lambda: nullcontext(lambda _: None),
    keep: Keep = "always",
    check: Callable[[Service], None] | None = None,
    in_passing: bool = False,
) -> Iterator[Service]:
    """Index what is new, once `check` has passed. From then on, a server may start beside it."""
    ownership = ExitStack()
    with open_collection(settings, keep, ownership) as collection:
        service = Service(collection)
        if check:
            check(service)
        collection.supervisor.start(keep_watching=False, in_passing=in_passing)
        with display() as report:
            if troubles := service.indexing.follow(report):
                raise ConflictError(troubles[0])
        collection.supervisor.stop()
        ownership.close()
        yield service


@contextmanager
def up_to_date(
    settings: Settings,
    display: Display,
    keep: Keep,
    check: Callable[[Service], None] | None = None,
) -> Iterator[Service]:
    """As `indexed`. Beside a server, indexing is the server's job."""
    with ExitStack() as stack:
        try:
            service = stack.enter_context(indexed(settings, display, keep, check, in_passing=True))
        except InUseError:
            collection = stack.enter_context(visit_collection(settings))
            service = Service(collection)
            if check:
                check(service)
            snapshot, model = collection.snapshots.current(), collection.status.model
            if model.name and not snapshot.has("model"):
                raise ModelError(
                    model.failure
                    or "Another morelike has this folder open, and has not run the model "
                    f"{model.name} on it to the end. Wait for it, or stop it."
                ) from None
            notes.info(
                f"Another morelike has this folder open: using its {snapshot.count:,} images."
            )
            if shortfall := collection.shortfall(snapshot):
                notes.warning(shortfall)
        say_what_was_skipped(service.collection)
        yield service


def catch_up(settings: Settings, display: Display) -> bool:
    """Do the work that a visitor left. Return False if a server is there to do it."""
    with suppress(InUseError), indexed(settings.model_copy(update={"model": None}), display):
        return True
    return False


@contextmanager
def visiting(settings: Settings, only_reads: bool = True) -> Iterator[Service]:
    """A saved search is read with its collection's model, whatever MORELIKE_MODEL says."""
    with visit_collection(settings.model_copy(update={"model": None}), only_reads) as collection:
        yield Service(collection)


def summarise_searches(settings: Settings) -> list[Summary]:
    """Reads the database alone: no vector, and no model."""
    root, directory = find_indexed(settings)
    with visit_data_folder(root, directory, settings, only_reads=True) as database:
        return SearchStore(database).summaries()


def back_up_collection(settings: Settings, target: Path) -> Path:
    """Return the data folder."""
    _, directory = find_indexed(settings)
    back_up(directory, target)
    return directory
