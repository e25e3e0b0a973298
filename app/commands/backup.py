"""`morelike backup`"""

from pathlib import Path
from typing import Annotated

import typer

from ..service.opening import back_up_collection
from .options import DataDir, Folder, settings_from
from .terminal import say


def backup(
    folder: Folder,
    target: Annotated[Path, typer.Argument(help="A new folder to hold the backup.")],
    data_dir: DataDir = None,
) -> None:
    """Copy a collection's searches and labels, also while it is being served."""
    settings = settings_from(locals())
    directory = back_up_collection(settings, target.expanduser())
    say(f"Saved {target}. To restore it, put it in the place of {directory}.")
