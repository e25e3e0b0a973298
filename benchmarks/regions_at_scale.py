"""A round at 250,000 images with regions, beside one at a million without; and what is missed.

Usage: python -m benchmarks.regions_at_scale FOLDER ... [--work FOLDER] [--images N] [--baseline N]

A generated image has the regions of one real picture, with some replaced by those of two others.
Its whole vector is mixed in the same proportions, and its kind is the first picture's cluster.
Both collections are imported vectors, and are timed through the service, without HTTP.
Needs 7 GB of disk, and as much memory to cache it in.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from morelike.arrays import Floats, Rows
from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.learning.parallel import own_threads
from morelike.service.labels import NewLabel, NewLabels
from morelike.service.opening import Service, visiting
from morelike.service.searches import Start
from morelike.settings import Settings
from morelike.vectors import region_codes
from tests.stored_regions import StoredRegions, stored_regions

from .classed import opened
from .scaling.rounds import import_vectors
from .scaling.vectors import KINDS, Generated, generate, path_of, real_embeddings, row_of
from .timing import compare, seconds

_CHUNK, _MOST_REPLACED, _TOP = 500, 0.3, 100
_SEARCHES, _CHECKED = 30, 6


def real_regions(folders: list[Path], work: Path) -> StoredRegions:
    found = []
    for folder in folders:
        with opened(folder, work, DEFAULT_MODEL) as collection:
            snapshot = collection.snapshots.current()
            found.append(
                vars(stored_regions(snapshot.sets[-1].regions, np.flatnonzero(snapshot.usable)))
            )
    return StoredRegions(*(np.concatenate([each[name] for each in found]) for name in found[0]))


def mixtures(count: int, real: StoredRegions) -> tuple[Rows, Rows]:
    """Return each image's three pictures, and which of them each of its regions is from."""
    rng = np.random.default_rng(0)
    pictures, regions = real.boxes.shape[:2]
    replaced = _MOST_REPLACED * rng.random((count, 2), np.float32)
    lots = rng.random((count, regions), np.float32)
    which = np.where(lots < replaced[:, :1], 1, np.where(1 - lots < replaced[:, 1:], 2, 0))
    return rng.integers(pictures, size=(count, 3)), which


def with_regions(seeds: Floats, real: StoredRegions, count: int, work: Path) -> Generated:
    made = Generated(work / f"{count}-with-regions")
    if (made.folder / "kinds.npy").exists():
        return made
    made.folder.mkdir(exist_ok=True)
    pictures, which = mixtures(count, real)
    vectors = np.lib.format.open_memmap(made.vectors, "w+", np.float16, (count, seeds.shape[1]))
    chunks = [slice(start, start + _CHUNK) for start in range(0, count, _CHUNK)]
    for chunk in chunks:
        whole = sum(
            (which[chunk] == n).mean(1)[:, None] * seeds[pictures[chunk, n]] for n in range(3)
        )
        vectors[chunk] = whole / np.linalg.norm(whole, axis=1, keepdims=True)
    vectors.flush()
    made.paths.write_text("".join(f"{path_of(row)}\n" for row in range(count)))
    import_vectors(made)
    with served(made, real.boxes.shape[1]) as service:
        collection, places = service.collection, np.arange(which.shape[1])
        with collection.database.transaction():
            for chunk in chunks:
                origins = np.take_along_axis(pictures[chunk], which[chunk], axis=1), places
                codes = region_codes.encode(real.vectors[origins], real.boxes[origins])
                collection.snapshots.first_set.regions.write(range(count)[chunk], codes)
    kinds = KMeans(KINDS, n_init=1, random_state=0).fit_predict(seeds)
    np.save(made.folder / "kinds.npy", kinds[pictures[:, 0]])
    return made


@contextmanager
def served(made: Generated, regions: int) -> Iterator[Service]:
    """An import brings no regions, so they are given to its vectors here."""
    with visiting(Settings(folder=made.photos, data_dir=made.data), only_reads=False) as service:
        snapshots, database = service.collection.snapshots, service.collection.database
        snapshots.first_set = snapshots.first_set.with_regions(database, regions)
        snapshots.publish(None, awaited=False)
        yield service


class User:
    """As in benchmarks.scale: a round posts 20 labels, and gets a batch and the top 100."""

    def __init__(self, service: Service, made: Generated, seed: int) -> None:
        self._service, self._kinds = service, made.kinds
        row = int(np.random.default_rng(seed).integers(len(self._kinds)))
        self._wanted, [example] = self._kinds[row], service.collection.catalog.images([row])
        self.id = service.searches.create_search(Start(examples=[example.id], seed=seed)).id
        self._batch = service.labels.get_batch(self.id).items
        self.round()
        self.round()

    def round(self) -> None:
        names = {True: "relevant", False: "irrelevant"}
        labels = [
            NewLabel(image=each.id, label=names[self._kinds[row_of(each.path)] == self._wanted])
            for each in self._batch
        ]
        self._service.labels.add_labels(self.id, NewLabels(labels=labels))
        self._batch = self._service.labels.get_batch(self.id).items
        self._service.results.list_results(self.id, _TOP).model_dump_json()


def found_of_the_best(service: Service, user: User) -> tuple[float, float]:
    """Return the shares of the exact top 100, and of the exact matches, that the index gives."""
    search = service.results._searches.open(user.id)
    top, matches = search.ranking(_TOP)[0], search.round.above(search.cut)[0]
    rows = np.flatnonzero(search.listed())
    scores = search.round.scores(rows)
    best, above = rows[np.argsort(-scores)[:_TOP]], rows[scores > search.cut.score]
    return np.isin(best, top).mean(), np.isin(above, matches).mean() if len(above) else 1


def measure(large: Generated, plain: Generated, regions: int) -> None:
    with served(large, regions) as ours, served(plain, 0) as theirs, own_threads():
        rounds, counts = [], []
        for seed in range(_SEARCHES):  # in turns, so that other work on the machine slows both
            users = {ours: User(ours, large, seed), theirs: User(theirs, plain, seed)}
            rounds.append([seconds(user.round) for user in users.values()])
            counts.append(
                [seconds(partial(s.results.get_progress, u.id)) for s, u in users.items()]
            )
        without = f"{len(plain.kinds):,} without"
        for name, times in (("round", rounds), ("progress", counts)):
            mine, baseline = np.median(times, axis=0)
            compare(f"{name}, {len(large.kinds):,} with regions", mine, without, baseline)


def check(large: Generated, regions: int) -> None:
    with served(large, regions) as ours, own_threads():
        found = [found_of_the_best(ours, User(ours, large, seed)) for seed in range(_CHECKED)]
    print("found of the exact top 100: {:.3f}; of the matches: {:.3f}".format(*np.mean(found, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, help="keeps what was generated, for the next run")
    parser.add_argument("--images", type=int, default=250_000)
    parser.add_argument("--baseline", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        seeds, real = real_embeddings(options.folders, work), real_regions(options.folders, work)
        large = with_regions(seeds, real, options.images, work)
        plain = generate(seeds, options.baseline, seeds.shape[1], work)
        if not plain.data.exists():
            import_vectors(plain)
        measure(large, plain, real.boxes.shape[1])
        check(large, real.boxes.shape[1])


if __name__ == "__main__":
    main()
