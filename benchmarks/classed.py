"""A folder with a subfolder for each class, and simulated users who search it."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from morelike.arrays import Mask, Rows
from morelike.indexing.collection import Collection
from morelike.learning.index import Index
from morelike.learning.options import Options
from morelike.learning.round import Evidence, Round
from morelike.service.opening import indexed
from morelike.settings import Settings


def folders_given(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, help="keeps the indexes, for the next run")
    return parser.parse_args()


@contextmanager
def opened(folder: Path, work: Path | None, model: str = "none") -> Iterator[Collection]:
    with tempfile.TemporaryDirectory() as scratch:
        data = (work or Path(scratch)) / f"pictures-{folder.name}"
        with indexed(Settings(folder=folder, data_dir=data, model=model)) as service:
            yield service.collection


def classes_of(collection: Collection) -> Rows:
    """Return a number for each row's subfolder."""
    images = collection.catalog.images(range(len(collection.catalog)))
    return np.unique([image.path.split("/")[0] for image in images], return_inverse=True)[1]


def evidence_of(marks: Rows) -> Evidence:
    rows = np.flatnonzero(marks)
    return Evidence(rows, marks[rows])


def teach(index: Index, example: int, truth: Mask, options: Options, rounds: int = 3) -> Rows:
    """Return +1, −1 or 0 for each row, after some rounds from one example."""
    marks = np.zeros(len(truth), np.int64)
    marks[example] = 1
    for _ in range(rounds):
        batch = Round(index, evidence_of(marks), options, np.ones_like(truth)).batch(marks == 0)
        marks[batch] = np.where(truth[batch], 1, -1)
    return marks
