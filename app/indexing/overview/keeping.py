"""The latest overview: brought up to date when asked, and kept in the data folder."""

import threading
import zipfile
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...catalog.days import days_taken
from ...catalog.images import Catalog
from ...data_files import OVERVIEW
from ...learning.grouping import Grouping
from ...learning.space import Space
from ...scratch import replacing
from ...vectors.snapshots import Snapshot
from ...vectors.vector_set import side_by_side
from ..context import Context
from .groups import NO_GROUP, Groups, find_groups, follow_changes
from .timeline import ABSENT, Timeline

_QUICKLY_GROUPED, _PATIENCE_SECONDS = 20_000, 0.5
_ARRAYS = ("ids", "places", "typicality", "fitted", "covers")


@dataclass(frozen=True, eq=False)
class Overview:
    """Its counts and its lists come from the same arrays, so they always agree."""

    revision: int  # of the snapshot that it describes; 0 for one from an earlier start
    features: str
    groups: Groups | None  # None without images
    timeline: Timeline


class Overviews:
    def __init__(self, context: Context) -> None:
        self._context, self.task = context, context.task
        self._db, self._path = context.database, context.database.path.parent / OVERVIEW
        self._latest: Overview | None = None
        self._failure: Exception | None = None
        self._updating, self._changed = threading.Lock(), threading.Condition()
        self._has_looked = False

    def of(self, snapshot: Snapshot) -> Overview | None:
        """In a server it may be an earlier snapshot's, or none yet, with a new one on its way."""
        with self._changed:
            if not self._has_looked and snapshot.count:
                self._has_looked, self._latest = True, self._load(snapshot) or self._latest
        if not self.task.has_thread:
            self._update(snapshot)
        elif not self._describes(snapshot):
            self.task.ask(awaited=False)
            with self._changed:
                patience = _PATIENCE_SECONDS if snapshot.count <= _QUICKLY_GROUPED else 0
                self._changed.wait_for(lambda: self._describes(snapshot), patience)
                failure, self._failure = self._failure, None
            if failure:
                raise failure
        return self._latest

    def keep_updating(self) -> None:
        """The supervisor's job. It works only when asked, so indexing pays for no unseen update."""
        self.task.repeat(self._update_or_note_why_not)

    def _update_or_note_why_not(self) -> None:
        try:
            self._update(self._context.snapshots.current())
        except Exception as error:
            self._failure = error

    def _describes(self, snapshot: Snapshot) -> bool:
        return self._latest is not None and self._latest.revision >= snapshot.revision

    def _update(self, snapshot: Snapshot) -> None:
        with self._updating:
            if self._describes(snapshot):
                return
            earlier = self._latest
            overview = self._made(snapshot, earlier)
            with self._changed:
                self._latest, self._failure = overview, None
                self._changed.notify_all()
            if not (earlier and _are_equal(earlier, overview)):
                with suppress(OSError):  # it can be made again
                    self._save(overview)

    def _made(self, snapshot: Snapshot, earlier: Overview | None) -> Overview:
        """By a model alone if there is one: subjects tell more than looks."""
        usable, chosen = snapshot.usable, snapshot.sets[-1]
        vectors, groups = side_by_side([chosen], len(usable)), earlier.groups if earlier else None
        check_stop = self.task.check_stop if self.task.has_thread else lambda: None
        if not snapshot.count:
            groups = None
        elif earlier and groups and earlier.features == chosen.key:
            groups = follow_changes(groups, vectors, usable, check_stop)
        else:
            groups = find_groups(vectors, usable, groups, check_stop)
        days = np.where(usable, days_taken(self._db, len(usable)), np.int32(ABSENT))
        return Overview(snapshot.revision, chosen.key, groups, Timeline(days))

    def _save(self, overview: Overview) -> None:
        if not (groups := overview.groups):
            return
        with replacing(self._path) as scratch, scratch.open("wb") as file:
            np.savez(
                file,
                origin=self._origin(overview.features, len(groups.places)),
                centre=groups.grouping.space.centre,
                scale=groups.grouping.space.scale,
                centres=groups.grouping.centres,
                days=overview.timeline.days,
                **{name: getattr(groups, name) for name in _ARRAYS},
            )

    def _load(self, snapshot: Snapshot) -> Overview | None:
        """Return None if it is damaged, or was made for other vectors or another database."""
        chosen = snapshot.sets[-1]
        damage = (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile)
        with suppress(*damage), self._path.open("rb") as file, np.load(file) as kept:
            days = kept["days"]
            fits = len(days) <= len(snapshot.usable)
            if fits and kept["origin"] == self._origin(chosen.key, len(days)):
                space = Space(chosen.blocks, kept["centre"], kept["scale"])
                groups = Groups(Grouping(space, kept["centres"]), *(kept[n] for n in _ARRAYS))
                gone = ~snapshot.usable[: len(days)]  # or excluded, and then never to be shown
                groups.places[gone], days[gone] = NO_GROUP, ABSENT
                groups.covers[gone[groups.covers]] = NO_GROUP
                return Overview(0, chosen.key, groups, Timeline(days))
        return None

    def _origin(self, features: str, rows: int) -> str:
        return f"{features} {Catalog(self._db).images([rows - 1])[0].id}"


def _are_equal(first: Overview, second: Overview) -> bool:
    return (
        first.groups is not None
        and second.groups is not None
        and first.groups.grouping is second.groups.grouping
        and np.array_equal(first.groups.places, second.groups.places)
        and np.array_equal(first.timeline.days, second.timeline.days)
    )
