"""Whatever is damaged, a command gives the right answer, or names the cause and a remedy."""

import os
import resource
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from morelike.arrays import Block
from morelike.errors import DamagedError
from morelike.vectors.vector_file import SideBySide
from tests.pictures import write_photos
from tests.searching import Search, ids, rescan
from tests.server import COMMAND, Server, environment, run

PAGE = 4096
REMEDIES = ("a backup", "morelike index")


def stop(server):
    server.process.terminate()
    server.process.wait()


@pytest.fixture(scope="module", params=["scanned", "imported"])
def whole(request, tmp_path_factory):
    """A collection with one search, cleanly stopped, and beside it the same as a crash left it."""
    place = tmp_path_factory.mktemp("whole")
    photos, data = write_photos(place / "photos", each=6), place / "data"
    if request.param == "imported":
        paths = sorted(path.relative_to(photos).as_posix() for path in photos.rglob("*.jpg"))
        noise = np.random.default_rng(0).normal(0, 0.02, (18, 256))
        np.save(place / "v.npy", np.repeat(np.eye(3, 256), 6, axis=0) + noise)
        np.save(place / "more.npy", np.eye(1, 256, 9))
        (place / "more.txt").write_text("more.jpg")
        (place / "p.txt").write_text("\n".join(paths))
        run(
            "import-vectors", place / "v.npy", place / "p.txt", "--root", photos, "--data-dir", data
        )
    with Server(photos, data, "--workers", 1) as server:
        images, search = ids(server), Search(server, seed=1)
        for tint, label in (("red", "relevant"), ("blue", "irrelevant"), ("green", "irrelevant")):
            search.mark({images[f"{tint}/{n}.jpg"]: label for n in range(3)})
        server.http.get(f"/api/images/{images['red/0.jpg']}/thumbnail")
        (place / "red.concept").write_bytes(server.http.get(f"{search.url}/concept").content)
        shutil.copytree(data, place / "crashed")
        stop(server)
    (place / "labels.csv").write_text("path,label\nred/5.jpg,yes\n")
    return SimpleNamespace(place=place, photos=photos, data=data, search=search, kind=request.param)


def damages(path):
    data = path.read_bytes()
    yield "emptied", b""
    yield "cut short", data[: len(data) // 2]
    pages = range(0, len(data), PAGE)
    for start in pages if path.name == "morelike.db" else pages[len(pages) // 2 :][:1]:
        zeros = bytes(len(data[start : start + PAGE]))
        yield f"zeroed at {start}", data[:start] + zeros + data[start + PAGE :]


def commands(whole, scratch):
    """Each is a list of command lines. The last one's output is its answer."""
    photos, place, here = whole.photos, whole.place, ("--data-dir", scratch / "data")
    labels = ("export", photos, "-f", "labels")
    more = ("import-vectors", place / "more.npy", place / "more.txt", "--root", photos, "--append")
    appending = {"import-vectors": [(*more, *here), ("export", photos, "-f", "paths", *here)]}
    return (appending if whole.kind == "imported" else {}) | {
        "searches": [("searches", photos, *here)],
        "export": [("export", photos, "-f", "paths", *here)],
        "export labels": [(*labels, *here)],
        "import-labels": [("import-labels", place / "labels.csv", photos, *here), (*labels, *here)],
        "backup": [
            ("backup", photos, scratch / "backup", *here),
            ("export", photos, "--marked", "-f", "paths", "--data-dir", scratch / "backup"),
        ],
        "index": [("index", photos, *here), ("export", photos, "-f", "paths", *here)],
        "search": [("search", photos, "--like", photos / "red/0.jpg", "--top", 6, *here)],
        "apply": [("apply", place / "red.concept", photos, *here)],
    }


def test_each_stored_file_is_damaged_in_turn(whole, command, tmp_path):
    scratch = tmp_path / "scratch"

    def attempt(lines, source, name=None, content=None):
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(source, scratch / "data")
        if name:
            (scratch / "data" / name).write_bytes(content)
        for line in lines:
            if (done := command(*line)).code:
                break
        return done

    every = commands(whole, scratch)
    right = {name: attempt(lines, whole.data) for name, lines in every.items()}
    assert [(done.code, bool(done.out)) for done in right.values()] == [(0, True)] * len(every)
    files = [path for path in whole.data.rglob("*") if path.is_file() and path.stat().st_size]
    files += (whole.place / "crashed").glob("morelike.db-*")
    refused = set()
    for path in files:
        source = whole.data if path.is_relative_to(whole.data) else path.parent
        for number, (how, content) in enumerate(damages(path)):
            # There are many pages, so past the first the commands take turns.
            for name in list(every)[number % 4 :: 4] if number > 2 else every:
                done = attempt(every[name], source, path.relative_to(source), content)
                case = f"{name}, with {path.name} {how}: {done.err}"
                if not done.code:
                    assert sorted(done.out.splitlines()) == sorted(right[name].out.splitlines()), (
                        case
                    )
                    continue
                refused.add(path.name)
                assert done.code == 1 and any(words in done.err for words in REMEDIES), case
                if "morelike index" in done.err:
                    assert command(*every["index"][0]).code == 0
                    assert command(*every["export"][0]).out == right["export"].out, case
    assert {"morelike.db", "morelike.db-wal"} <= refused
    assert ("imported.bin" in refused) == (whole.kind == "imported")


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's resource limits")
def test_an_export_works_where_nothing_can_be_written(whole, tmp_path):
    data = shutil.copytree(whole.data, tmp_path / "data")
    done = subprocess.run(
        [*COMMAND, "export", whole.photos, "-f", "paths", "--data-dir", data],
        env=environment(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        check=False,
    )
    assert (done.returncode, done.stdout.count(b"/red/")) == (0, 6), done.stderr


def test_a_server_tells_of_damaged_vectors_and_keeps_the_labels_in_reach(whole, tmp_path):
    data = shutil.copytree(whole.data, tmp_path / "data")
    (vectors,) = [*data.glob("imported.bin"), *data.glob("vectors/appearance*")]
    os.truncate(vectors, 100)
    with Server(whole.photos, data) as server:
        search = whole.search.on(server)
        assert len(search.labels()) == 9
        if whole.kind == "imported":
            assert "cut short" in server.get("/api/status")["message"]
            assert server.http.get(f"{search.url}/results").status_code == 507
            shutil.copy(whole.data / vectors.name, vectors)
            assert rescan(server)["message"] is None
        assert len(search.results()) == 12


def test_a_map_of_a_file_that_was_cut_short_is_not_read(tmp_path):
    np.ones((100, 1024), np.float32).tofile(tmp_path / "v")
    array = np.asarray(np.memmap(tmp_path / "v", np.float32, "r", shape=(100, 1024)))
    os.truncate(tmp_path / "v", PAGE)
    with pytest.raises(DamagedError):
        SideBySide((Block("model", "model", 1024),), (array,), 100).take(np.array([99]))
