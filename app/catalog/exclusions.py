"""A collection's own exclusions, which hold for every later command until they are lifted."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InvalidError
from ..scanning.exclusions import Exclusions, read_pattern, shown
from ..scanning.walk import Listing
from ..settings import Settings
from .database import Database
from .images import Catalog
from .imported import is_imported
from .matching import Matcher
from .metadata import forget_details


def stored_patterns(database: Database) -> list[str]:
    return list(database.fact("exclusions", []))


def idle_patterns(database: Database) -> list[str]:
    """Return those that matched nothing when last tried, as a misspelt one does."""
    return list(database.fact("idle_exclusions", []))


def wanted_patterns(stored: list[str], root: Path, settings: Settings) -> list[str]:
    lifted = set(settings.unexclude)
    for given in settings.unexclude:
        with suppress(InvalidError):  # it may be spelt as it is shown, from the top of the folder
            lifted.add(shown(read_pattern(given, root)))
    lifted = {each.lower().strip("/") for each in lifted}
    kept = [pattern for pattern in stored if shown(pattern).lower().strip("/") not in lifted]
    added = [read_pattern(given, root) for given in settings.exclude if given]
    # The first spelling stays, since a pattern is read differently while its folder is unplugged.
    by_look: dict[str, str] = {}
    for pattern in kept + added:
        by_look.setdefault(shown(pattern), pattern)
    return list(by_look.values())


def update_exclusions(database: Database, root: Path, settings: Settings) -> list[int]:
    """Store the settings' changes, and return the rows of the images that they take out.

    Those leave the catalog now and not at the next scan, which an unplugged folder would put off.
    """
    stored = stored_patterns(database)
    patterns = wanted_patterns(stored, root, settings)
    imported = is_imported(database)
    has_grown = imported and database.fact("excluded_among") != len(Catalog(database))
    if patterns == stored and not (patterns and has_grown):
        return []
    exclusions = Exclusions(root, patterns)
    with database.transaction():
        database.set_fact("exclusions", patterns)
        database.set_fact("idle_exclusions", [])
        if imported:
            database.execute("UPDATE images SET present = 1 WHERE NOT present")
            database.set_fact("excluded_among", len(Catalog(database)))
            rows = _covered_rows(database, exclusions, "present")
            database.execute_many("UPDATE images SET present = 0 WHERE row = ?", zip(rows))
            forget_details(database, rows)
            return rows
        matcher, files = Matcher(database), database.execute("SELECT path FROM files")
        for path in [path for (path,) in files if exclusions.covers(path)]:
            matcher.remove(path)
            database.set_fact("bursts_due", True)
        forget_details(database, rows := _covered_rows(database, exclusions, "NOT present"))
        return rows


def noting_idle_patterns(database: Database, listings: Iterable[Listing]) -> Iterator[Listing]:
    idle = set(stored_patterns(database))
    for listing in listings:
        idle -= listing.patterns_met
        yield listing
    if idle != set(idle_patterns(database)):
        database.set_fact("idle_exclusions", sorted(idle))


def _covered_rows(database: Database, exclusions: Exclusions, condition: str) -> list[int]:
    images = database.execute(f"SELECT row, path FROM images WHERE {condition}")
    return [row for row, path in images if exclusions.covers(path)]
