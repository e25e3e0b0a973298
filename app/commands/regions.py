"""`morelike import-boxes`, `morelike export-boxes` and `morelike tile`."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from rich import filesize
from rich.prompt import Confirm

from ..constants import MAX_TILE_SIDE, MIN_CONFIDENCE, MIN_TILE_SIDE, TILE_SIDE
from ..errors import InvalidError
from ..service.box_exports import BoxChoice, BoxFormat
from ..service.inputs import read_file
from ..service.opening import catch_up, visiting
from ..service.regions import ImportedDetections, NewDetections, NewTiling
from ..settings import Settings
from ..spelling import on_one_line
from ..validation import parsed
from ..wording import counted
from .options import DataDir, Folder, settings_from
from .output import print_lines
from .terminal import console, progress_bar, say


def import_boxes(
    file: Annotated[Path, typer.Argument(metavar="BOXES.json", help="COCO's or MegaDetector's.")],
    folder: Folder,
    min_confidence: Annotated[
        float | None,
        typer.Option(min=0, max=1, help=f"Default: the file's advice, else {MIN_CONFIDENCE}."),
    ] = None,
    strip: Annotated[
        str, typer.Option(metavar="START", help="Take this off the start of the file's paths.")
    ] = "",
    under: Annotated[
        str, typer.Option(metavar="SUBFOLDER", help="The subfolder in which its paths begin.")
    ] = "",
    data_dir: DataDir = None,
) -> None:
    """Import a detector's boxes as regions, and list the paths that matched nothing."""
    settings = settings_from(locals())
    if file.is_dir():
        raise InvalidError("Name the detector's file first, and then the folder of pictures.")
    given = {"min_confidence": min_confidence, "strip": strip, "folder": under}
    new = NewDetections.of_file(file, **given)
    data = read_file(file, settings, "max_boxes_mb")
    with visiting(settings, only_reads=False) as service:
        done = service.regions.import_boxes(data, new)
    _report(done)
    if done.encoded:
        _finish(settings)


def imported_boxes(
    folder: Folder,
    remove: Annotated[
        int | None, typer.Option(min=0, max=2**62, metavar="ID", help="Take this import back.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """List the imports of a detector's boxes, or take one back."""
    with visiting(settings_from(locals()), only_reads=remove is None) as service:
        if remove is not None:
            service.regions.remove_boxes(remove)
            say(f"Import {remove} was taken back.")
        imports = service.regions.list_imported_boxes().imports
    lines = [f"{'id':>4}  {'imported (UTC)':<16}  {'boxes':>9}  {'images':>9}  floor  name"]
    lines += [
        f"{each.id:>4}  {each.created_at[:16]}  {each.boxes:>9}  {each.images:>9}  "
        f"{each.min_confidence:>5g}  {on_one_line(each.name)}"
        for each in imports
    ]
    print_lines(lines)


def export_boxes(
    folder: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, or a .zip.")],
    which: Annotated[
        list[str] | None,
        typer.Option("--search", "-s", metavar="ID|NAME", help="Repeat it for several classes."),
    ] = None,
    form: Annotated[BoxFormat, typer.Option("--format", "-f", help="What to write.")] = "coco",
    split: Annotated[
        str | None,
        typer.Option(metavar="A/B/C", help="Train, val and test. Default: 80/20/0 for YOLO only."),
    ] = None,
    together: Annotated[
        str | None,
        typer.Option(metavar="folder|top_folder|camera", help="Keep each of these in one split."),
    ] = None,
    marked: Annotated[bool, typer.Option("--marked", help="Only those marked relevant.")] = False,
    no_imported: Annotated[
        bool, typer.Option("--no-imported", help="Leave out a detector's boxes.")
    ] = False,
    proposed: Annotated[
        bool, typer.Option("--proposed", help="Add the coarse region of matches without a box.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Export the boxes on a search's matches as COCO, YOLO or crops, with a class each search."""
    choices = {"format": form, "split": split, "together": together, "marked": marked}
    with visiting(settings_from(locals())) as service, progress_bar() as report:
        find = service.searches.find_search
        ids = [find(each) for each in which] if which else [find(None)]
        choice = parsed(
            BoxChoice, search=ids, imported=not no_imported, proposed=proposed, **choices
        )
        service.box_exports.write(choice, output.expanduser(), report)


def tile(
    folder: Folder,
    side: Annotated[
        int | None,
        typer.Option(
            min=MIN_TILE_SIDE,
            max=MAX_TILE_SIDE,
            metavar="PIXELS",
            help=f"A tile's side. Default: as before, else {TILE_SIDE}.",
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Start without asking.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Delete the tiles.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Say what tiling the large pictures would cost, and then do it: small things are found."""
    if off and side:
        raise InvalidError("Choose --side or --off, not both.")
    settings = settings_from(locals())
    with visiting(settings, only_reads=False) as service:
        now = service.regions.get_tiling()
        if off:
            service.regions.stop_tiling()
            return say(f"The tiles are deleted, which frees {filesize.decimal(now.bytes)}.")
        side = side or now.side or TILE_SIDE
        if side != now.side:
            cost = service.regions.plan_tiling(side)
            if not cost.images:
                raise InvalidError(f"No picture is large enough for tiles of {side} pixels.")
            say(
                f"{counted(cost.images, 'large image')} would get {counted(cost.tiles, 'tile')} of "
                f"{side} pixels. That takes about {timedelta(seconds=round(cost.seconds))} here, "
                f"and {filesize.decimal(cost.bytes)} of disk."
            )
            can_ask = sys.stdin.isatty() and console.is_terminal
            if not (yes or (can_ask and Confirm.ask("Start?", console=console, default=False))):
                return say("Nothing was changed. Add --yes to start.")
            service.regions.start_tiling(NewTiling(side=side))
    return _finish(settings)


def _finish(settings: Settings) -> None:
    is_done = catch_up(settings, progress_bar)
    say("The regions are ready." if is_done else "The running morelike is making the regions.")


def _report(done: ImportedDetections) -> None:
    say(
        f"Import {done.id}: {done.boxes:,} boxes on {counted(done.images, 'image')}, "
        f"from a confidence of {done.min_confidence:g}."
    )
    for number, words in (
        (done.empty, "Images without a box"),
        (done.below_floor, "Boxes below that confidence"),
        (done.unusable, "Crowds, and boxes with no category or outside their image"),
        (done.failed, "Images that the detector could not read"),
        (done.unmatched_total, "Paths that matched nothing"),
    ):
        if number:
            say(f"  {words}: {number:,}.")
    if not done.encoded:
        say("Without a model, boxes only limit a search (--detected) and are exported.", "yellow")
    print_lines(f"{on_one_line(e.path)}\t{e.reason}" for e in done.unmatched)
