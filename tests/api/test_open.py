"""`morelike.open()`, alone and beside a server."""

import csv
import os
import shutil

import numpy as np
import pytest
from bs4 import BeautifulSoup

import morelike
from morelike.errors import ConflictError, IncompleteError, InvalidError, NotFoundError
from tests.pictures import picture, save, write_photos
from tests.searching import Search as ByRest
from tests.server import Server


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", each=6)


def opened(photos):
    return morelike.open(photos, photos.parent / "data", "none", workers=1)


@pytest.fixture
def images(photos):
    with opened(photos) as images:
        yield images


def teach(images):
    search = images.search(examples=["red/0.jpg"], batch_size=6, seed=0, name="reds")
    search.label({image.path: image.path.startswith("red/") for image in search.batch()})
    return search


def test_an_audit_is_planned_extended_cancelled_and_read(images):
    search = teach(images)
    plan = search.plan_audit(width=4)
    assert search.plan_audit(size=plan.size) == plan
    first, more = search.audit(plan.size), search.audit(2, extend=True)
    assert list(search.pending_audit()) == [*first, *more]
    search.label({image: image.path.startswith("red/") for image in first})
    search.cancel_audit()
    assert not search.pending_audit()
    found = search.estimate()
    assert (found.audited, found.matches) == (plan.size, len(search.matches()))
    assert found.missed.low == 0 < found.recall.low <= found.recall.high == 1
    with pytest.raises(InvalidError, match="width"):
        search.plan_audit(width=-1)


def test_a_search_goes_from_an_example_to_an_export(images, photos, tmp_path):
    search = teach(images)
    results = search.results(6)
    assert sorted(r.path for r in results) == [f"red/{n}.jpg" for n in range(6)]
    assert [r.score for r in results] == sorted((r.score for r in results), reverse=True)
    assert results[0].real_path == photos / results[0].path
    assert search.results(2, offset=1) == results[1:3]

    search.export(tmp_path / "reds.csv")
    with (tmp_path / "reds.csv").open(encoding="utf-8-sig") as table:
        exported = [row["path"] for row in csv.DictReader(table)]
    assert exported == [match.path for match in search.matches()]
    assert len(exported) == search.counts().matches > 0
    with pytest.raises(ConflictError, match="exists already"):
        search.export(tmp_path / "reds.csv")


def test_vectors_follow_their_paths(images, photos):
    paths, vectors = images.vectors()
    assert paths == sorted(paths) == [image.path for image in images] and len(images) == 18
    (photos / "red/0.jpg").rename(photos / "a.jpg")
    (photos / "red/1.jpg").unlink()
    images.index()
    moved, again = images.vectors("appearance")
    assert (moved[0], again.shape, again.dtype) == ("a.jpg", (17, vectors.shape[1]), np.float32)
    assert (again[0] == vectors[paths.index("red/0.jpg")]).all()
    with pytest.raises(NotFoundError, match="only appearance"):
        images.vectors("model")


def test_outside_files_and_boxes_start_a_search_and_label_nothing(images, photos, tmp_path):
    shutil.copy(photos / "red/2.jpg", tmp_path / "0.jpg")
    for start in ({"examples": tmp_path / "0.jpg"}, {"boxes": [("red/2.jpg", (0, 0, 1, 1))]}):
        search = images.search(**start)
        assert (search.results(1)[0].path, search.labels()) == ("red/2.jpg", {})
    assert images.search(photos / "red/2.jpg").labels() == {"red/2.jpg": "relevant"}


@pytest.mark.parametrize(
    "bad", [{"red/2.jpg": "no"}, {"red/2.jpg": -1}, {"red/2.jpg": np.nan}, {"2.jpg": True}, {2: 1}]
)
def test_one_bad_label_stores_none(images, bad):
    search = images.search()
    with pytest.raises(morelike.MorelikeError):
        search.label({"red/1.jpg": True} | bad)
    assert search.labels() == {}


def test_labels_are_changed_taken_off_undone_and_redone(images, photos):
    search = images.search()
    search.label({images["red/1.jpg"]: np.True_, photos / "red/2.jpg": 0, "red/3.jpg": "skip"})
    first = {"red/1.jpg": "relevant", "red/2.jpg": "irrelevant", "red/3.jpg": "skip"}
    search.label({"red/2.jpg": True, "red/3.jpg": None})
    search.undo()
    assert search.labels() == first
    search.redo()
    assert search.labels() == {"red/1.jpg": "relevant", "red/2.jpg": "relevant"}


def test_mistakes_are_named(images, photos):
    for start, words in (
        ({"batch": 5}, "batch: there is no such field"),
        ({"examples": ["nowhere.jpg"]}, "neither an image of the collection nor a file"),
        ({"boxes": [("red/0.jpg", (0.5, 0, 0.9, 1))]}, "past the picture's edge"),
        ({"boxes": ("red/0.jpg", (0, 0, 1, 1))}, "Give boxes as"),
        ({"text": "red"}, "needs a"),
    ):
        with pytest.raises(morelike.MorelikeError, match=words):
            images.search(**start)
    assert images.searches() == []
    with pytest.raises(NotFoundError, match="No image is under 'rde'"):
        images.under("rde")
    search = images.search("./red/0.jpg", name="reds")
    assert (search.audit(0), repr(search)) == ([], f"Search({search.id!r}, 'reds')")
    with pytest.raises(InvalidError, match="its label"):
        search.label(search.batch())
    with pytest.raises(InvalidError, match="modle"):
        morelike.open(photos, modle="none")
    images.close()
    with pytest.raises(ConflictError, match="closed"):
        images.vectors()


def test_an_export_that_lacks_a_file_says_so(images, photos, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(morelike.wording.notes, "propagate", True)  # a command turns that off
    search = teach(images)
    (photos / "red/0.jpg").unlink()
    with pytest.raises(IncompleteError, match="left out: 1"):
        search.export(tmp_path / "copies", "copies", marked=True)
    assert "Left out red/0.jpg" in caplog.text
    assert len(list(tmp_path.glob("copies/red/*"))) == search.counts().marked > 0


def test_a_gallery_shows_pictures_and_keeps_names_as_text(photos):
    name = "<img src=x onerror=alert(1)> $a$.jpg"
    save(photos / name, picture(50))
    save(photos / os.fsdecode(b"caf\xe9.jpg"), picture(51))
    with opened(photos) as images:
        page = BeautifulSoup(images.under()[:3]._repr_html_(), "html.parser")
        assert images[r"caf\xe9.jpg"].real_path.is_file()
        assert images[os.fsdecode(b"caf\xe9.jpg")] == images[r"caf\xe9.jpg"]
    assert [tag["src"][:27] for tag in page("img")] == ["data:image/jpeg;base64,/9j/"] * 3
    assert name in page.figcaption.text


@pytest.mark.parametrize("first", ["python", "server"])
def test_python_and_a_server_share_searches_whichever_starts_first(photos, first):
    images = opened(photos) if first == "python" else None
    with Server(photos, photos.parent / "data") as server, images or opened(photos) as images:
        search = teach(images)
        page = ByRest(server)
        page.url = f"/api/sessions/{search.id}"
        assert [r["path"] for r in page.results()] == [r.path for r in search.results()]

        save(photos / "new.jpg", picture(60))
        server.post("/api/rescan")
        server.wait_ready()
        page.mark({server.get("/api/images", path="new.jpg")["items"][0]["id"]: "relevant"})
        assert images.resume("reds").labels()["new.jpg"] == "relevant"
        assert "new.jpg" in [match.path for match in search.matches()]
        images.index()
        assert "new.jpg" in images.vectors()[0]


def test_plain_arrays_go_through_every_strategy():
    from morelike.learning.strategies import STRATEGIES

    rng = np.random.default_rng(0)
    truth = np.arange(120) % 3 == 0
    vectors = rng.normal(size=(120, 5)) + 4 * truth[:, None]
    for strategy in STRATEGIES:
        search = morelike.VectorSearch(vectors, strategy=strategy, batch_size=6, seed=0)
        search.label({0: True, 1: False, 2: "skip"})
        batch = search.batch()
        assert len(set(batch) - {0, 1, 2}) == 6
        search.label({row: truth[row] for row in batch})
        assert truth[search.results(30)].all() and search.scores()[truth].mean() > 0
    with pytest.raises(InvalidError, match="not a row"):
        search.label({-1: True})
    with pytest.raises(InvalidError, match="finite"):
        morelike.VectorSearch([[1, np.nan]])
