"""Large collections of clustered vectors, derived from a few thousand real embeddings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash
from sklearn.cluster import KMeans

KINDS = 200
_CHUNK = 20_000


def real_embeddings(sources):
    """Read .npy files, the `image` array of .npz files, and data folders indexed with a model."""
    return np.concatenate([_read(Path(source)) for source in sources]).astype(np.float32)


def _read(source):
    if source.suffix == ".npz":
        return np.load(source)["image"]
    if source.suffix == ".npy":
        return np.load(source)
    from morelike.library.collection import visit_collection
    from morelike.settings import Settings

    with visit_collection(Settings(data_dir=source)) as collection:
        snapshot = collection.snapshots.current()
        if not snapshot.has("model"):
            raise SystemExit(f"{source} was not indexed with a model.")
        vectors = snapshot.vectors
        return vectors.take(np.flatnonzero(snapshot.usable))[:, -vectors.blocks[-1].size :]


@dataclass(frozen=True)
class Generated:
    folder: Path

    @property
    def vectors(self):
        return self.folder / "vectors.npy"

    @property
    def paths(self):
        return self.folder / "paths.txt"

    @property
    def kinds(self):
        return np.load(self.folder / "kinds.npy")


def path_of(row):
    return f"{row // 100_000:03d}/{row // 1000 % 100:02d}/{row:08d}.jpg"


def row_of(path):
    return int(path[-12:-4])


def generate(seeds, count, size, work):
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


def _resized(seeds, size):
    """Map to `size` columns by a random projection, which keeps distances roughly."""
    if seeds.shape[1] != size:
        seeds = seeds @ np.random.default_rng(0).standard_normal((seeds.shape[1], size), np.float32)
    return seeds / np.linalg.norm(seeds, axis=1, keepdims=True)
