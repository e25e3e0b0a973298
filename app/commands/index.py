"""`morelike index`"""

from typing import Annotated

from ..service.opening import indexed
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
from .terminal import progress_bar, summarise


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
    with indexed(settings_from(locals()), progress_bar) as service:
        summarise(service)
