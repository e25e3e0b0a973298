"""A concept applied to another folder, beside the same labels in one collection that holds both.

Usage: python -m benchmarks.concept_transfer FOLDER ...

The pictures are split at random into two halves. Searches learn on the first, and both concepts
are judged on the second.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from morelike.catalog.images import Image
from morelike.evaluation.metrics import Estimate, average_precision
from morelike.exports.concept_file import read_concept, write_concept
from morelike.searches.new_labels import NewLabel
from morelike.searches.scopes import ResolvedScope
from morelike.searches.search import Search
from morelike.searches.searches import Searches
from morelike.searches.settings import SearchSettings

from .classed import folders_given, opened

_SEARCHES, _ROUNDS = 100, 3


def class_of(image: Image) -> str:
    return image.path.split("/")[-2]


def split(folder: Path, target: Path) -> None:
    files = sorted(folder.glob("*/*"))
    for number, at in enumerate(np.random.default_rng(0).permutation(len(files))):
        copy = target / ("first", "second")[number % 2] / files[at].relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[at], copy)


def mark(searches: Searches, search: Search, images: list[Image], wanted: str) -> Search:
    marks = [
        NewLabel(image=i.id, label="relevant" if class_of(i) == wanted else "irrelevant")
        for i in images
    ]
    searches.labels.apply(search.record.id, marks)
    return searches.open(search.record.id)


def precision(ranked: list[Image], wanted: str) -> float:
    hits = np.array([class_of(image) == wanted for image in ranked])
    return average_precision(hits, int(hits.sum()))


def measure(both: Path) -> None:
    with (
        opened(both / "first", None) as first,
        opened(both / "second", None) as second,
        opened(both, None) as whole,
    ):
        apart, together, results = Searches(first), Searches(whole), []
        rows = np.random.default_rng(0).choice(len(first.catalog), _SEARCHES)
        for seed, example in enumerate(first.catalog.images(rows)):
            wanted, settings = class_of(example), SearchSettings(batch_size=10, seed=seed)
            search = apart.create(settings, [example.id])
            for _ in range(_ROUNDS):
                search = mark(apart, search, first.catalog.images(search.batch()), wanted)
            saved = read_concept(write_concept(search, first))
            applied = saved.apply(second, ResolvedScope(), len(second.catalog)).rows

            paths = [f"first/{image.path}" for image in first.catalog.images(search.labels)]
            labelled = whole.catalog.images(whole.catalog.rows_at(paths).values())
            same = mark(together, together.create(settings), labelled, wanted)
            ranked = whole.catalog.images(same.ranking(same.total)[0])
            in_second = [image for image in ranked if image.path.startswith("second/")]
            results.append(
                [precision(r, wanted) for r in (second.catalog.images(applied), in_second)]
            )
    ours, baseline = np.transpose(results)
    print(
        f"mAP on the second half: {ours.mean():.3f}; in one collection: {baseline.mean():.3f}; "
        f"paired difference {Estimate.of(ours - baseline):+.3f}"
    )


def main() -> None:
    for folder in folders_given(__doc__).folders:
        with tempfile.TemporaryDirectory() as scratch:
            split(folder, Path(scratch))
            measure(Path(scratch))


if __name__ == "__main__":
    main()
