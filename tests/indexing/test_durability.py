"""Crowds, full disks, other processes and other versions lose and corrupt nothing."""

import random
import resource
import sqlite3
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.pictures import add_photos, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server, parsed, run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's resource limits")


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", each=20)


def test_twenty_clients_label_during_a_rescan(photos, tmp_path):
    with Server(photos, tmp_path / "data", env={"MORELIKE_WATCH": 0}) as server:
        images, shared = list(ids(server).values()), Search(server)
        own = [Search(server, batch_size=2) for _ in range(20)]
        add_photos(photos, range(200))
        (photos / "red").rename(photos / "moved")

        def label(number):
            rng, given, sent = random.Random(number), {}, {}
            with server.client() as client:

                def post(search, labels):
                    body = [{"image": image, "label": label} for image, label in labels.items()]
                    parsed(client.post(f"{search.url}/labels", json={"labels": body}))
                    parsed(client.get(f"{search.url}/results"))
                    return labels

                for image in images[number::20]:
                    batch = parsed(client.get(f"{own[number].url}/batch"))["items"]
                    kinds = ("relevant", "irrelevant")
                    given |= post(own[number], {i["id"]: rng.choice(kinds) for i in batch})
                    sent |= post(shared, {image: rng.choice(kinds)})
            return given, sent

        assert server.post("/api/rescan")["state"] == "indexing"
        with ThreadPoolExecutor(20) as clients:
            given, sent = zip(*clients.map(label, range(20)), strict=True)
        assert server.wait_ready()["images"] == 260
        assert [search.labels() for search in own] == list(given)
        assert shared.labels() == {image: label for each in sent for image, label in each.items()}
        assert len(shared.labels()) == 60


@linux_only
def test_a_full_disk_refuses_labels_and_then_carries_on(photos, tmp_path):
    with Server(photos, tmp_path / "data", env={"MORELIKE_WATCH": 0}) as server:
        search, (first, second, *_) = Search(server), ids(server).values()
        search.mark({first: "relevant"})

        def allow_files_of(size):
            limits = (size, resource.RLIM_INFINITY)
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

        allow_files_of(4096)
        labels = {"labels": [{"image": second, "label": "irrelevant"}]}
        refusal = server.http.post(f"{search.url}/labels", json=labels)
        assert (refusal.status_code, refusal.json()["detail"][:17]) == (507, "Nothing was saved")
        add_photos(photos, range(5))
        assert "cannot be written" in rescan(server)["message"]
        assert search.labels() == {first: "relevant"}
        assert len(search.results()) == 60
        assert server.http.get(f"/api/images/{first}/thumbnail").is_success

        allow_files_of(resource.RLIM_INFINITY)
        server.post(f"{search.url}/labels", labels)
        status = rescan(server)
        assert (status["images"], status["message"]) == (65, None)
    with Server(photos, tmp_path / "data") as server:
        assert search.on(server).labels() == {first: "relevant", second: "irrelevant"}


def test_a_second_process_is_refused_but_may_take_a_backup(photos, tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup"
    with Server(photos, data) as server:
        search = Search(server)
        search.answer_batch(lambda path: path.startswith("red"))
        second = run("index", photos, "--data-dir", data)
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert "Another morelike" in second.stderr
        assert run("backup", photos, backup, "--data-dir", data).returncode == 0
        labels, results = search.labels(), search.results()
        server.http.delete(search.url)
        assert "exists" in run("backup", photos, backup, "--data-dir", data).stderr
    with Server(photos, backup) as server:
        assert (search.on(server).labels(), search.results()) == (labels, results)


@pytest.mark.parametrize("cause", ["newer morelike", "backup"])
def test_a_newer_or_damaged_database_is_refused_untouched(photos, tmp_path, cause):
    (data := tmp_path / "data").mkdir()
    with closing(sqlite3.connect(data / "morelike.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 999")
    if cause == "backup":
        (data / "morelike.db").write_bytes(b"overwritten" * 1000)
    before = {path: path.read_bytes() for path in data.iterdir()}
    outcome = run("index", photos, "--data-dir", data)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (1, 1)
    assert cause in outcome.stderr
    assert {path: path.read_bytes() for path in data.iterdir()} == before


def blank_png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = zlib.compress(bytes(side * (1 + side // 8)), 1)
    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + rows) + chunk(b"IEND")


@linux_only
def test_oversized_pictures_and_uploads_are_refused_within_two_gigabytes(photos, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    (photos / "huge.png").write_bytes(huge := blank_png(48_000))
    with Server(photos, tmp_path / "data", before_start=cap) as server:
        [skipped] = server.items("/api/skipped")
        assert skipped["path"] == "huge.png"
        assert "megapixels" in skipped["reason"]
        refusal = server.http.post("/api/uploads", content=huge)
        assert refusal.is_client_error
        assert "megapixels" in refusal.json()["detail"]
        refusal = server.http.post("/api/uploads", content=(bytes(10**6) for _ in range(120)))
        assert refusal.status_code == 413
        search = Search(server)
        search.answer_batch(lambda path: path.startswith("red"))
        assert len(search.batch()) == 20
