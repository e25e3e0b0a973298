"""The `morelike` command."""

import gc
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from .commands.arrivals import arrivals
from .commands.backup import backup
from .commands.datasets import dataset, table
from .commands.duplicates import duplicates
from .commands.evaluate import evaluate
from .commands.flags import Command, Group
from .commands.import_vectors import import_vectors
from .commands.index import index
from .commands.keywords import keywords
from .commands.overview import overview
from .commands.read_metadata import read_metadata
from .commands.regions import export_boxes, import_boxes, imported_boxes, tile
from .commands.reproduce import reproduce
from .commands.saved import export, import_labels, searches
from .commands.search import apply, search
from .commands.serve import serve
from .commands.sorting import classes, doubts, sort
from .commands.stopping import unwinding_on_sigterm
from .commands.terminal import escape_what_cannot_be_printed, print_notes, say
from .errors import MorelikeError

gc.freeze()  # what was imported stays, so neither a collection nor the exit need visit it

app = typer.Typer(
    cls=Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for command in (
    serve,
    index,
    import_vectors,
    read_metadata,
    overview,
    search,
    searches,
    sort,
    classes,
    doubts,
    arrivals,
    export,
    dataset,
    table,
    keywords,
    import_labels,
    import_boxes,
    imported_boxes,
    export_boxes,
    tile,
    apply,
    duplicates,
    evaluate,
    reproduce,
    backup,
):
    app.command(cls=Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"morelike {version('morelike')}")
        raise typer.Exit


@app.callback()
def _about(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the images you mean by marking a few of them."""


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it repeats what is raised
    print_notes()
    escape_what_cannot_be_printed()
    if sys.platform != "linux":
        # There faiss and PyTorch each bring an OpenMP, and the second to start would abort.
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    try:
        with unwinding_on_sigterm():
            app(prog_name="morelike")
    except MorelikeError as error:
        say(f"morelike: {error}", "red")
        sys.exit(1)
