"""`morelike dataset` and `morelike table`"""

from pathlib import Path
from typing import Annotated

import typer

from ..service.datasets import DatasetOptions, dataset_destination
from ..service.exports import Format
from ..service.opening import visiting
from ..validation import parsed
from .options import DataDir, Folder, settings_from
from .output import Output, destination
from .saved import Which
from .terminal import progress_bar


def dataset(
    folder: Folder,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A new folder or .zip; or a .csv, for the table alone."
        ),
    ],
    which: Which = None,
    split: Annotated[
        str, typer.Option(metavar="A/B/C", help="The shares of train, val and test.")
    ] = DatasetOptions().split,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed deals anew.")] = 0,
    together: Annotated[
        str | None,
        typer.Option(metavar="WHAT", help="Keep each folder, top_folder or camera in one split."),
    ] = None,
    test_marked: Annotated[
        bool, typer.Option("--test-marked", help="Test only on images that you marked.")
    ] = False,
    marked: Annotated[bool, typer.Option("--marked", help="Only images that you marked.")] = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="0-1", help="Leave out what the model is less sure of.")
    ] = 0,
    with_none: Annotated[
        bool, typer.Option("--with-none", help="Make a class of “none of these”.")
    ] = False,
    placing: Annotated[
        str,
        typer.Option("--as", metavar="HOW", help="A folder holds copies, symlinks or hardlinks."),
    ] = "copies",
    data_dir: DataDir = None,
) -> None:
    """Export a search as class folders in train, val and test, with no duplicate across them."""
    given = locals()
    options = parsed(DatasetOptions, **{name: given[name] for name in DatasetOptions.model_fields})
    to = dataset_destination(output, placing)
    with visiting(settings_from(given)) as service, progress_bar() as report:
        service.datasets.write_dataset(service.searches.find_search(which), options, to, report)


def table(
    folder: Folder,
    which: Annotated[
        list[str] | None,
        typer.Option("--search", "-s", metavar="ID|NAME", help="May be repeated. Default: all."),
    ] = None,
    output: Output = None,
    data_dir: DataDir = None,
) -> None:
    """Join several searches in one table: a row for every image, and columns for each search."""
    to = destination(None, output, False, None, False, Format.CSV)
    with visiting(settings_from(locals())) as service:
        service.datasets.write_joined(list(map(service.searches.find_search, which or ())), to)
