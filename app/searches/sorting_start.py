"""The first classes and labels of a search that sorts."""

from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np
from pydantic import Field

from ..arrays import Rows
from ..constants import MAX_CLASSES, MAX_EXAMPLES, MAX_IMPORTED_LABELS
from ..errors import ConflictError, InvalidError, TooLargeError
from ..indexing.collection import Collection
from ..spelling import on_one_line
from ..wording import counted, notes
from .classes import Classes, ClassName, ClassNames, tidy_name
from .labels import Labels
from .scopes import ResolvedScope
from .settings import ImageId, Input, PathText
from .store import SearchStore

_NAMED = 20  # of the images that got no label


class ClassSources(Input):
    """Any of these makes a search sort."""

    classes: ClassNames | None = Field(default=None, description="Their names. It may be empty.")
    class_examples: dict[ClassName, list[ImageId]] | None = Field(
        default=None, max_length=MAX_CLASSES, description="Images that get each class."
    )
    from_folders: PathText | None = Field(
        default=None,
        description="Each subfolder of this folder becomes a class, and its images get that label. "
        "The collection's own folder is the empty string.",
    )
    from_searches: list[ImageId] | None = Field(
        default=None,
        max_length=MAX_CLASSES,
        description="Each becomes a class, with the images marked relevant in it. A search that "
        "sorts brings all of its classes.",
    )

    @property
    def sorts(self) -> bool:
        return any(getattr(self, name) is not None for name in ClassSources.model_fields)


def first_labels(
    sources: ClassSources,
    collection: Collection,
    scope: ResolvedScope,
    labelled: Container[int] = (),
) -> tuple[Classes, dict[str, str]]:
    """Return the classes, and each labelled image's. One that two sources disagree on gets none."""
    found: list[tuple[str, Rows]] = []
    if sources.from_folders is not None:
        found += _in_folders(sources.from_folders, collection, scope)
    found += _in_searches(sources.from_searches or [], collection)
    if sum(len(rows) for _, rows in found) > MAX_IMPORTED_LABELS:
        raise TooLargeError(
            f"A search may start with up to {MAX_IMPORTED_LABELS:,} labels. Narrow its scope."
        )
    examples = sources.class_examples or {}
    classes = Classes().including([*(sources.classes or []), *examples, *(n for n, _ in found)])
    claims: dict[int, set[str]] = {}
    for name, rows in found:
        for row in rows.tolist():
            if row not in labelled:
                claims.setdefault(row, set()).add(classes.meant_by(name))
    agreed = {row: names.pop() for row, names in claims.items() if len(names) == 1}
    if disputed := [row for row in claims if row not in agreed]:
        notes.warning(f"{counted(len(disputed), 'image')} had several classes, and got no label:")
        for image in collection.catalog.images(disputed[:_NAMED]):
            paths, names = ", ".join([image.path, *image.copies]), sorted(claims[image.row])
            notes.warning(f"  {on_one_line(paths)}: {', '.join(names)}")
    labels = {image.id: agreed[image.row] for image in collection.catalog.images(agreed)}
    return classes, labels | _of_examples(examples, classes)


def _of_examples(examples: Mapping[str, Sequence[str]], classes: Classes) -> dict[str, str]:
    labels: dict[str, str] = {}
    for name, images in examples.items():
        if len(images) > MAX_EXAMPLES:
            raise TooLargeError(f"A class may start with up to {MAX_EXAMPLES:,} examples.")
        for image in images:
            if labels.setdefault(image, found := classes.meant_by(name)) != found:
                raise InvalidError(f"One image is an example of {labels[image]!r} and of {name!r}.")
    return labels


def _in_folders(typed: str, collection: Collection, scope: ResolvedScope) -> list[tuple[str, Rows]]:
    progress = collection.status.progress
    if progress and progress.stage in ("scanning", "reading"):
        raise ConflictError("The folder is still being read. Try again when that has finished.")
    fitting, catalog = collection.find_folders(typed), collection.catalog
    parent = fitting[0] if len(fitting) == 1 else "" if typed in (".", "./") else typed
    found = []
    for folder in catalog.subfolders(parent):
        rows = catalog.rows_under(folder)
        if len(rows := rows[scope.covers(rows)]):
            found.append((_as_name(folder.rpartition("/")[2], "folder"), rows))
    if not found:
        where = f"The folder {typed[:80]!r}" if typed else "The collection"
        raise InvalidError(f"{where} has no subfolder with pictures in it, to make classes of.")
    return found


def _in_searches(ids: Sequence[str], collection: Collection) -> Iterator[tuple[str, Rows]]:
    store = SearchStore(collection.database)
    for record in map(store.get, dict.fromkeys(ids)):
        title = record.settings.title or f"Search {record.id}"
        names = record.classes.names if record.classes else [_as_name(title, "search")]
        rows: dict[str, list[int]] = {name: [] for name in names}
        for entry in Labels(collection.database, store).current(record.id):
            if entry.label == "relevant":
                rows[entry.class_name or names[0]].append(entry.row)
        yield from ((name, np.array(its, np.int64)) for name, its in rows.items())


def _as_name(text: str, kind: str) -> str:
    try:
        return tidy_name(text)
    except ValueError as error:
        raise InvalidError(f"The {kind} {text[:80]!r} cannot name a class: {error}.") from None
