"""kill -9 loses no label that was acknowledged, and no part of the index."""

import itertools
import random
import sqlite3
import threading
import time
from contextlib import closing

import httpx
import pytest

from tests.pictures import add_photos, write_photos
from tests.searching import Search, ids
from tests.server import Server, wait_for

LABELS = ("relevant", "irrelevant", "skip")


def index_of(server, data):
    """Each image's details and stored vectors, by path: all but the ids, which are random."""
    with closing(sqlite3.connect(data / "morelike.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        rows = dict(database.execute("SELECT id, row FROM images"))
    stores = [path.read_bytes() for path in sorted(data.glob("vectors/*.bin"))]
    assert stores

    def vectors(row):
        return [s[row * len(s) // len(rows) : (row + 1) * len(s) // len(rows)] for s in stores]

    images = server.items("/api/images")
    return {i["path"]: (i | {"id": None}, vectors(rows[i["id"]])) for i in images}, len(rows)


def test_fifty_kills_lose_no_label_and_leave_a_clean_index(tmp_path):
    photos, data, rng = write_photos(tmp_path / "photos"), tmp_path / "data", random.Random(1)
    with Server(photos, data) as server:
        search, images = Search(server), list(ids(server).values())
    acknowledged, in_flight, requests, kills_while_reading = {}, {}, 0, 0

    def is_reading():
        status = server.get("/api/status")
        return status["state"] == "ready" or (status["progress"] or {}).get("stage") == "reading"

    def unfinished():
        with closing(sqlite3.connect(f"file:{data}/morelike.db?mode=ro", uri=True)) as database:
            count = database.execute("SELECT count(*) FROM images").fetchone()[0]
        return len(list(photos.rglob("*.jpg"))) - count

    seeds = itertools.count()
    for kill in range(50):
        add_photos(photos, itertools.islice(seeds, 140 - unfinished()))
        with Server(photos, data, wait=False) as server:
            stored = search.on(server).labels()
            assert stored in (acknowledged, acknowledged | in_flight)
            acknowledged = stored
            if kill % 5:
                wait_for(is_reading)
            axe = threading.Timer(rng.uniform(0, 0.8), server.kill)
            axe.start()
            choices = random.Random(kill)
            with pytest.raises(httpx.TransportError):
                while True:
                    in_flight = {i: choices.choice(LABELS) for i in choices.sample(images, 5)}
                    search.mark(in_flight)
                    acknowledged, requests = acknowledged | in_flight, requests + 1
                    time.sleep(0.005)
            axe.join()
        kills_while_reading += unfinished() > 0
    assert requests > 100 and kills_while_reading > 10

    with Server(photos, data) as server, Server(photos, tmp_path / "clean") as clean:
        assert search.on(server).labels() in (acknowledged, acknowledged | in_flight)
        assert index_of(server, data) == index_of(clean, tmp_path / "clean")
