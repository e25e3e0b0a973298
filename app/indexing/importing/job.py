"""An import from start to finish: the rows, and then the index, so that serving starts at once."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...catalog.data_folder import own_data_folder
from ...catalog.identity import record_identity
from ...catalog.images import Catalog
from ...errors import InvalidError
from ...progress import Report
from ...settings import Settings
from ...vectors.indexes import Indexes
from ...vectors.vector_set import VectorSet, side_by_side
from ..collection import find_collection
from ..model_state import full_name
from .importer import Importer
from .path_list import PathList
from .vector_list import VectorList


@dataclass(frozen=True)
class Outcome:
    added: int
    total: int
    files_found: bool  # any of a few


def import_collection(
    settings: Settings,
    vectors_file: Path,
    paths_file: Path,
    append: bool,
    model: str | None,
    report: Report,
) -> Outcome:
    assert settings.folder is not None
    vectors = VectorList(vectors_file)
    paths = PathList(paths_file, settings.folder.expanduser())
    root, directory = find_collection(settings)
    if os.path.isfile(root):
        raise InvalidError(f"{root} is a file, not a folder.")
    with own_data_folder(root, directory, settings) as database:
        record = Importer(database, vectors, paths, report).run(append, model and full_name(model))
        record_identity(database, root, settings)
        catalog = Catalog(database)
        total = len(catalog)
        imported = VectorSet.of_import(database, record)
        indexes = Indexes(directory, settings.exact_limit, report)
        indexes.open(imported.key, side_by_side([imported], total), catalog.present())
        found = catalog.has_any_file(root, total - len(vectors))
    return Outcome(len(vectors), total, found)
