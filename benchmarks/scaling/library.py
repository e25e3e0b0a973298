"""The overview, new arrivals and keywords in a large collection, beside a pass over its vectors.

Usage: python -m benchmarks.scaling.library --seeds EMBEDDINGS.npy --work FOLDER [--images N]

The collection is made as in benchmarks.scale, and dated over twenty years in a copy of its data.
"""

import argparse
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from morelike.assets import SAMPLE_IMAGES
from morelike.catalog.migration import migrate
from tests.server import Server, wait_for

from ..timing import compare, median_seconds, seconds
from .rounds import import_vectors, one_pass
from .vectors import Generated, generate, path_of
from .ways import Taught

_TAGGED = 2000


def copy_of(made: Generated, scratch: Path) -> Generated:
    """Only the first images have files, which may be given sidecars."""
    copy, samples = Generated(scratch), sorted(SAMPLE_IMAGES.rglob("*.jpg"))
    shutil.copy(made.folder / "kinds.npy", scratch)
    shutil.copytree(made.data, copy.data, ignore=shutil.ignore_patterns("*.bin", "overview.*"))
    os.link(made.data / "imported.bin", copy.data / "imported.bin")
    for row in range(min(_TAGGED, len(made.kinds))):
        (copy.photos / path_of(row)).parent.mkdir(parents=True, exist_ok=True)
        (copy.photos / path_of(row)).symlink_to(samples[row % len(samples)])
    migrate(copy.data)
    days = "strftime('%Y-%m-%dT12:00:00', '2005-01-01', (row * 7919 % 7300) || ' days')"
    change(copy, f"UPDATE images SET taken_at = {days}")
    return copy


def change(made: Generated, sql: str) -> None:
    with closing(sqlite3.connect(made.data / "morelike.db")) as database, database:
        database.execute(sql)


def measure_overview(made: Generated, baseline: float) -> None:
    beside = partial(compare, baseline_name="one pass", baseline=baseline)
    for start in ("building", "after a restart, checking"):
        with Server(made.photos, made.data, quiet=True) as server:
            get = partial(server.get, "/api/overview")
            beside(f"{start}: the first answer", seconds(get))
            ready = partial(wait_for, lambda get=get: get()["state"] == "ready")
            beside(f"{start}: until ready", seconds(ready))
            largest = get()["groups"][0]
            for path in ("", f"/groups/{largest['id']}", "/periods/2010"):
                ask = partial(server.get, f"/api/overview{path}")
                beside(f"GET /api/overview{path}", median_seconds(ask))
            beside("GET /api/images", median_seconds(partial(server.get, "/api/images")))


def measure_searches(made: Generated, baseline: float) -> None:
    beside, count = partial(compare, baseline_name="one pass", baseline=baseline), len(made.kinds)
    with Server(made.photos, made.data, quiet=True) as server:
        taught = Taught(server, made, np.bincount(made.kinds).argmax(), 60, 0)
        arrivals = partial(server.get, f"{taught.url}/arrivals", limit=0)
        for new in (0, count // 1000, count // 25, count // 2):
            change(made, f"UPDATE reviews SET rows = {count - new}")
            taught.round()
            beside(
                f"a badge's count among {new:,} arrivals", seconds(partial(arrivals, count_to=1000))
            )
            taught.round()
            beside("  counting all", seconds(arrivals))
            beside("  and again", median_seconds(arrivals))

        paths = [path_of(row) for row in range(min(_TAGGED, count))]
        search = server.post("/api/sessions", {"scope": {"paths": paths}})["id"]
        table = "path,label\n" + "".join(f"{path},yes\n" for path in paths)
        server.http.post(f"/api/sessions/{search}/labels/import", content=table).raise_for_status()
        plain = seconds(partial(write_plainly, made.folder, len(paths)))
        for what, body in {
            "previewing": {"keyword": "dog", "dry_run": True},
            "creating": {"keyword": "dog"},
            "merging into": {"keyword": "cat"},
            "finding nothing to do in": {"keyword": "cat"},
        }.items():
            taken = seconds(partial(server.post, f"/api/sessions/{search}/keywords", body))
            compare(f"{what} {len(paths):,} sidecars", taken, "writing and syncing as many", plain)


def write_plainly(folder: Path, count: int) -> None:
    for number in range(count):
        with (folder / f"{number}.plain").open("wb") as file:
            file.write(bytes(1000))
            file.flush()
            os.fsync(file.fileno())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--images", type=int, default=1_000_000)
    options = parser.parse_args()
    made = generate(np.load(options.seeds), options.images, 768, options.work)
    if not made.data.exists():
        import_vectors(made)
    baseline = one_pass(made)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        copy = copy_of(made, Path(scratch))
        measure_overview(copy, baseline)
        measure_searches(copy, baseline)


if __name__ == "__main__":
    main()
