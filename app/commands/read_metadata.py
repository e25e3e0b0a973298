"""`morelike read-metadata`"""

from ..service.opening import read_imported_metadata
from ..wording import counted
from .options import DataDir, Folder, WorkerCount, settings_from
from .terminal import progress_bar, say


def read_metadata(folder: Folder, data_dir: DataDir = None, workers: WorkerCount = None) -> None:
    """Read the dates, cameras, ratings, keywords and places of an imported collection."""
    settings = settings_from(locals())
    with progress_bar() as report:
        read, total = read_imported_metadata(settings, report)
    say(f"Read the metadata of {counted(read, 'image')}.")
    if read < total:
        say(f"The files of {total - read:,} were not found, or could not be read.", "yellow")
