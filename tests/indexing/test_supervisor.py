"""Starting, starting again, and noticing changes unasked."""

import os
import shutil
import signal
import sys

import pytest

from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids
from tests.server import Server, wait_for


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def test_a_second_start_recomputes_nothing_and_resumes_the_search(tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=4), tmp_path / "data"
    (photos / "broken.jpg").write_bytes(b"not a picture")
    untouched = contents(photos)
    with Server(photos, data) as server:
        search = Search(server, batch_size=4)
        search.answer_batch(lambda path: path.startswith("red"))
        before = search.state(), search.batch(), search.results(), server.items("/api/skipped")
        server.process.send_signal(signal.SIGINT)
        server.process.wait(60)
        assert "Traceback" not in server.output()
    vectors = contents(data / "vectors")
    with Server(photos, data) as server:
        search.on(server)
        after = search.state(), search.batch(), search.results(), server.items("/api/skipped")
    assert after == before
    assert [skipped["path"] for skipped in before[3]] == ["broken.jpg"]
    assert vectors and contents(data / "vectors") == vectors
    assert contents(photos) == untouched


@pytest.mark.parametrize(
    "env", [{}, {"MORELIKE_WATCH": 0, "MORELIKE_RESCAN_SECONDS": 0.2}], ids=["events", "timer"]
)
def test_an_empty_folder_fills_unasked_with_its_data_folder_inside(tmp_path, env):
    with Server(tmp_path, tmp_path / "morelike data", env=env) as server:
        search = Search(server)
        assert server.get("/api/status")["state"] == "ready"
        assert search.batch() == search.results() == []
        save(tmp_path / "new" / "a.jpg", picture(1))
        [only] = wait_for(search.batch)
        search.mark({only["id"]: "relevant"})
        assert (search.batch(), len(search.results())) == ([], 1)
        server.get(f"{search.url}/progress")
        (tmp_path / "new").rename(tmp_path / "renamed")
        wait_for(lambda: ids(server) == {"renamed/a.jpg": only["id"]})
        assert search.labels() == {only["id"]: "relevant"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_changes_are_still_noticed_beside_a_name_that_is_not_utf8(tmp_path):
    folder = tmp_path / "photos" / os.fsdecode(b"caf\xe9")
    save(folder / "0.jpg", picture(0))
    with Server(folder.parent, tmp_path / "data") as server:
        for number in (1, 2):
            save(folder / f"{number}.jpg", picture(number))
            wait_for(lambda path=rf"caf\xe9/{number}.jpg": path in ids(server))


def test_damaged_vectors_and_thumbnails_are_made_again(tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=4), tmp_path / "data"

    def seen(search):
        results = search.results()
        thumbnails = [f"/api/images/{result['id']}/thumbnail" for result in results]
        return results, [search.server.http.get(url).content for url in thumbnails]

    with Server(photos, data) as server:
        search = Search(server, batch_size=6)
        search.answer_batch(lambda path: path.startswith("red"))
        before = seen(search)
    for path in [*data.glob("vectors/*"), *data.glob("thumbnails/*/*")]:
        sound = path.read_bytes()
        path.write_bytes(sound[:100] + bytes(200) + sound[300 : len(sound) * 2 // 3])
    with Server(photos, data) as server:
        assert seen(search.on(server)) == before
        shutil.rmtree(data / "thumbnails")
        assert seen(search) == before
