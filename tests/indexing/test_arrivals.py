"""New matches: who counts as new, and that none is lost."""

import json
import threading
from functools import partial
from types import SimpleNamespace

import pytest

import morelike
from morelike.encoders.pretrained import Model
from morelike.errors import ConflictError
from morelike.indexing.indexer import Indexer
from morelike.service.arrivals import Reviewed
from morelike.service.opening import serving, visiting
from morelike.service.results import NewLine
from morelike.service.searches import Start
from morelike.settings import Settings
from tests.models import tiny_clip
from tests.pictures import TINTS, picture, save, write_photos
from tests.server import wait_for


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home, seeds = tmp_path_factory.mktemp("arrivals"), iter(range(100, 1000))
    root, data = write_photos(home / "photos"), home / "data"

    def arrive(*tints, index=True):
        paths = [f"new/{next(seeds)}-{tint}.jpg" for tint in tints]
        for path, tint in zip(paths, tints, strict=True):
            save(root / path, picture(int(path[4:7]), tint))
        if index:
            images.index()
        return paths

    with morelike.open(root, data, "none", progress=False, workers=1) as images:
        place = (root, "--data-dir", data)
        yield SimpleNamespace(root=root, images=images, arrive=arrive, place=place)


@pytest.fixture
def reds(folder):
    search = folder.images.search(seed=1)
    search.label({f"{tint}/{n}.jpg": tint == "red" for tint in TINTS for n in range(8)})
    return search


def new(search):
    return sorted(image.path for image in search.arrivals())


def test_only_unlabelled_matches_that_came_later_are_new_until_they_were_seen(folder, reds):
    assert new(reds) == []
    (folder.root / "red/11.jpg").rename(folder.root / "red/moved.jpg")
    first, second, third, green = folder.arrive("red", "red", "red", "green")
    assert (new(reds), new(folder.images.search([first]))) == ([first, second, third], [])
    reds.label({first: True})
    reds.mark_reviewed([second])
    assert new(reds) == [third]
    reds.update(cut=-100)  # the green one was settled by that review
    assert new(reds) == [third]
    assert set(reds.labels()) & {first, second, third, green} == {first}


def test_among_very_many_the_same_are_found_and_a_count_can_stop_early(folder, reds, monkeypatch):
    sorting = folder.images.search(classes=list(TINTS), seed=1)
    sorting.label({f"{tint}/{n}.jpg": tint for tint in TINTS for n in range(8)})
    red = folder.arrive("red", "red", "red", "blue", "green")[:3]
    monkeypatch.setattr("morelike.searches.arrivals._SCORED_WHOLE", 0)
    with visiting(Settings(folder=folder.root, data_dir=folder.place[2])) as service:
        held = service.searches.copy_search(reds.id)
        service.results.draw_line(held.id, NewLine(cut=0))
        count = partial(service.arrivals.list_arrivals, limit=0)
        for search, totals in ((reds, [2, 3, 3]), (held, [2, 3, 3]), (sorting, [2, 4, 5])):
            assert [count(search.id, count_to=most).total for most in (2, 4, 9)] == totals
    assert new(reds) == red


def test_done_with_all_leaves_what_came_to_match_after_the_count(folder, reds):
    *red, green = folder.arrive("red", "red", "green")
    with visiting(Settings(folder=folder.root, data_dir=folder.place[2])) as service:
        counted = service.arrivals.list_arrivals(reds.id, limit=1)
        reds.update(cut=-100)
        with pytest.raises(ConflictError, match="out of date"):
            service.arrivals.review_arrivals(reds.id, Reviewed(checkpoint="forgotten"))
        assert (counted.total, new(reds)) == (2, [*red, green])
        service.arrivals.review_arrivals(reds.id, Reviewed(checkpoint=counted.checkpoint))
    assert new(reds) == [green]


def test_a_search_that_has_learnt_nothing_settles_nothing(folder):
    search = folder.images.search(seed=1)
    [red] = folder.arrive("red")
    search.mark_reviewed([])
    search.label({f"{tint}/{n}.jpg": tint == "red" for tint in TINTS for n in range(8)})
    assert new(search) == [red]


def test_the_command_indexes_and_prints_them_once_and_is_otherwise_silent(folder, reds, command):
    red, _ = folder.arrive("red", "blue", index=False)
    arguments = ("arrivals", *folder.place, "-s", reds.id, "--relative")
    runs = [command(*arguments, *more) for more in ([], ["--mark-reviewed"], [])]
    line = f"{red}\n".encode()
    assert [(r.code, r.out, r.err) for r in runs] == [(0, line, ""), (0, line, ""), (0, b"", "")]
    assert json.loads(command(*arguments, "-f", "json").out)["items"] == []


def test_beside_a_server_with_a_model_nothing_is_lost(tmp_path, monkeypatch, command):
    root, may_embed = write_photos(tmp_path / "photos", each=4), threading.Event()
    embed = Model.embed_with_regions
    monkeypatch.setattr(Model, "embed_with_regions", lambda *a: may_embed.wait() and embed(*a))
    may_embed.set()
    model, data = str(tiny_clip(tmp_path / "clip")), tmp_path / "data"
    settings = Settings(folder=root, data_dir=data, model=model, workers=1, watch=False)
    with serving(settings) as service:
        service.indexing.follow(lambda _: None)
        examples = service.images.find_images([f"red/{n}.jpg" for n in range(4)])
        search = service.searches.create_search(Start(examples=examples)).id
        service.results.draw_line(search, NewLine(cut=-100))  # which holds later images below it
        arrivals = service.arrivals
        may_embed.clear()
        try:
            save(root / "late.jpg", picture(99))
            service.indexing.rescan()
            wait_for(lambda: arrivals.list_arrivals(search).waiting)
            listed = arrivals.list_arrivals(search)
            assert (listed.total, listed.waiting) == (0, 1)
        finally:
            may_embed.set()
        service.indexing.follow(lambda _: None)
        assert arrivals.review_arrivals(search, Reviewed(checkpoint=listed.checkpoint)).total == 1
        copy = service.searches.copy_search(search).id
        done = command("arrivals", root, "--data-dir", data, "-s", search, "--mark-reviewed")
        assert (done.code, done.out) == (0, f"{root}/late.jpg\n".encode())
        assert [arrivals.list_arrivals(each).total for each in (search, copy)] == [0, 1]
        checkpoint = arrivals.list_arrivals(copy).checkpoint
        assert arrivals.review_arrivals(copy, Reviewed(checkpoint=checkpoint)).total == 0


def test_the_first_scan_is_not_new_to_a_search_that_started_during_it(tmp_path, monkeypatch):
    root, may_read, read = write_photos(tmp_path / "photos", 4), threading.Event(), Indexer._read
    monkeypatch.setattr(Indexer, "_read", lambda *a: may_read.wait() and read(*a))
    options = {"model": "none", "workers": 1, "watch": False}
    with serving(Settings(folder=root, data_dir=tmp_path / "data", **options)) as service:
        try:
            search = service.searches.create_search(Start()).id
        finally:
            may_read.set()
        service.indexing.follow(lambda _: None)
        assert service.arrivals.list_arrivals(search).images == 0
        save(root / "late.jpg", picture(99))
        service.indexing.rescan()
        service.indexing.follow(lambda _: None)
        assert service.arrivals.list_arrivals(search).images == 1


def test_nothing_is_new_to_a_search_that_was_made_by_importing_labels(folder, command, tmp_path):
    folder.arrive("red")
    rows = [f"{tint}/{n}.jpg,{tint == 'red'}" for tint in TINTS for n in range(8)]
    (table := tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows]))
    assert command("import-labels", table, *folder.place, "--new", "imported").code == 0
    assert command("export", *folder.place, "-s", "imported").out.count(b"new/") >= 1
    assert not command("arrivals", *folder.place, "-s", "imported").out
