"""Keeping each image's details up to date with its files and sidecars. Nothing is decoded."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from ..catalog.metadata import (
    files_and_sidecars,
    store_details,
    store_sidecars,
    stored_sidecars,
    unread_rows,
)
from ..decoding.sidecar_details import Gathered, Source, gather
from ..encoders.extraction import Extract
from ..paths import on_disk
from ..progress import Progress
from ..scanning.walk import Sidecars
from .context import Context
from .task import in_commits


def note_sidecars(context: Context, changed: Mapping[str, Sidecars]) -> None:
    for group in in_commits(changed.items(), context.task, most=2000):
        with context.database.transaction():
            store_sidecars(context.database, group)


def sidecars_of(context: Context, picture: str) -> list[Path]:
    return [on_disk(context.root, each) for each in stored_sidecars(context.database, picture)]


def store_if_alone(context: Context, described: Mapping[int, Extract]) -> None:
    """An image of one file need not be opened again. Call inside a transaction."""
    alone = [
        (row, found.gathered)
        for row, found in described.items()
        if len(files_and_sidecars(context.database, row)) == 1
    ]
    store_details(context.database, alone)


def read_unread(context: Context) -> bool:
    """Return whether any details changed. A file that is out of reach waits for the next scan."""
    database, rows = context.database, unread_rows(context.database).tolist()
    if not rows:
        return False
    context.task.report(progress := Progress("metadata", len(rows)))
    changed = False
    with closing(context.workers()) as workers:
        outcomes = workers.map(gather, (_sources(context, row) for row in rows))
        for group in in_commits(zip(rows, outcomes, strict=True), context.task, most=1000):
            read = [(row, found) for row, (_, found) in group if isinstance(found, Gathered)]
            with database.transaction():
                changed |= store_details(database, read)
            context.task.report(progress := progress.plus(len(group)))
            if changed:
                context.publish_if_due()
    return changed


def _sources(context: Context, row: int) -> list[Source]:
    root = context.root
    return [
        Source(on_disk(root, path), [on_disk(root, sidecar) for sidecar in sidecars])
        for path, sidecars in files_and_sidecars(context.database, row).items()
    ]
