"""`morelike arrivals`: print a saved search's new matches, as from cron."""

import logging
from contextlib import nullcontext
from typing import Annotated

import typer

from ..service.arrivals import LISTS
from ..service.exports import Format
from ..service.opening import summarise_searches, up_to_date
from ..wording import notes
from .options import DataDir, Folder, settings_from
from .output import Null, Relative, destination, format_option
from .saved import Which
from .terminal import console, progress_bar


def arrivals(
    folder: Folder,
    which: Which = None,
    mark_reviewed: Annotated[
        bool, typer.Option("--mark-reviewed", help="Those that are printed are no longer new.")
    ] = False,
    form: Annotated[Format | None, format_option(LISTS, Format.PATHS)] = None,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
) -> None:
    """Index what is new, and print the matches that came since a search was last reviewed."""
    to = destination(form, None, null, None, relative, Format.PATHS)
    # A saved search goes by its collection's model, whatever MORELIKE_MODEL says.
    settings = settings_from(locals()).model_copy(update={"model": None})
    summarise_searches(settings)  # refuses a folder that was never indexed, before indexing it
    if not console.is_terminal:  # cron mails whatever is said
        notes.setLevel(logging.WARNING)
    display = progress_bar if console.is_terminal else lambda: nullcontext(lambda _: None)
    with up_to_date(settings, display, "if first") as service:
        service.arrivals.write(service.searches.find_search(which), to, mark_reviewed)
