"""A run of keywords over a collection's sidecars, and its undoing."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import xxhash
from filelock import FileLock, Timeout

from ...catalog.database import unsaved
from ...catalog.images import Image
from ...chunks import chunked
from ...data_files import KEYWORDS_LOCK
from ...errors import ConflictError
from ...indexing.collection import Collection
from ...paths import on_disk
from ..failures import name_missing
from .edits import Edit, Editor, unless_left_alone
from .files import replace_sidecar, scratch_for
from .names import Program, require_readable
from .records import EVERY_SEARCH, Claim, Record, Records, Run
from .report import KeywordReport
from .tagging import Tagging

_AT_ONCE = 100


class KeywordRuns:
    def __init__(self, collection: Collection) -> None:
        self._collection, self._db = collection, collection.database
        self.records = Records(collection.database)

    def write(
        self,
        tagging: Tagging,
        program: Program = "any",
        dry_run: bool = False,
        plan: str | None = None,
    ) -> KeywordReport:
        """With the `plan` of a dry run, refuse if other images would now gain or lose it."""
        require_readable(program, {tagging.asked, *tagging.keywords.values()})
        with nullcontext() if dry_run else self._alone():
            claimed = self.records.claimed_by(tagging.search, tagging.asked)
            former = {row: had for row, had in claimed.items() if row not in tagging.keywords}
            rows = sorted({*tagging.keywords, *(tagging.lapsed(former) if former else ())})
            report = KeywordReport(
                dry_run=dry_run,
                keywords=Counter(tagging.keywords.values()),
                predicted=tagging.predicted,
                expected_wrong=tagging.expected_wrong,
                plan=_plan(rows, tagging, program),
            )
            if plan not in (None, report.plan):
                raise ConflictError("The pictures have changed since the preview. Look again.")
            name_missing(sorted(tagging.files.missing.values()), report.leave_alone)
            editor = Editor(self._collection, program, report.leave_alone, dry_run)
            edits = self._edits(rows, tagging, editor, report)
            if dry_run:
                for edit, image in edits:
                    report.count(edit, image.id)
            else:
                self._carry_out(edits, self._run_for(tagging), report)
            return report

    def undo(self, run_id: str | None = None, dry_run: bool = False) -> KeywordReport:
        """What cannot be undone now stays on record, for another try."""
        with nullcontext() if dry_run else self._alone():
            run, report = self.records.last_run, KeywordReport(dry_run=dry_run)
            if run is None:
                raise ConflictError(
                    "There is no run of keywords to undo: undo goes back one run only. To take out "
                    "a keyword that morelike wrote earlier, use `morelike keywords FOLDER "
                    "--take-back -k KEYWORD`, or “Take it back instead” on the page."
                )
            if run_id not in (None, run.id):
                raise ConflictError("Other keywords were written since. Only the last run undoes.")
            editor = Editor(self._collection, "any", report.leave_alone, dry_run)
            for some in chunked(self.records.before(run), _AT_ONCE):
                edits = list(self._undoings(some, run, editor))
                if dry_run:
                    for edit, image, _ in edits:
                        report.count(edit, image.id)
                    continue
                for edit, _, _ in edits if not run.finished else ():
                    path = on_disk(self._collection.root, edit.new.path)
                    with suppress(OSError):
                        scratch_for(path, self._collection.directory).unlink()
                done = self._apply([(edit, image) for edit, image, _ in edits], None, report)
                with self._db.transaction():
                    for (_, _, noted), is_done in zip(edits, done, strict=True):
                        if is_done:
                            self.records.forget_change(run, noted)
            return report

    def _edits(
        self, rows: list[int], tagging: Tagging, editor: Editor, report: KeywordReport
    ) -> Iterator[tuple[Edit, Image]]:
        saved = self.records.saved_searches()
        for some in chunked(rows, _AT_ONCE):
            records, images = self.records.of(some), self._collection.catalog.images(some)
            several = np.array([each.row for each in images if each.copies or each.companions])
            narrowed = {each.row: each for each in tagging.files.images(several)}
            for image in images:
                shown = narrowed.get(image.row, image)
                keyword, stored = tagging.keywords.get(image.row), records[image.row]
                claims = [Claim(tagging.search, tagging.asked, keyword)] if keyword else []
                paths = [shown.path, *shown.companions, *shown.copies]
                targets = editor.targets(image, paths) if keyword else {}
                report.not_read += targets is None
                known = {} if image.missing else editor.followed(image, stored)
                if tagging.search == EVERY_SEARCH:  # also where its picture has left a sidecar
                    found = [record for record, _ in known.values()]
                    known = {r.path: (r, r.picture) for r in stored if r not in found} | known
                for path in sorted({*(targets or ()), *known}):
                    record, picture = known.get(path) or (None, (targets or {})[path])
                    had = record.claims if record else []
                    own = [c for c in had if c.is_of(tagging.search, tagging.asked)]
                    if path not in (targets or ()) and own in ([], claims):
                        continue
                    # This search takes over from one that is gone, and could take nothing back.
                    taken = [c for c in had if c.keyword == keyword and c.search not in saved]
                    others = [claim for claim in had if claim not in (*own, *taken)]
                    wanted = Record(image.row, path, picture, [*others, *claims])
                    if edit := editor.edit(image, wanted, claims, record, stored):
                        yield edit, image

    def _undoings(
        self, noted: list[Record], run: Run, editor: Editor
    ) -> Iterator[tuple[Edit, Image, Record]]:
        rows = [each.image for each in noted]
        records = self.records.of(rows)
        for before, image in zip(noted, self._collection.catalog.images(rows), strict=True):
            stored = records[image.row]
            place = editor.followed(image, [before]).items()
            path, (_, picture) = next(iter(place), (before.path, (before, before.picture)))
            if sum(each.path in (before.path, path) for each in stored) > 1:
                path, picture = before.path, before.picture  # it has not moved: that is a copy's
            record = next((each for each in stored if each.path in (before.path, path)), None)
            own = [claim for claim in before.claims if claim.is_of(run.search, run.asked)]
            had = record.claims if record else []
            later = [c for c in had if not (c.is_of(run.search, run.asked) or c in before.claims)]
            wanted = Record(image.row, path, picture, [*before.claims, *later])
            if edit := editor.edit(image, wanted, own, record, stored):
                yield edit, image, before

    def _run_for(self, tagging: Tagging) -> Run:
        """An interrupted run goes on as the same, so that one undo takes back all of it."""
        last = self.records.last_run
        if (
            last
            and not last.finished
            and (last.search, last.asked) == (tagging.search, tagging.asked)
        ):
            return last
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return Run(secrets.token_hex(6), tagging.search, tagging.asked, now)

    def _carry_out(
        self, edits: Iterable[tuple[Edit, Image]], run: Run, report: KeywordReport
    ) -> None:
        """A run that changes no file leaves the one before it to be undone."""
        last = self.records.last_run
        for some in chunked(edits, _AT_ONCE):
            self._apply(some, run, report)
        with self._db.transaction():
            last = replace(run, finished=True) if self.records.changed_by(run.id) else last
            self.records.forget_other_runs(last)
            if last:
                self.records.set_last_run(last)

    def _apply(
        self, edits: list[tuple[Edit, Image]], run: Run | None, report: KeywordReport
    ) -> list[bool]:
        """Return which were made. After a crash the records cover the old and the new alike."""
        due = [edit for edit, _ in edits if edit.changes_file or edit.new != edit.stored_as]
        with self._db.transaction():
            for edit in due:
                if edit.stored_as:
                    self.records.forget(edit.stored_as.image, edit.stored_as.path)
                self.records.save(_covering(edit))
                if run:
                    self.records.note_change(run, edit.old, edit.changes_file)
            if run and any(edit.changes_file for edit in due):
                self.records.set_last_run(run)
        done = [self._replace(edit, image, report) for edit, image in edits]
        with self._db.transaction():
            for (edit, _), is_done in zip(edits, done, strict=True):
                if is_done and edit.new != _covering(edit):
                    self.records.save(edit.new)
                elif not is_done:
                    self.records.forget(edit.new.image, edit.new.path)
                    if edit.stored_as:
                        self.records.save(edit.stored_as)
                    if run:
                        self.records.forget_change(run, edit.old)
        return done

    def _replace(self, edit: Edit, image: Image, report: KeywordReport) -> bool:
        root, record = self._collection.root, edit.new
        with unless_left_alone(record.path, report.leave_alone):
            if edit.changes_file:
                path, picture = on_disk(root, record.path), on_disk(root, record.picture)
                replace_sidecar(path, edit.before, edit.after, picture, self._collection.directory)
            report.count(edit, image.id)
            return True
        return False

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._db.transaction():  # nothing is written that could not be recorded
            pass
        lock = FileLock(self._collection.directory / KEYWORDS_LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise ConflictError("Keywords are being written. Wait for that to end.") from None
        except OSError as error:
            raise unsaved(error) from error
        try:
            yield
        finally:
            lock.release()


def _covering(edit: Edit) -> Record:
    old, new = edit.stored_as, edit.new
    if old is None or edit.before is None:
        return new
    items = {**old.traces.added, **new.traces.added}
    added = {i: sorted({*old.traces.added.get(i, ()), *lists}) for i, lists in items.items()}
    traces = replace(new.traces, added=added)
    return replace(new, claims=list(dict.fromkeys([*new.claims, *old.claims])), traces=traces)


def _plan(rows: list[int], tagging: Tagging, program: Program) -> str:
    keywords = [tagging.keywords.get(row) for row in rows]
    return xxhash.xxh3_64_hexdigest(json.dumps([program, tagging.asked, rows, keywords]).encode())
