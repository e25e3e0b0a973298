"""Each image's details, the sidecars that they came from, and which must be read again.

Call what writes inside a transaction.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from ..arrays import Rows
from ..decoding.details import VERSION
from ..decoding.sidecar_details import Gathered
from ..paths import folded, folder_of
from ..scanning.walk import Listing, Sidecars
from .database import Database

_COLUMNS = "taken_at, camera, camera_serial, rating, keywords, latitude, longitude"
_DEEPEST = 16


def changed_sidecars(database: Database, listing: Listing) -> dict[str, Sidecars]:
    """Map each picture whose sidecars differ from the last scan's to those that it has now."""
    query = "SELECT picture, names, fingerprint FROM sidecars WHERE folder = ?"
    known = {p: Sidecars(*rest) for p, *rest in database.execute(query, [listing.folder])}
    changed = {p: now for p, now in listing.sidecars.items() if known.pop(p, None) != now}
    return changed | dict.fromkeys(known, Sidecars("", 0))


def store_sidecars(database: Database, changed: Sequence[tuple[str, Sidecars]]) -> None:
    keys = [(folder_of(picture), picture) for picture, _ in changed]
    database.execute_many("DELETE FROM sidecars WHERE folder = ? AND picture = ?", keys)
    database.execute_many(
        "INSERT INTO sidecars VALUES (?, ?, ?, ?)",
        [(*key, *now) for key, (_, now) in zip(keys, changed, strict=True) if now.names],
    )
    database.execute_many(
        "UPDATE images SET metadata_version = 0 "
        "WHERE row = (SELECT image FROM files WHERE path = ?)",
        [(picture,) for picture, _ in changed],
    )


def stored_sidecars(database: Database, picture: str) -> list[str]:
    query = "SELECT names FROM sidecars WHERE folder = ? AND picture = ?"
    return beside(picture, database.value(query, [folder_of(picture), picture]))


def unread_rows(database: Database) -> Rows:
    """The images whose files or sidecars changed, or that an earlier reader read."""
    query = """
        SELECT row FROM images INDEXED BY images_by_metadata_version
        WHERE metadata_version < ? AND present AND described IS NOT NULL
    """
    return database.integers(query, [VERSION])


def files_and_sidecars(database: Database, row: int) -> dict[str, list[str]]:
    """Map an image's files, the main one first, to their sidecars. Bare copies add nothing."""
    query = """
        SELECT path, content, names FROM files INDEXED BY files_by_image
        LEFT JOIN sidecars ON sidecars.folder = files.folder AND picture = path
        WHERE image = ? ORDER BY secondary, path
    """
    found, contents = {}, set()
    for path, content, names in database.execute(query, [row]).fetchall():
        if names or content not in contents:
            found[path] = beside(path, names)
        contents.add(content)
    return found


def beside(picture: str, names: str | None) -> list[str]:
    """The paths of a picture's sidecars, from their `Sidecars.names`."""
    return [picture[: picture.rfind("/") + 1] + name for name in names.split("/")] if names else []


def store_details(database: Database, found: Iterable[tuple[int, Gathered]]) -> bool:
    """Return whether any image's are now different."""
    changed = False
    for row, gathered in found:
        details, place = gathered.details, gathered.details.place
        values = (
            *(details.taken_at, details.camera, details.camera_serial, details.rating),
            json.dumps(details.keywords, ensure_ascii=False) if details.keywords else None,
            *((place.latitude, place.longitude) if place else (None, None)),
        )
        [before] = database.execute(f"SELECT {_COLUMNS} FROM images WHERE row = ?", [row])
        database.execute(
            f"UPDATE images SET ({_COLUMNS}, file_time, metadata_version) = "
            "(?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE row = ?",
            [*values, gathered.file_time, VERSION if gathered.whole else 0, row],
        )
        if before[0] != details.taken_at:
            database.set_fact("bursts_due", True)
        changed |= before != values
        if before[4] or details.keywords:
            names = [*(details.keywords or ()), *_branches(details.hierarchies)]
            changed |= _index_keywords(database, row, names)
    return changed


def forget_details(database: Database, rows: Sequence[int]) -> None:
    """Of images that a person excluded. The date stays, as the path does, for their labels."""
    database.execute_many(
        "UPDATE images SET (camera, camera_serial, rating, keywords, latitude, longitude) = "
        "(NULL, NULL, NULL, NULL, NULL, NULL) WHERE row = ?",
        zip(rows),
    )
    database.execute_many("DELETE FROM keywords WHERE image = ?", zip(rows))


def _branches(hierarchies: Iterable[Sequence[str]]) -> Iterator[str]:
    """`Animals|Birds|Owl` is found by `Birds`, and by `Animals|Birds`."""
    for path in hierarchies:
        for depth, name in enumerate(path[:_DEEPEST], 1):
            yield from (name, "|".join(path[:depth]))


def _index_keywords(database: Database, row: int, names: list[str]) -> bool:
    wanted = {folded(name): name for name in reversed(names)}
    if wanted == dict(database.execute("SELECT folded, name FROM keywords WHERE image = ?", [row])):
        return False
    database.execute("DELETE FROM keywords WHERE image = ?", [row])
    database.execute_many(
        "INSERT INTO keywords VALUES (?, ?, ?)", [(row, *each) for each in wanted.items()]
    )
    return True
