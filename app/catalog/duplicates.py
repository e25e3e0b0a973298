"""What is kept of the search for duplicates: signatures, verdicts, and who has been compared."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from ..arrays import Mask, Rows
from ..decoding.kinds import kind_of
from ..similar.duplicate_candidates import Signatures
from ..similar.duplicate_groups import Copy, Judged
from ..similar.duplicate_jobs import Signed
from ..similar.duplicate_verdicts import Likeness, Verdict
from ..similar.landmarks import SIGNATURE
from .database import Database

_CONTENT = "coalesce(described, id)"  # an imported image has only its id
_UNCOMPARED = f"present AND compared IS NOT {_CONTENT}"
_EACH = "(SELECT value FROM json_each(?))"


def uncompared_count(database: Database) -> int:
    return int(database.value(f"SELECT count(*) FROM images WHERE {_UNCOMPARED}"))


def forget_changed(database: Database) -> None:
    """A changed file is judged anew, and one that returns has yet to meet those added since."""
    changed = f"SELECT row FROM signatures JOIN images USING (row) WHERE content != {_CONTENT}"
    with database.transaction():
        rows = [json.dumps(database.integers(f"{changed} AND {_UNCOMPARED}").tolist())]
        for column in ("first", "second"):
            database.execute(f"DELETE FROM duplicate_verdicts WHERE {column} IN {_EACH}", rows)
        database.execute(f"DELETE FROM signatures WHERE row IN {_EACH}", rows)
        database.execute("UPDATE images SET compared = NULL WHERE NOT present AND compared NOTNULL")


def unsigned_rows(database: Database) -> Rows:
    query = (
        f"SELECT row FROM images WHERE {_UNCOMPARED} AND row NOT IN (SELECT row FROM signatures)"
    )
    return database.integers(query)


def store_signatures(database: Database, found: list[tuple[int, bytes, Signed | None]]) -> None:
    """Each is a row, the content that it had, and None if that cannot be decoded."""
    query = """
        REPLACE INTO signatures SELECT row, coalesce(?2, id), ?3, ?4, ?5, ?6, ?7 FROM images
        WHERE row = ?1
    """
    blank = Signed(1, 1, 0, None, bytes(SIGNATURE.itemsize))
    with database.transaction():
        rows = [(row, content or None, *(signed or blank)) for row, content, signed in found]
        database.execute_many(query, rows)


def has_work(database: Database) -> bool:
    query = f"SELECT 1 FROM images WHERE {_UNCOMPARED} AND row IN (SELECT row FROM signatures)"
    return bool(database.value(query))


def stored_signatures(database: Database) -> tuple[Rows, Mask, Signatures]:
    """Return the rows of those present, which of them are uncompared, and their signatures."""
    query = f"""
        SELECT row, {_UNCOMPARED}, 1.0 * s.width / s.height,
            coalesce(strftime('%s', s.taken_at), 'nan'), signature
        FROM signatures AS s CROSS JOIN images USING (row) WHERE present ORDER BY row
    """
    columns = [("row", "i8"), ("fresh", "?"), ("shape", "f4"), ("time", "f8")]
    stored = np.fromiter(database.execute(query), [*columns, ("bytes", f"V{SIGNATURE.itemsize}")])
    signed = stored["bytes"].view(SIGNATURE)
    times = np.ascontiguousarray(stored["time"])
    signatures = Signatures(signed["landmarks"], signed["outline"], stored["shape"], times)
    return stored["row"], np.ascontiguousarray(stored["fresh"]), signatures


def mark_compared(database: Database, rows: list[int]) -> None:
    query = "UPDATE images SET compared = (SELECT content FROM signatures WHERE row = images.row)"
    with database.transaction():
        database.execute(f"{query} WHERE row IN {_EACH}", [json.dumps(rows)])


def same_pixels(database: Database) -> Iterator[Judged]:
    """Link the images whose files differ in their metadata alone, blank ones too."""
    query = """
        SELECT pixels, row FROM contents JOIN images ON row = image AND hash = described
        JOIN signatures USING (row) WHERE present
        AND pixels IN (SELECT pixels FROM contents GROUP BY pixels HAVING count(*) > 1)
        ORDER BY pixels, row
    """
    for _, found in groupby(database.execute(query).fetchall(), lambda each: each[0]):
        for (_, first), (_, second) in pairwise(found):
            yield first, second, Verdict(Likeness.IDENTICAL)


def store_judged(database: Database, judged: Iterable[Judged]) -> None:
    """The lesser row comes first."""
    query = "INSERT OR IGNORE INTO duplicate_verdicts VALUES (?, ?, ?, ?, ?, ?)"
    with database.transaction():
        database.execute_many(query, [(a, b, *verdict) for a, b, verdict in judged])


def stored_judged(database: Database, least: Likeness = Likeness.UNRELATED) -> list[Judged]:
    query = "SELECT * FROM duplicate_verdicts WHERE likeness >= ?"
    found = database.execute(query, [int(least)])
    return [(a, b, Verdict(Likeness(likeness), *more)) for a, b, likeness, *more in found]


def copies_of(database: Database, rows: Iterable[int]) -> dict[int, Copy]:
    """Of those rows whose verdicts still hold."""
    query = f"""
        SELECT row, path, s.width, s.height, size, s.taken_at, NOT present
        FROM signatures AS s JOIN images USING (row) WHERE row IN {_EACH} AND content = {_CONTENT}
    """
    found = database.execute(query, [json.dumps(list(rows))])
    return {
        row: Copy(row, path, width, height, size, time, kind_of(path) == "raw", bool(missing))
        for row, path, width, height, size, time, missing in found
    }


def further_files(database: Database) -> Iterator[tuple[int, str, bytes, int]]:
    """Yield the row, path, hash and size of each file of the images that have several."""
    query = """
        SELECT files.image, path, content, size FROM files INDEXED BY files_by_image
        CROSS JOIN contents ON hash = content
        WHERE files.image IN (SELECT image FROM files INDEXED BY files_secondary WHERE secondary)
        ORDER BY files.image, secondary, length(path), path
    """
    return database.execute(query)
