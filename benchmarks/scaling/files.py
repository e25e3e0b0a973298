"""Indexing beside bare decoding, and a rescan beside a bare walk."""

import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.indexing.collection import Collection, open_collection
from morelike.service.opening import indexed
from morelike.settings import Settings

from ..timing import compare, median_seconds, seconds

_PHOTOS, _PHOTO_SIZE = 400, (4000, 3000)
_FOLDERS, _FILES_EACH = 1000, 100


def measure_indexing(work: Path) -> None:
    """Both times include starting a process for each core."""
    folder = work / "large-photos"
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.jpg" for number in range(_PHOTOS)]
    with ProcessPoolExecutor() as workers:
        list(workers.map(_write_photo, [path for path in paths if not path.exists()]))

    def decode_all() -> None:
        with ProcessPoolExecutor() as workers:
            list(workers.map(_decode, paths, chunksize=4))

    def index_all() -> None:
        shutil.rmtree(work / "large-data", ignore_errors=True)
        with indexed(_settings(folder, work / "large-data")) as service:
            assert service.indexing.get_status().images == _PHOTOS

    ours, bare = np.median([(seconds(index_all), seconds(decode_all)) for _ in range(3)], axis=0)
    megabytes = np.mean([path.stat().st_size for path in paths]) / 1e6
    compare(f"indexing {_PHOTOS} 12 MP JPEGs of {megabytes:.1f} MB", ours, "decoding", bare)


def measure_rescan(work: Path) -> None:
    """The files are copies of 10,000 pictures: that shortens the set-up, and not the rescan."""
    folder = work / "many-files"
    if not folder.exists():
        for number in range(_FOLDERS * _FILES_EACH):
            path = folder / f"{number // _FILES_EACH}" / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (8, 8), (number % 250, number // 250 % 40 * 6, 0)).save(path)
    with open_collection(_settings(folder, work / "many-data")) as collection:
        collection.supervisor.start(keep_watching=False)
        _rescan(collection)
        ours = median_seconds(lambda: _rescan(collection))
    bare = median_seconds(lambda: _walk(folder))
    compare(f"rescan of {_FOLDERS * _FILES_EACH:,} files", ours, "a walk with stat", bare)


def _settings(folder: Path, data: Path) -> Settings:
    return Settings(folder=folder, data_dir=data, model="none")


def _write_photo(path: Path) -> None:
    """An enlarged sample image, with the grain that makes a camera's files large."""
    number, samples = int(path.stem), sorted(SAMPLE_IMAGES.rglob("*.jpg"))
    picture = Image.open(samples[number % len(samples)]).convert("RGB").resize(_PHOTO_SIZE)
    grain = np.random.default_rng(number).integers(-12, 13, (*_PHOTO_SIZE[::-1], 1), np.int16)
    pixels = (np.asarray(picture) + grain).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(path, quality=91)


def _decode(path: Path) -> None:
    with Image.open(path) as image:
        image.draft("RGB", (256, 256))
        image.load()


def _rescan(collection: Collection) -> None:
    collection.supervisor.rescan()
    while collection.status.state == "indexing":
        time.sleep(0.01)


def _walk(folder: Path | str) -> None:
    for entry in os.scandir(folder):
        if entry.is_dir():
            _walk(entry.path)
        else:
            entry.stat()
