"""Adding imported rows to a data folder: all of them, or none.

The vectors go to the end of their file, and are on disk before the one transaction that names
them commits. Whatever lies past the last named row is left over from a crash, and counts for
nothing.
"""

import os
import secrets
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...catalog.database import Database
from ...catalog.images import Catalog
from ...catalog.imported import Imported, add_imported, check_vectors, checksum_of, first_repeat
from ...data_files import IMPORTED
from ...errors import ConflictError, InvalidError, StorageError
from ...progress import Progress, Report
from .path_list import PathList
from .vector_list import BadVectorError, VectorList

_REPORT_ROWS = 20_000


class Importer:
    def __init__(
        self, database: Database, vectors: VectorList, paths: PathList, report: Report
    ) -> None:
        self._db, self._vectors, self._paths, self._report = database, vectors, paths, report
        self._first_row = len(Catalog(database))
        self._lines = array("I")  # of each new row in the list of paths

    def run(self, append: bool, model: str | None) -> Imported:
        record = self._record(append, model)
        target, kept = self._db.path.parent / IMPORTED, self._first_row * record.row_bytes
        self._db.execute("PRAGMA cache_size = -100000")
        with self._db.transaction():
            self._add_paths()
            self._refuse_repeats()
            try:
                self._add_vectors(record, target, kept)
                checksum = checksum_of(target, target.stat().st_size)
                replace(record, checksum=checksum).save(self._db)
            except BaseException:
                with suppress(OSError):
                    os.truncate(target, kept)
                raise
        return record

    def _record(self, append: bool, model: str | None) -> Imported:
        vectors, before, place = self._vectors, Imported.of(self._db), self._db.path.parent
        if before is None:
            if self._first_row:
                raise ConflictError(
                    f"This folder was indexed from its files, in {place}, and imported vectors "
                    "cannot join those. Give the import a data folder of its own with --data-dir."
                )
            return Imported(
                f"imported-{secrets.token_hex(4)}", vectors.size, vectors.stored_as, model
            )
        if not append:
            raise ConflictError(
                f"{place} already holds {self._first_row:,} imported images. Add to them with "
                "--append, or start another collection with --data-dir."
            )
        if vectors.size != before.size:
            raise InvalidError(
                f"The vectors in {vectors.path} have {vectors.size} numbers each, but the "
                f"collection's have {before.size}."
            )
        if model and before.model and model != before.model:
            raise InvalidError(
                f"The collection's vectors were made by {before.model}, so those of {model} "
                "cannot be compared with them."
            )
        check_vectors(self._db)  # a new checksum would hide their damage
        return replace(before, model=before.model or model)

    def _add_paths(self) -> None:
        wanted, rows = len(self._vectors), self._rows()
        while group := list(islice(rows, _REPORT_ROWS)):
            add_imported(self._db, group)
            self._report(Progress("listing", wanted, len(self._lines)))
        listed = len(self._lines)
        if listed != wanted:
            unpaired = (
                f"line {self._lines[wanted]} is the first path without a vector"
                if listed > wanted
                else f"the list ends after line {self._lines[-1] if listed else 0}"
            )
            raise InvalidError(
                f"{self._vectors.path} has {wanted:,} vectors, but {self._paths.file} has "
                f"{listed:,} paths: {unpaired}."
            )

    def _rows(self) -> Iterator[tuple[int, str, str]]:
        # Ids in rising order keep their index quick to write.
        stem = secrets.token_hex(4)
        for row, (line, path) in enumerate(self._paths, self._first_row):
            self._lines.append(line)
            yield row, f"{stem}{row:08x}", path

    def _refuse_repeats(self) -> None:
        for later, earlier, path in first_repeat(self._db, self._first_row):
            where = (
                "is in the collection already"
                if earlier < self._first_row
                else f"repeats line {self._lines[earlier - self._first_row]}"
            )
            raise self._paths.refuse(self._lines[later - self._first_row], f"{path!r} {where}.")

    def _add_vectors(self, record: Imported, target: Path, kept: int) -> None:
        done = 0
        try:
            with target.open("ab") as file:
                file.truncate(kept)
                for chunk in self._vectors.chunks(record.dtype):
                    file.write(chunk.data)
                    done += len(chunk)
                    self._report(Progress("copying", len(self._vectors), done))
                file.flush()
                os.fsync(file.fileno())
        except BadVectorError as error:
            raise self._paths.refuse(
                self._lines[error.position],
                f"its vector, at index {error.position} of {self._vectors.path}, holds {error}.",
            ) from None
        except OSError as error:
            raise StorageError(f"The data folder cannot be written: {error.strerror}.") from error
