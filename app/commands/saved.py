"""`morelike searches`, `morelike export` and `morelike import-labels`: work on saved searches."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import ConflictError, InvalidError, NotFoundError
from ..settings import Settings
from .delivery import (
    TAUGHT,
    Delivery,
    Format,
    Keyword,
    Null,
    Output,
    Relative,
    choose_format,
    format_option,
    print_bytes,
)
from .inputs import choices_from, read_file
from .options import DataDir, Folder, settings_from
from .terminal import say

if TYPE_CHECKING:
    from ..searches.searches import Searches
    from ..searches.store import Session

Which = Annotated[
    str | None,
    typer.Option(
        "--search", "-s", metavar="ID|NAME", help="Which search, if the folder has several."
    ),
]


def searches(folder: Folder, data_dir: DataDir = None) -> None:
    """List a folder's searches, the most recently changed first."""
    with _visit(settings_from(folder=folder, data_dir=data_dir)) as found:
        lines = [f"{'id':<12}  {'changed (UTC)':<16}  relevant  irrelevant  name"]
        for session in _sessions(found):
            pools = found.open(session.id, keep=False).pools
            name = "".join(c if c.isprintable() else " " for c in _name(session))
            lines.append(
                f"{session.id}  {session.updated_at[:16]}  "
                f"{pools['relevant']:>8}  {pools['irrelevant']:>10}  {name}"
            )
    print_bytes(f"{line.rstrip()}\n".encode() for line in lines)


def export(
    folder: Folder,
    which: Which = None,
    form: Annotated[Format | None, format_option(Format, Format.CSV)] = None,
    output: Output = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="K", help="The best K images.")] = None,
    marked: Annotated[bool, typer.Option("--marked", help="Only those marked relevant.")] = False,
    keyword: Keyword = None,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
) -> None:
    """Export a search's matches (those marked relevant or above its cut), labels or concept."""
    from ..exports.selection import Select, select_from

    form = choose_format(form, output, null, Format.CSV)
    if top and marked:
        raise InvalidError("Choose --top or --marked, not both.")
    if form in TAUGHT and (top or marked):
        raise InvalidError(f"--format {form} holds every label. Leave out --top and --marked.")
    delivery = Delivery(form, output, keyword, relative)
    with _visit(settings_from(folder=folder, data_dir=data_dir)) as found:
        search = found.open(_choose(found, which))
        shortfall = None
        if form not in (Format.LABELS, Format.TRAINING) and not marked:
            search.round  # noqa: B018 - whether the phrase is in use shows only once it was tried
            notice = found.queries.notice(search.session, search.snapshot)
            shortfall = found.collection.shortfall(search.snapshot) or notice
        if shortfall and (form is Format.CONCEPT or (top and not search.round.concept.trained)):
            raise ConflictError(shortfall)
        if form in TAUGHT:
            delivery.send_teaching(search, found.collection)
        else:
            select: Select = "top" if top else "marked" if marked else "matches"
            selection = select_from(search, found.collection, select, top or 0)
            delivery.send_results(selection, found.collection)
        if shortfall:
            raise ConflictError(
                f"The export may lack pictures that you have not marked. {shortfall}"
            )


def import_labels(
    table: Annotated[
        Path, typer.Argument(metavar="LABELS.csv", help="With the columns path and label.")
    ],
    folder: Folder,
    which: Which = None,
    new: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start a new search of this name.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Import labels as one round of a search, and list the rows that matched nothing."""
    from ..searches import label_import
    from ..spelling import on_one_line

    if which and new is not None:
        raise InvalidError("Choose --search or --new, not both.")
    settings = settings_from(folder=folder, data_dir=data_dir)
    data = read_file(table, settings.max_upload_mb, "MORELIKE_MAX_UPLOAD_MB")
    with _visit(settings, only_reads=False) as found:
        search_id = _choose(found, which) if new is None else None
        sheet = label_import.read_labels(found.collection, data)
        if sheet.unmatched and not sheet.marks:
            first = sheet.unmatched[0]
            raise InvalidError(
                f"No row names an image of this folder, so nothing was imported. "
                f"Line {first.line}, {first.value[:200]}: {first.reason}"
            )
        with found.collection.database.transaction():
            search_id = search_id or found.store.create(choices_from(name=new))
            changed = found.labels.apply(search_id, sheet.marks, source="import").changed
    say(
        f"Labels imported into search {search_id}: {len(sheet.marks):,} ({changed:,} changed). "
        f"Rows without a label: {sheet.blank:,}. "
        f"Rows that matched nothing: {len(sheet.unmatched):,}."
    )
    print_bytes(
        f"{row.line}\t{on_one_line(row.value)}\t{row.reason}\n".encode() for row in sheet.unmatched
    )


@contextmanager
def _visit(settings: Settings, only_reads: bool = True) -> Iterator["Searches"]:
    from ..indexing.collection import visit_collection
    from ..searches.searches import Searches

    # A saved search is read with the model that its collection uses, whatever MORELIKE_MODEL says.
    with visit_collection(settings.model_copy(update={"model": None}), only_reads) as collection:
        yield Searches(collection)


def _sessions(found: "Searches") -> list["Session"]:
    total = found.store.page(0, 0)[1]
    return [found.store.get(search_id) for search_id in found.store.page(total, 0)[0]]


def _choose(found: "Searches", which: str | None) -> str:
    sessions = _sessions(found)
    fitting = [session for session in sessions if session.id == which] or [
        session for session in sessions if which is None or _name(session).lower() == which.lower()
    ]
    if len(fitting) == 1:
        return fitting[0].id
    if not sessions:
        raise NotFoundError("This folder has no search yet.")
    how_many = f"{len(fitting)} searches" if fitting else "no search"
    which_ones = f" called {which!r}" if which else ""
    raise NotFoundError(
        f"This folder has {how_many}{which_ones}. "
        "Pass --search with an id from `morelike searches`."
    )


def _name(session: "Session") -> str:
    return session.choices.name or session.choices.text or ""
