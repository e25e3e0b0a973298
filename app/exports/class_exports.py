"""The exports of every image: all of a search that sorts, and some of one that finds."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import ConflictError, DamagedError, InvalidError
from ..indexing.collection import Collection
from ..learning.sorting.verdicts import UNSORTED
from ..searches.search import Search
from ..searches.sorting import Sorting
from ..spelling import as_cell
from ..vectors.vector_set import side_by_side
from ..wording import notes
from .archive import as_zip
from .class_folders import class_bundle
from .class_tables import class_table
from .classes import Classes, every_class, names_of
from .destination import Destination, writing
from .failures import LeftOut, name_missing
from .folders import refuse_inside_collection, write_new
from .formats import EVERY_IMAGE, PLACINGS, Format
from .listings import path_list
from .selection import Select

_VECTORS_AT_ONCE = 2048
_AS_FILES = (*PLACINGS, Format.ZIP, Format.TRAINING)


def select_classes(
    search: Search, collection: Collection, form: Format, select: Select, class_name: str | None
) -> Classes | None:
    """Return None if the export is one of matches, labels or a concept. "" is none of these."""
    sorts = isinstance(search, Sorting)
    if form not in EVERY_IMAGE and (not sorts or form in (Format.LABELS, Format.CONCEPT)):
        if class_name is not None:
            raise InvalidError(f"This {form} export cannot be narrowed to a class.")
        return None
    if select == "top":
        raise InvalidError("This export holds every image, and has no top ones.")
    if taught := isinstance(search, Sorting) and form is Format.TRAINING:
        known = search.given  # outside the limit too, as for a search that finds
    else:
        known = every_class(search, collection, select == "marked")
    if class_name is not None:
        if not isinstance(search, Sorting):
            raise InvalidError("Only a search that sorts has classes to choose from.")
        known = known[known.classes == search.place_of(class_name)]
    elif form in (Format.PATHS, Format.PATHS0):
        known = known[known.classes >= 0]
    return Classes.on_disk(names_of(search), known, collection, search.scope, anywhere=taught)


def stream_classes(
    classes: Classes,
    form: Format,
    collection: Collection,
    root: Path | None = None,
    left_out: LeftOut | None = None,
) -> Iterator[bytes]:
    match form:
        case "csv" | "table":
            return class_table(classes).as_csv()
        case "json":
            return class_table(classes).as_json()
        case "npy":
            return _vectors(classes, collection)
        case "paths" | "paths0":
            return path_list(classes.files.images(classes.of.rows), form, root)
        case "zip" | "training":
            return as_zip(class_bundle(classes), collection.pictures, left_out)
    raise InvalidError(f"The format {form} cannot hold classes.")


def write_classes(classes: Classes, to: Destination, collection: Collection) -> None:
    """Raises IncompleteError after writing, if the export lacks anything."""
    beside = to.output.with_suffix(".paths.txt") if to.output and to.form is Format.NPY else None
    if beside and beside.exists():
        raise ConflictError(f"{beside} exists already. Nothing is ever overwritten.")
    if to.output and to.fills_folder:
        refuse_inside_collection(to.output, collection)
    if to.form in _AS_FILES:
        say_whose_classes(classes)
    with writing(to.output) as left_out:
        if to.fills_folder:
            placing = to.form if to.form in PLACINGS else Format.COPIES
            to.fill(class_bundle(classes), placing, collection, left_out)
            return
        if to.form not in _AS_FILES:  # those name them themselves
            name_missing(classes.missing, left_out)
        root = None if to.relative else collection.root
        to.write_file(stream_classes(classes, to.form, collection, root, left_out))
        if beside:
            write_new(beside, _path_lines(classes))
            notes.info(f"Wrote {beside}, with each row's path.")


def say_whose_classes(classes: Classes) -> None:
    known = classes.of[classes.of.classes != UNSORTED]
    marked, wrong = int(known.by_person.sum()), classes.expected_wrong
    whose = f"Marked by you: {marked:,}. Chosen by the model: {len(known) - marked:,}."
    if marked == len(known):
        notes.info(whose)
    else:
        notes.warning(f"{whose} Of the model's, it expects about {wrong:,.0f} to be wrong.")


def _path_lines(classes: Classes) -> Iterator[bytes]:
    """As `morelike import-vectors` takes them."""
    return (f"{as_cell(image.path)}\n".encode() for image in classes.files.images(classes.of.rows))


def _vectors(classes: Classes, collection: Collection) -> Iterator[bytes]:
    """The model's if there is one, in the table's order. An image without any has NaN."""
    snapshot, rows = collection.snapshots.current(), classes.of.rows
    if snapshot.damage:
        raise DamagedError(snapshot.damage)
    vectors = side_by_side(snapshot.sets[-1:], len(snapshot.usable))
    lacking = ~np.isin(rows, np.flatnonzero(snapshot.described))
    shape, header = (len(rows), sum(block.size for block in vectors.blocks)), io.BytesIO()
    described = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, described)

    def pieces() -> Iterator[bytes]:
        yield header.getvalue()
        for start in range(0, len(rows), _VECTORS_AT_ONCE):
            some = vectors.take(rows[start : start + _VECTORS_AT_ONCE])
            some[lacking[start : start + _VECTORS_AT_ONCE]] = np.nan
            yield some.tobytes()

    return pieces()
