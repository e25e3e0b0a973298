"""Large collections of clustered vectors, derived from a few thousand real embeddings."""

import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash
from sklearn.cluster import KMeans

from morelike.arrays import Floats, Rows
from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL

from ..classed import opened

KINDS = 200
_CHUNK = 20_000


def real_embeddings(folders: list[Path], work: Path) -> Floats:
    """Return the default model's vectors of these pictures, which the work folder then keeps."""
    found = []
    for folder in folders:
        with opened(folder, work, DEFAULT_MODEL) as collection:
            snapshot = collection.snapshots.current()
            rows, size = np.flatnonzero(snapshot.usable), snapshot.vectors.blocks[-1].size
            found.append(snapshot.vectors.take(rows)[:, -size:])
    return np.concatenate(found)


@dataclass(frozen=True)
class Generated:
    folder: Path

    @property
    def vectors(self) -> Path:
        return self.folder / "vectors.npy"

    @property
    def paths(self) -> Path:
        return self.folder / "paths.txt"

    @property
    def photos(self) -> Path:
        """Does not exist until `link_photos` has made it."""
        return self.folder / "photos"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @cached_property
    def kinds(self) -> Rows:
        return np.load(self.folder / "kinds.npy")


def path_of(row: int) -> str:
    return f"{row // 100_000:03d}/{row // 1000 % 100:02d}/{row:08d}.jpg"


def row_of(path: str) -> int:
    return int(path[-12:-4])


def link_photos(made: Generated) -> None:
    """Give every row a file, as a hard link to a sample image. Counts and exports look for them."""
    count = len(made.kinds)
    if (made.photos / path_of(count - 1)).exists():
        return
    shutil.rmtree(made.photos, ignore_errors=True)
    samples = sorted(SAMPLE_IMAGES.rglob("*.jpg"))
    (made.folder / "samples").mkdir(exist_ok=True)
    copies = [shutil.copy(path, made.folder / f"samples/{n}") for n, path in enumerate(samples)]
    for row in range(count):
        if row % 1000 == 0:
            (made.photos / path_of(row)).parent.mkdir(parents=True)
        os.link(copies[row % len(copies)], f"{made.photos}/{path_of(row)}")


def generate(seeds: Floats, count: int, size: int, work: Path) -> Generated:
    """Make `count` float16 vectors of `size` numbers, unless the work folder has them.

    The seeds are clustered into kinds, whose sizes follow Zipf's law. A vector is a seed, plus a
    weaker second subject of any kind, plus real variation within kinds, plus noise. Its kind is
    its first seed's, so kinds overlap and no search gets them all right.
    """
    made = Generated(work / f"{count}x{size}-{xxhash.xxh3_64_hexdigest(seeds.tobytes())[:6]}")
    if (made.folder / "kinds.npy").exists():
        return made
    made.folder.mkdir(parents=True, exist_ok=True)
    rng, seeds = np.random.default_rng(0), _resized(seeds, size)
    clusters = KMeans(KINDS, n_init=1, random_state=0).fit(seeds)
    kind = clusters.labels_
    subjects, variation = seeds - seeds.mean(axis=0), seeds - clusters.cluster_centers_[kind]
    chance = (1 / (1 + rng.permutation(KINDS)) / np.bincount(kind).clip(1))[kind]
    first = rng.choice(len(seeds), count, p=chance / chance.sum())
    noise = np.float32(0.3 * subjects.std())
    vectors = np.lib.format.open_memmap(made.vectors, "w+", np.float16, (count, size))
    for start in range(0, count, _CHUNK):
        chunk = seeds[first[start : start + _CHUNK]]
        shape = (len(chunk), 1)
        chunk += rng.random(shape, np.float32) * subjects[rng.choice(first, len(chunk))]
        for _ in range(4):
            amount = 0.6 * rng.standard_normal(shape, np.float32)
            chunk += amount * variation[rng.integers(len(seeds), size=len(chunk))]
        chunk += noise * rng.standard_normal(chunk.shape, np.float32)
        vectors[start : start + _CHUNK] = chunk / np.linalg.norm(chunk, axis=1, keepdims=True)
    vectors.flush()
    with made.paths.open("w") as file:
        file.writelines(f"{path_of(row)}\n" for row in range(count))
    np.save(made.folder / "kinds.npy", kind[first].astype(np.int16))
    return made


def _resized(seeds: Floats, size: int) -> Floats:
    """Map to `size` columns by a random projection, which keeps distances roughly."""
    if seeds.shape[1] != size:
        seeds = seeds @ np.random.default_rng(0).standard_normal((seeds.shape[1], size), np.float32)
    return seeds / np.linalg.norm(seeds, axis=1, keepdims=True)
