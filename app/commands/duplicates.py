"""`morelike duplicates`"""

from typing import Annotated

import typer

from ..service.exports import Destination, Format
from ..service.opening import up_to_date
from .options import DataDir, Exclude, Folder, WorkerCount, settings_from
from .output import Output, print_bytes
from .terminal import progress_bar


def duplicates(
    folder: Folder,
    across: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="Only groups with files in both of these subfolders."),
    ] = None,
    output: Output = None,
    data_dir: DataDir = None,
    model: Annotated[
        str, typer.Option(metavar="NAME|none", help="Run this model too. Duplicates need none.")
    ] = "none",
    exclude: Exclude = None,
    workers: WorkerCount = None,
) -> None:
    """List identical files and edited copies as CSV, the best of each group first."""
    to = Destination(Format.CSV, output, stream=print_bytes)
    with up_to_date(settings_from(locals()), progress_bar, "if first") as service:
        folders = service.duplicates.folders(*across or ())
        with progress_bar() as report:
            service.duplicates.finish(report)
        service.duplicates.write(to, folders)
