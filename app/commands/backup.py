"""`morelike backup`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import DataDir, Folder, settings_from
from .terminal import say


def backup(
    folder: Folder,
    target: Annotated[Path, typer.Argument(help="A new folder to hold the backup.")],
    data_dir: DataDir = None,
) -> None:
    """Copy a collection's searches and labels, also while it is being served."""
    from ..catalog.backup import back_up
    from ..indexing.collection import find_indexed

    _, directory = find_indexed(settings_from(folder=folder, data_dir=data_dir))
    back_up(directory, target.expanduser())
    say(f"Saved {target}. To restore it, put it in the place of {directory}.")
