"""`morelike import-vectors`"""

from pathlib import Path
from typing import Annotated

import typer

from ..service.opening import import_collection
from ..wording import counted
from .options import DataDir, settings_from
from .terminal import progress_bar, say


def import_vectors(
    vectors: Annotated[Path, typer.Argument(help="A .npy file with a row for each image.")],
    paths: Annotated[Path, typer.Argument(help="A text file with each row's path on a line.")],
    root: Annotated[
        Path, typer.Option(metavar="FOLDER", help="The folder of pictures. It may be out of reach.")
    ],
    data_dir: DataDir = None,
    append: Annotated[bool, typer.Option("--append", help="Add to an earlier import.")] = False,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The model that made the vectors. Turns on phrases and uploads."
        ),
    ] = None,
) -> None:
    """Make a collection from vectors that were computed elsewhere."""
    settings = settings_from({"folder": root, "data_dir": data_dir})
    with progress_bar() as report:
        outcome = import_collection(settings, vectors, paths, append, model, report)
    say(f"Imported {counted(outcome.added, 'image')}. The collection has {outcome.total:,}.")
    if not outcome.files_found:
        say(
            f"Their files are not under {root} now. Searching works without them, "
            "and pictures appear when they are there.",
            "yellow",
        )
    place = f" --data-dir {data_dir}" if data_dir else ""
    say(f"Open it with: morelike serve {root}{place}", "dim")
