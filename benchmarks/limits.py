"""A round under each kind of limit, beside a round under none.

Usage: python -m benchmarks.limits WORK_FOLDER [--searches N]

WORK_FOLDER is one collection that benchmarks.features made with --work. Its images are given
made-up details, in a copy of its data folder. A round is as in benchmarks.scale, over HTTP.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from morelike.catalog.database import Database
from morelike.catalog.metadata import store_details
from morelike.decoding.details import Details, Place
from morelike.decoding.sidecar_details import Gathered
from tests.server import Server

from .scaling.rounds import User
from .scaling.vectors import Generated, path_of
from .timing import compare, seconds


def made_up_details(count: int) -> Iterator[tuple[int, Gathered]]:
    """In shoots of 200, a tenth of which have no details."""
    rng = np.random.default_rng(0)
    for start in range(0, count, 200):
        if rng.random() < 0.1:
            continue
        day = datetime(2005, 1, 1) + timedelta(days=7300 * start // count)
        camera, (north, east) = f"Camera {rng.zipf(1.5) % 30:02}", rng.normal([45, 10], 5)
        keywords = tuple(dict.fromkeys(f"word {n % 3000}" for n in rng.zipf(1.3, 3)))
        for row in range(start, min(start + 200, count)):
            time = (day + timedelta(minutes=row - start)).isoformat()
            details = Details(time, camera, None, row % 6, keywords, place=Place(north, east))
            yield row, Gathered(details, time)


def scopes(count: int, same_kind: str, other_kind: str) -> dict[str, dict[str, Any]]:
    near = {"latitude": 45, "longitude": 10, "km": 200}
    return {
        "a folder": {"folder": path_of(0)[:3]},
        "ten years": {"taken_from": "2015-01-01"},
        "one month": {"taken_from": "2015-01-01", "taken_to": "2015-01-31"},
        "a camera": {"camera": "camera 07"},
        "a rating": {"min_rating": 4},
        "a keyword": {"keyword": "word 40"},
        "a place": {"near": near},
        "four at once": {"taken_from": "2010-01-01", "min_rating": 1, "camera": "0", "near": near},
        "within a search for the same": {"within": same_kind},
        "not within it": {"not_within": same_kind},
        "within one for another kind": {"within": other_kind},
        "a list of 3,000 scattered paths": {"paths": list(map(path_of, range(0, count, 333)))},
        "a list of a tenth of the paths": {"paths": list(map(path_of, range(0, count, 10)))},
    }


def measure(server: Server, made: Generated, searches: int) -> None:
    def round_under(scope: dict[str, Any] | None, seed: int) -> tuple[float, float]:
        user = User(server, made, seed, scope=scope).after(1)
        before = sum(process.cpu_times()[:2])
        taken = min(seconds(user.round) for _ in range(3))  # other work only ever slows one
        used = sum(process.cpu_times()[:2]) - before
        server.http.delete(user.url)
        return taken, used

    process = psutil.Process(server.process.pid)
    times: dict[str, list[tuple[float, float]]] = {}
    for seed in range(searches):
        others = [User(server, made, each).after(4) for each in (seed, seed + 100)]
        ids = [other.url.rpartition("/")[2] for other in others]
        round_under(None, seed)  # or the baseline would pay for reading this kind's vectors
        for name, scope in {"none": {}, **scopes(len(made.kinds), *ids)}.items():
            if scope and not seed:
                first = seconds(partial(server.post, "/api/limits", scope))
                left = server.post("/api/limits", scope)["images"]
                print(f"{name}: leaves {left:,}, worked out in {1000 * first:.0f} ms", flush=True)
            times.setdefault(name, []).append(round_under(scope or None, seed))
    free, free_work = np.median(times.pop("none"), axis=0)
    for name, each in times.items():
        limited, work = np.median(each, axis=0)
        compare(f"{name} (processor time ×{work / free_work:.2f})", limited, "without", free)
    print(f"the values to choose among: {seconds(partial(server.get, '/api/limits')):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--searches", type=int, default=5)
    parser.add_argument("--data", type=Path, help="keeps the copy, for the next run")
    options = parser.parse_args()
    made = Generated(options.folder)
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data or Path(scratch, "data")
        if not data.exists():
            shutil.copytree(made.data, data)
            with Server(made.photos, data, quiet=True):
                pass  # brings it to this version's format
            with closing(Database(data)) as database, database.transaction():
                store_details(database, made_up_details(len(made.kinds)))
        with Server(made.photos, data, quiet=True) as server:
            measure(server, made, options.searches)


if __name__ == "__main__":
    main()
