"""What morelike has written in each sidecar, and what its last run changed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from ...catalog.database import Database
from .merging import Traces

EVERY_SEARCH = "*"  # a run's, if it takes a keyword back whichever search wrote it
_LAST_RUN = "last_keyword_run"


class Claim(NamedTuple):
    """A keyword stays in a sidecar for as long as any search claims it."""

    search: str  # empty for a search that was not saved
    asked: str  # the keyword that the run was given. A class's lies under it
    keyword: str

    def is_of(self, search: str, asked: str) -> bool:
        """Whether a run of this search and keyword may take it back."""
        if search == EVERY_SEARCH:
            return asked in (self.asked, self.keyword)
        return (search, asked) == (self.search, self.asked)


@dataclass
class Record:
    """It belongs to an image rather than a path, so that it follows a renamed picture."""

    image: int
    path: str
    picture: str
    claims: list[Claim] = field(default_factory=list)
    traces: Traces = field(default_factory=Traces)


@dataclass
class Run:
    id: str
    search: str
    asked: str
    started_at: str
    finished: bool = False


class Records:
    """Call the methods that write inside a transaction."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, images: Iterable[int]) -> dict[int, list[Record]]:
        query = "SELECT * FROM written_sidecars WHERE image IN (SELECT value FROM json_each(?))"
        found = defaultdict(list)
        for *place, claims, traces in self._db.execute(query, [json.dumps(list(images))]):
            image, path, picture = place
            record = Record(image, path, picture, _claims(claims), Traces(**json.loads(traces)))
            found[image].append(record)
        return found

    def claimed_by(self, search: str, asked: str) -> dict[int, str]:
        """Map the rows to which a search gave a keyword to that keyword."""
        query = "SELECT image, claims FROM written_sidecars WHERE instr(claims, ?)"
        found = self._db.execute(query, [json.dumps(asked)])
        claims = ((row, claim) for row, text in found for claim in _claims(text))
        return {row: claim.keyword for row, claim in claims if claim.is_of(search, asked)}

    def saved_searches(self) -> set[str]:
        return {each for (each,) in self._db.execute("SELECT id FROM searches")}

    def save(self, record: Record) -> None:
        if not record.claims:
            self.forget(record.image, record.path)
            return
        texts = json.dumps(record.claims), json.dumps(vars(record.traces), separators=(",", ":"))
        self._db.execute(
            "REPLACE INTO written_sidecars VALUES (?, ?, ?, ?, ?)",
            [record.image, record.path, record.picture, *texts],
        )

    def forget(self, image: int, path: str) -> None:
        self._db.execute("DELETE FROM written_sidecars WHERE image = ? AND path = ?", [image, path])

    @property
    def last_run(self) -> Run | None:
        stored = self._db.fact(_LAST_RUN)
        return Run(**stored) if stored and self.changed_by(stored["id"]) else None

    def set_last_run(self, run: Run) -> None:
        self._db.set_fact(_LAST_RUN, asdict(run))

    def note_change(self, run: Run, before: Record, in_file: bool) -> None:
        """The first note stands, should an interrupted run come to a sidecar again."""
        self._db.execute(
            "INSERT OR IGNORE INTO sidecar_changes VALUES (?, ?, ?, ?, ?, ?)",
            [run.id, before.image, before.path, before.picture, json.dumps(before.claims), in_file],
        )

    def forget_change(self, run: Run, record: Record) -> None:
        query = "DELETE FROM sidecar_changes WHERE run = ? AND image = ? AND path = ?"
        self._db.execute(query, [run.id, record.image, record.path])

    def forget_other_runs(self, kept: Run | None) -> None:
        self._db.execute("DELETE FROM sidecar_changes WHERE run IS NOT ?", [kept and kept.id])

    def changed_by(self, run_id: str) -> int:
        query = "SELECT count(*) FROM sidecar_changes WHERE run = ? AND in_file"
        return int(self._db.value(query, [run_id]))

    def before(self, run: Run) -> Iterator[Record]:
        """Yield the sidecars that a run changed, each with the claims that it had."""
        query = "SELECT image, path, picture, claims FROM sidecar_changes WHERE run = ?"
        for image, path, picture, claims in self._db.execute(query, [run.id]).fetchall():
            yield Record(image, path, picture, _claims(claims))


def _claims(text: str) -> list[Claim]:
    return [Claim(*each) for each in json.loads(text)]
