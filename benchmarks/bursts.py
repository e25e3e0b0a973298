"""How well bursts are found, and what that adds to reading the pictures.

Usage: python -m benchmarks.bursts [FOLDER] [--scenes N] [--as-is]

Each scene is shot three times with noise, shake and drifting exposure, and then once with each
kind of animal. Half the scenes get capture times. With --as-is, the folder is indexed as it stands.
"""

import argparse
import io
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from morelike.assets import SAMPLE_IMAGES
from morelike.data_files import DATABASE
from morelike.encoders.extraction import Job, extract
from morelike.similar import shot_comparison  # noqa: F401 (so that its import is not timed)
from morelike.similar.shot_pairs import Shot, compare
from tests.pictures import save
from tests.shots import shoot, with_animal

from . import timing

EMPTY = ("empty 1", "empty 2", "empty 3")
ANIMALS = {
    "24 px, 25 levels": {"length": 24, "contrast": 25},
    "12 px, 25 levels": {"length": 12, "contrast": 25},
    "6 px, 60 levels": {"length": 6, "contrast": 60},
    "24 px, 12 levels": {"length": 24, "contrast": 12},
}
MAX_PIXELS = 10**9


def write_shots(scenes: list[Path], folder: Path, rng: np.random.Generator) -> None:
    for n, path in enumerate(scenes):
        scene = Image.open(path).convert("RGB")
        views = dict.fromkeys(EMPTY, scene)
        views |= {name: with_animal(scene, rng, **kind) for name, kind in ANIMALS.items()}
        for second, (name, view) in enumerate(views.items()):
            taken = f"{2000 + n}:01:01 12:00:{second:02}" if n % 2 else None
            shot = Image.open(io.BytesIO(shoot(view, rng)))
            save(folder / str(n) / f"{name}.jpg", shot, taken, quality="keep")


def report_quality(burst_of: dict[str, int | None], scenes: int) -> None:
    empty = [{burst_of[f"{n}/{name}.jpg"] for name in EMPTY} for n in range(scenes)]
    whole = sum(len(bursts) == 1 and None not in bursts for bursts in empty)
    print(f"True bursts grouped whole: {whole} of {scenes}")
    for name in ANIMALS:
        hidden = sum(burst_of[f"{n}/{name}.jpg"] is not None for n in range(scenes))
        print(f"Animals of {name} that joined a burst: {hidden} of {scenes}")


def report_time(shots: dict[bytes, Shot], pairs: list[tuple[bytes, bytes]]) -> None:
    """One core's time, for the same jobs that the workers had."""
    with threadpool_limits(1):
        began = time.process_time()
        for shot in shots.values():
            extract(Job(shot.path, MAX_PIXELS))
        read = time.process_time()
        for pair in sorted((shots[first], shots[second]) for first, second in pairs):
            compare(pair)
        comparing = time.process_time() - read
    timing.compare(
        f"Comparing {len(pairs)} pairs", comparing, f"reading {len(shots)}", read - began
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SAMPLE_IMAGES)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--as-is", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, data = options.folder, Path(temporary, "data")
        if not options.as_is:
            rng, folder = np.random.default_rng(0), Path(temporary, "shots")
            scenes = rng.permutation(sorted(options.folder.rglob("*.jpg")))[: options.scenes]
            write_shots(list(scenes), folder, rng)
        command = ["-m", "morelike", "index", folder, "--data-dir", data, "--model", "none"]
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        with closing(sqlite3.connect(data / DATABASE)) as database:
            images = database.execute("SELECT path, described, burst FROM images").fetchall()
            pairs = database.execute("SELECT first, second FROM verdicts").fetchall()
        print(f"In a burst: {sum(burst is not None for *_, burst in images)} of {len(images)}")
        if not options.as_is:
            report_quality({path: burst for path, _, burst in images}, len(scenes))
        report_time({c: Shot(folder / path, c, MAX_PIXELS) for path, c, _ in images}, pairs)


if __name__ == "__main__":
    main()
