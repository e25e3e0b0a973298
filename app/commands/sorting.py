"""`morelike sort`, `morelike classes` and `morelike doubts`: searches that sort into classes."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InvalidError, NotFoundError
from ..service.inputs import read_file
from ..service.opening import Service, up_to_date, visiting
from ..service.searches import Start
from ..service.shapes import EVERY
from ..service.sorted_items import DoubtedClasses
from ..service.sorting import ChangeOfClasses, FromFolders, as_csv, names_in
from ..spelling import as_cell, as_text_cell
from ..validation import parsed
from ..wording import counted
from .limits import LimitOptions, takes_limits
from .options import DataDir, Exclude, Folder, ModelName, settings_from
from .output import print_bytes
from .saved import Which, say_imported
from .terminal import ask_for_sorting_model, progress_bar, say

_NO_CLASS = "(none of these)"


def _repeated(flag: str, metavar: str, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=f"{text} May be repeated.")


@takes_limits
def sort(
    limits: LimitOptions,
    folder: Folder,
    names: Annotated[
        list[str] | None, _repeated("--class", "NAMES", "Classes, with commas.")
    ] = None,
    examples: Annotated[
        list[str] | None, _repeated("--example", "NAME=IMAGE", "A class, and one of its images.")
    ] = None,
    from_folders: Annotated[
        str | None,
        typer.Option(metavar="PARENT", help="Label images by its subfolders. . is FOLDER itself."),
    ] = None,
    from_search: Annotated[
        list[str] | None, _repeated("--from-search", "ID|NAME", "Take its marks as a class.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="LABELS.csv", help="With the columns path and class.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The search's.")] = None,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Start a search that sorts, and print its id. Teach it in the page, or export it as it is."""
    if not (names or examples or from_folders is not None or from_search or labels):
        raise InvalidError(
            "Give the classes, with --class, --example, --from-folders, --from-search or --labels."
        )
    start = parsed(Start, name=name, classes=names_in(*names or []), from_folders=from_folders)
    shown = _pairs(examples, "--example NAME=IMAGE")
    settings = settings_from(locals())
    scope_in = limits.checked(settings)
    table = read_file(labels, settings) if labels else None
    with up_to_date(settings, progress_bar, "if first", ask_for_sorting_model) as service:
        service.classes.require_new_name(start.title)
        found = {
            "scope": scope_in(service),
            "class_examples": _by_class(shown, service),
            "from_searches": list(map(service.searches.find_search, from_search or [])),
        }
        start = parsed(Start, **dict(start) | found)
        if table is None:
            search_id = service.searches.create_search(start).id
        else:
            imported = service.labels.import_labels(start, table, strict=True)
            search_id = imported.search
            say_imported(imported)
            for row in imported.unmatched:
                say(f"Line {row.line}, {row.value[:200]!r}: {row.reason}", "yellow")
        state, progress = (
            service.searches.get_search(search_id),
            service.results.get_progress(search_id),
        )
    say(f"Classes: {len(state.classes or ()):,}. Labels: {state.pools.relevant:,}.")
    say(progress.message)
    if state.pools.relevant > state.pools.unlabelled:
        say(f"`morelike doubts` with --search {search_id} lists the labels that may be wrong.")
    print_bytes([f"{search_id}\n".encode()])


def classes(
    folder: Folder,
    which: Which = None,
    add: Annotated[list[str] | None, _repeated("--add", "NAMES", "Add classes.")] = None,
    rename: Annotated[list[str] | None, _repeated("--rename", "OLD=NEW", "Rename one.")] = None,
    merge: Annotated[list[str] | None, _repeated("--merge", "FROM=INTO", "Merge two.")] = None,
    remove: Annotated[
        list[str] | None, _repeated("--remove", "NAME", "Remove one, and take its labels off.")
    ] = None,
    from_folders: Annotated[
        str | None,
        typer.Option(metavar="PARENT", help="Label the unlabelled images by its subfolders."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest round.")] = False,
    confusion: Annotated[
        bool, typer.Option("--confusion", help="Print what each class's labels are taken for.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Change the classes of a search that sorts, and print their counts as CSV."""
    change = parsed(
        ChangeOfClasses,
        add=names_in(*add or []),
        rename=dict(_pairs(rename, "--rename OLD=NEW")),
        merge=dict(_pairs(merge, "--merge FROM=INTO")),
        remove=remove or [],
    )
    changes = bool(add or rename or merge or remove) or from_folders is not None
    if undo and changes:
        raise InvalidError("Undo a change or make one, not both.")
    with visiting(settings_from(locals()), only_reads=not (changes or undo)) as service:
        search_id = service.searches.find_search(which)
        if changes:
            service.classes.change_classes(search_id, change)
            if from_folders is not None:
                service.classes.label_by_folders(
                    search_id, parsed(FromFolders, parent=from_folders)
                )
        elif undo:
            undone = service.labels.undo_round(search_id)
            say(undone.message or f"Took back {counted(len(undone.undone), 'label')}.")
        _say_notice(service, search_id)
        if confusion:
            pairs = service.classes.get_confusion(search_id).items
            rows = [(_cell(e.class_name), _cell(e.taken_for), e.count) for e in pairs]
            return _print_table("class,taken_for,count", rows)
        counts = service.classes.list_classes(search_id, exact=True)
    if counts.unsorted:
        say(f"Nothing speaks for any class yet, so {counted(counts.unsorted, 'image')} have none.")
    listed = [*counts.items, *[counts.none] * bool(counts.none.total)]
    return _print_table(
        "class,labelled,predicted,total",
        ((_cell(each.name), each.labelled, each.predicted, each.total) for each in listed),
    )


def doubts(folder: Folder, which: Which = None, data_dir: DataDir = None) -> None:
    """Print the labels that are probably wrong as CSV, the most doubtful first."""
    with visiting(settings_from(locals())) as service:
        search_id = service.searches.find_search(which)
        found = service.labels.list_doubts(search_id, EVERY)
        _say_notice(service, search_id)
    say(f"Labels that are probably wrong: {found.total:,}.")
    if not isinstance(found, DoubtedClasses):
        labels = ((as_cell(e.path), e.label, f"{e.doubt:.3f}") for e in found.items)
        return _print_table("path,label,doubt", labels)
    return _print_table(
        "path,class,suggestion,doubt",
        (
            (as_cell(e.path), _cell(e.class_name, ""), _cell(e.suggestion, ""), f"{e.doubt:.3f}")
            for e in found.items
        ),
    )


def _say_notice(service: Service, search_id: str) -> None:
    if notice := service.searches.get_search(search_id).notice:
        say(notice, "yellow")


def _pairs(given: list[str] | None, form: str) -> list[tuple[str, str]]:
    pairs = [each.partition("=")[::2] for each in given or []]
    if not all(first and second for first, second in pairs):
        raise InvalidError(f"Write it as {form}.")
    return pairs


def _by_class(examples: list[tuple[str, str]], service: Service) -> dict[str, list[str]]:
    by_class: dict[str, list[str]] = {}
    images = service.images.find_images([path for _, path in examples])
    for (name, path), image in zip(examples, images, strict=True):
        if image is None:
            raise NotFoundError(f"No image of the folder has the path {path!r}.")
        by_class.setdefault(name, []).append(image)
    return by_class


def _cell(name: str | None, none: str = _NO_CLASS) -> str:
    return none if name is None else as_text_cell(name)


def _print_table(header: str, rows: Iterable[Sequence[object]]) -> None:
    print_bytes(piece.removeprefix(BOM_UTF8) for piece in as_csv(header, rows))
