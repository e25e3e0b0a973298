"""`morelike keywords`: tag a search's matches for a photo manager."""

from typing import Annotated, get_args

import typer

from ..errors import InvalidError
from ..service.keywords import (
    NewKeywords,
    Program,
    TakeBack,
    UndoKeywords,
    list_changes,
    require_complete,
    say_outcome,
)
from ..service.opening import visiting
from ..validation import parsed
from ..wording import notes
from .options import DataDir, Folder, settings_from
from .output import DryRun, print_bytes
from .saved import Which


def keywords(
    folder: Folder,
    which: Which = None,
    keyword: Annotated[
        str,
        typer.Option(
            "--keyword",
            "-k",
            show_default=False,
            help="Such as dog, or 'Animals|dog'. For a search that sorts, the classes' parent.",
        ),
    ] = "",
    program: Annotated[
        str,
        typer.Option(
            "--for",
            metavar="PROGRAM",
            help=f"Decides the sidecars' names: {', '.join(get_args(Program))}.",
        ),
    ] = "any",
    top: Annotated[int | None, typer.Option(min=1, metavar="K", help="The best K images.")] = None,
    marked: Annotated[bool, typer.Option("--marked", help="Only those that you marked.")] = False,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="For a search that sorts: leave out the doubtful.")
    ] = 0,
    dry_run: DryRun = False,
    take_back: Annotated[
        bool, typer.Option("--take-back", help="Take the keyword out wherever morelike wrote it.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Reverse the last run only.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Merge a keyword into the XMP sidecars of a search's matches, and list what changed."""
    if undo and (which or keyword or top or marked or min_confidence or take_back):
        raise InvalidError("--undo reverses the last run, whichever it was. Give it alone.")
    if take_back and (not keyword or which or top or marked or min_confidence or program != "any"):
        raise InvalidError("--take-back covers every search and sidecar. Give it with -k alone.")
    options = {"top": top, "marked": marked, "min_confidence": min_confidence, "dry_run": dry_run}
    wanted = parsed(NewKeywords, keyword=keyword, program=program.lower(), **options)
    with visiting(settings_from(locals()), only_reads=dry_run) as service:
        if undo:
            report = service.keywords.undo_keywords(UndoKeywords(dry_run=dry_run))
        elif take_back:
            report = service.keywords.take_back_keyword(TakeBack(keyword=keyword, dry_run=dry_run))
            if not (report.changed or report.left_alone):
                notes.warning(f"No sidecar has “{keyword}”, spelt just so, from morelike.")
        else:
            search_id = service.searches.find_search(which)
            report = service.keywords.write_keywords(search_id, wanted, aloud=True)
    print_bytes(list_changes(report))
    say_outcome(report)
    require_complete(report)
