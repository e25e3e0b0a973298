"""A search's labels: a log of labels, in rounds that can be undone and redone."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from ..catalog.database import Database
from ..catalog.images import Catalog
from ..errors import ConflictError
from .boxes import Boxes, boxes_from_json
from .classes import ClassChange, Classes, Moves, is_none
from .new_labels import NewLabel, Reconciled, StoredLabel, one_each, reconcile, with_known_class
from .settings import Label
from .store import SearchStore

Source = Literal["batch", "audit", "review", "import", "classes"]

_OF_IMAGES = "search = ? AND image IN (SELECT value FROM json_each(?))"
_COLUMNS = "image, label, made_at, confirmed, boxes, boxed_at, class"


class Labelled(NamedTuple):
    row: int
    label: Label
    round: int
    confirmed: bool = False
    boxes: Boxes = ()
    class_name: str | None = None


@dataclass(frozen=True)
class Applied:
    made_round: int | None = None  # its id
    changed: int = 0
    superseded: list[str] = field(
        default_factory=list
    )  # images that kept a newer label, or lost boxes
    turned: list[str] = field(default_factory=list)  # those of them whose file had changed
    merged: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LoggedRound:
    source: Source
    labels: dict[str, Label | None]  # by image
    boxes: dict[str, Boxes]
    class_names: dict[str, str | None]
    classes: Classes | None  # as it left them, if it changed them


def clock() -> float:
    """The time by which labels are ordered, in milliseconds."""
    return time.time_ns() / 1e6


class Labels:
    """A change that repeats a `key` does nothing, and is answered as the first was."""

    def __init__(self, database: Database, store: SearchStore) -> None:
        self._db, self._store = database, store
        self._catalog = Catalog(database)

    def start_with(self, search_id: str, examples: Mapping[str, str | None]) -> None:
        """Label a new search's examples, each with any class, in the transaction that makes it."""
        now, images = clock(), self._catalog.rows_of(list(examples))
        labels = [
            StoredLabel(image, "irrelevant", now)
            if is_none(examples[image])
            else StoredLabel(image, "relevant", now, class_name=examples[image])
            for image in images
        ]
        self._add_labels(search_id, 0, labels)

    def apply(
        self,
        search_id: str,
        labels: Sequence[NewLabel],
        key: str | None = None,
        source: Source = "batch",
    ) -> Applied:
        """Store all of the labels, as one round, or none. An import adds the classes it names."""
        self._catalog.rows_of([given.image for given in labels])

        def apply() -> dict[str, Any]:
            before = classes = self._store.get(search_id).classes
            if classes and source == "import":
                classes = classes.including(filter(None, (each.class_name for each in labels)))
            late = self._too_late(search_id, labels, classes) if classes else {}
            wanted = one_each([with_known_class(e, classes) for e in labels if e.image not in late])
            outdated = self._turned_since(wanted)
            wanted |= {i: wanted[i].model_copy(update={"boxes": None}) for i in outdated}
            changes, _, newer, merged = self._reconcile(search_id, wanted)
            turned = sorted(outdated.difference(newer))
            round_id = None
            if changes or source == "import":
                new = None if classes == before else classes
                round_id = self._new_round(search_id, source, changes, new)
            return asdict(Applied(round_id, len(changes), [*turned, *newer, *late], turned, merged))

        return Applied(**self._store.once(search_id, key, apply))

    def change_classes(
        self,
        search_id: str,
        change: ClassChange,
        key: str | None,
        check: Callable[[Classes, Classes, Moves], None],
    ) -> Applied:
        """Change the classes of a search that sorts, and their labels with them, as one round."""

        def apply() -> dict[str, Any]:
            before = self._store.get(search_id).classes or Classes()
            classes, moves = before.changed(change)
            if classes is before:
                return {}
            check(before, classes, moves)
            query = f"""
                SELECT {_COLUMNS} FROM latest_labels
                WHERE search = ? AND class IN (SELECT value FROM json_each(?))
            """
            changes = [
                old._replace(class_name=name)
                if (name := moves[old.class_name or ""])
                else StoredLabel(old.image, None, old.made_at)
                for old in map(
                    StoredLabel._make, self._db.execute(query, [search_id, json.dumps([*moves])])
                )
            ]
            return asdict(Applied(self._new_round(search_id, "classes", changes, classes)))

        return Applied(**self._store.once(search_id, key, apply, "classes"))

    def undo(
        self,
        search_id: str,
        round_id: int | None = None,
        number: int | None = None,
        key: str | None = None,
    ) -> LoggedRound:
        """Take back the latest round, provided that it has this id and this number, if given."""

        def undo() -> dict[str, Any]:
            record = self._store.get(search_id)
            if round_id not in (None, record.round_id) or number not in (None, record.round):
                raise ConflictError(
                    "That is not the latest round: the search has changed elsewhere. "
                    "Nothing was undone."
                )
            if record.round_id is None:
                raise ConflictError("There is nothing to undo.")
            self._set_empty_round(search_id, None)
            if undone := self._standing(search_id, record.round_id):
                place = [search_id, record.round_id]
                self._db.execute(
                    "INSERT INTO undone_rounds VALUES (?, ?, ?, ?)",
                    [*place, undone[0], json.dumps(undone[1])],
                )
                self._db.execute("DELETE FROM rounds WHERE search = ? AND id = ?", place)
            self._store.touch(search_id, rewrites=True)
            return {"id": record.round_id}

        return self._logged(search_id, self._store.once(search_id, key, undo, "undo")["id"])

    def redo(
        self, search_id: str, round_id: int | None = None, key: str | None = None
    ) -> LoggedRound:
        """Bring back the round that was undone last, provided that it has this id, if given."""

        def redo() -> dict[str, Any]:
            next_id = self._store.get(search_id).redo_id
            if round_id not in (None, next_id):
                raise ConflictError(
                    "That round cannot be redone now: the search has changed elsewhere."
                )
            if next_id is None or not (undone := self._undone(search_id, next_id)):
                raise ConflictError("There is nothing to redo.")
            self._set_empty_round(search_id, None)
            self._add_round(search_id, next_id, *undone)
            query = "DELETE FROM undone_rounds WHERE search = ? AND id = ?"
            self._db.execute(query, [search_id, next_id])
            self._store.touch(search_id, rewrites=True)
            return {"id": next_id}

        return self._logged(search_id, self._store.once(search_id, key, redo, "redo")["id"])

    def current(
        self, search_id: str, known: Sequence[Labelled] = (), known_round: int = -1
    ) -> list[Labelled]:
        """Return each labelled image, the newest label first.

        `known` is what this returned after `known_round`, if that round has stood ever since.
        """
        query = """
            SELECT row, label, round, confirmed, boxes, class FROM label_log
            WHERE search = ? AND round > ? ORDER BY round, image DESC
        """
        latest: dict[int, Any] = {}
        for entry in self._db.execute(query, [search_id, known_round]):
            latest.pop(entry[0], None)
            latest[entry[0]] = entry
        newer = [
            Labelled(row, label, number, confirmed, boxes_from_json(boxes), name)
            for row, label, number, confirmed, boxes, name in reversed(latest.values())
            if label
        ]
        return newer + [entry for entry in known if entry.row not in latest]

    def times(self, search_id: str, images: Iterable[str]) -> dict[str, float]:
        """When these images got their labels. Saying the same again renews that, in no round."""
        return {image: each.made_at for image, each in self._latest(search_id, images).items()}

    def log(self, search_id: str) -> list[tuple[int, int, Label | None]]:
        """Return every change of label as (round, row, label), the oldest first."""
        query = "SELECT round, row, label FROM label_log WHERE search = ? ORDER BY round"
        return self._db.execute(query, [search_id]).fetchall()

    def any_is_on(self, image_id: str) -> bool:
        """Whether an image has a label in any search."""
        query = """
            SELECT 1 FROM searches CROSS JOIN latest_labels ON search = searches.id
            WHERE image = ? AND label IS NOT NULL
        """
        return bool(self._db.value(query, [image_id]))

    def at(self, search_id: str, revision: int) -> list[Labelled]:
        """Return the labels as they were at a revision, if nothing was undone or redone since."""
        query = "SELECT max(round) FROM rounds WHERE search = ? AND id <= ?"
        last = self._db.value(query, [search_id, revision])
        query = """
            SELECT row, label, round, boxes FROM label_log
            WHERE search = ? AND round <= ? ORDER BY round
        """
        latest = {entry[0]: entry for entry in self._db.execute(query, [search_id, last])}
        return [
            Labelled(row, label, number, boxes=boxes_from_json(boxes))
            for row, label, number, boxes in latest.values()
            if label
        ]

    def _too_late(
        self, search_id: str, labels: Sequence[NewLabel], classes: Classes
    ) -> dict[str, NewLabel]:
        """Labels that waited while their class was removed must not take the others with them."""
        late = [e for e in labels if e.made_at is not None or e.if_unmarked]
        late = [e for e in late if e.class_name and not classes.find(e.class_name)]
        past = self._store.past_classes(search_id) if late else set()
        return {e.image: e for e in late if (e.class_name or "").casefold() in past}

    def _latest(self, search_id: str, images: Iterable[str]) -> dict[str, StoredLabel]:
        return self._stored(f"latest_labels WHERE {_OF_IMAGES}", search_id, list(images))

    def _last_matches(self, search_id: str, images: list[str]) -> dict[str, StoredLabel]:
        matches = f"labels WHERE {_OF_IMAGES} AND label = 'relevant' ORDER BY image, round"
        return self._stored(matches, search_id, images)

    def _stored(self, source: str, search_id: str, images: list[str]) -> dict[str, StoredLabel]:
        """Each image's last row of the source."""
        if not images:
            return {}
        query = f"SELECT {_COLUMNS} FROM {source}"
        found = self._db.execute(query, [search_id, json.dumps(images)])
        return {row[0]: StoredLabel(*row) for row in found}

    def _reconcile(self, search_id: str, wanted: dict[str, NewLabel]) -> Reconciled:
        last_matches = self._last_matches(search_id, [i for i in wanted if wanted[i].regains_boxes])
        outcome = reconcile(self._latest(search_id, wanted), wanted, clock(), last_matches)
        # Saying the same again makes no round, but still overrules older labels that come late.
        self._db.execute_many(
            "UPDATE labels SET made_at = ?3, boxed_at = ?4 WHERE search = ?1 AND image = ?2 "
            "AND round = (SELECT max(round) FROM labels WHERE search = ?1 AND image = ?2)",
            [(search_id, each.image, each.made_at, each.boxed_at) for each in outcome.renewed],
        )
        return outcome

    def _turned_since(self, wanted: dict[str, NewLabel]) -> set[str]:
        """Return the images that no longer look as they did when these boxes were drawn."""
        dated = [
            i for i, e in wanted.items() if (e.boxes or e.boxes_before) and e.version is not None
        ]
        images = self._catalog.images(self._catalog.rows_of(dated).values())
        return {image.id for image in images if image.version != wanted[image.id].version}

    def _new_round(
        self, search_id: str, source: Source, changes: list[StoredLabel], classes: Classes | None
    ) -> int:
        round_id = self._store.touch(search_id)
        self._set_empty_round(search_id, None if changes or classes else round_id)
        if changes or classes:
            self._db.execute("DELETE FROM undone_rounds WHERE search = ?", [search_id])
            self._add_round(search_id, round_id, source, changes)
        if classes:
            self._store.add_classes(search_id, round_id, classes)
        return round_id

    def _add_round(
        self, search_id: str, round_id: int, source: Source, labels: list[StoredLabel]
    ) -> None:
        number = self._store.get(search_id).round + 1
        query = "INSERT INTO rounds (search, round, id, source) VALUES (?, ?, ?, ?)"
        self._db.execute(query, [search_id, number, round_id, source])
        self._add_labels(search_id, number, labels)

    def _add_labels(self, search_id: str, number: int, labels: list[StoredLabel]) -> None:
        values = ", ?" * len(StoredLabel._fields)
        query = f"INSERT INTO labels (search, round, {_COLUMNS}) VALUES (?, ?{values})"
        self._db.execute_many(query, [(search_id, number, *given) for given in labels])

    def _set_empty_round(self, search_id: str, round_id: int | None) -> None:
        self._db.execute("UPDATE searches SET empty_round = ? WHERE id = ?", [round_id, search_id])

    def _standing(self, search_id: str, round_id: int) -> tuple[Source, list[StoredLabel]] | None:
        query = f"""
            SELECT source, {_COLUMNS} FROM rounds LEFT JOIN labels INDEXED BY labels_by_round
            USING (search, round) WHERE search = ? AND id = ?
        """
        rows = self._db.execute(query, [search_id, round_id]).fetchall()
        return (rows[0][0], [StoredLabel(*row[1:]) for row in rows if row[1]]) if rows else None

    def _undone(self, search_id: str, round_id: int) -> tuple[Source, list[StoredLabel]] | None:
        query = "SELECT source, labels FROM undone_rounds WHERE search = ? AND id = ?"
        row = self._db.execute(query, [search_id, round_id]).fetchone()
        return (row[0], [StoredLabel(*given) for given in json.loads(row[1])]) if row else None

    def _logged(self, search_id: str, round_id: int) -> LoggedRound:
        found = self._undone(search_id, round_id) or self._standing(search_id, round_id)
        source, labels = found or ("import", [])
        boxes = {each.image: boxes_from_json(each.boxes) for each in labels}
        names = {each.image: each.class_name for each in labels}
        classes = self._store.classes_of_round(search_id, round_id)
        return LoggedRound(source, {e.image: e.label for e in labels}, boxes, names, classes)
