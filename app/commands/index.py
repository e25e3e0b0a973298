"""`morelike index`"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from ..errors import ConflictError
from ..settings import Settings
from .options import (
    DataDir,
    Exclude,
    Folder,
    MaxMegapixels,
    ModelName,
    Unexclude,
    WorkerCount,
    option,
    settings_from,
)
from .terminal import follow_indexing, summarise

if TYPE_CHECKING:
    from ..indexing.collection import Collection


def index(
    folder: Folder,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
    unexclude: Unexclude = None,
    workers: WorkerCount = None,
    max_megapixels: MaxMegapixels = None,
    cluster: Annotated[str | None, option("cluster", metavar="ADDRESS")] = None,
) -> None:
    """Index what is new in a folder, and exit."""
    settings = settings_from(
        folder=folder,
        data_dir=data_dir,
        model=model,
        exclude=exclude,
        unexclude=unexclude,
        workers=workers,
        max_megapixels=max_megapixels,
        cluster=cluster,
    )
    with indexed(settings) as collection:
        summarise(collection)


@contextmanager
def indexed(settings: Settings) -> Iterator["Collection"]:
    """Open a collection and bring it up to date, showing progress."""
    from ..indexing.collection import open_collection

    with open_collection(settings) as collection:
        bring_up_to_date(collection)
        yield collection


def bring_up_to_date(collection: "Collection") -> None:
    upkeep = collection.upkeep
    upkeep.start(keep_watching=False)
    follow_indexing(collection)
    collection.slot.settled.wait(0 if upkeep.fault else None)
    if trouble := upkeep.offline or upkeep.fault or collection.slot.failure:
        raise ConflictError(trouble)
