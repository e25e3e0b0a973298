"""What the model sees first, and when a search starts to use it."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from morelike.encoders.pretrained import Model
from morelike.searches import early_ranking
from morelike.service.audits import NewAudit
from morelike.service.opening import serving
from morelike.service.searches import Start
from morelike.settings import Settings
from morelike.vectors.snapshots import Snapshots
from tests.models import tiny_clip
from tests.pictures import picture, save
from tests.server import wait_for

PICTURES, BATCH = 640, 16


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Ten folders, of which the last alone has a few red pictures."""
    folder = tmp_path_factory.mktemp("photos")
    for n in range(PICTURES):
        tint = "red" if n >= PICTURES - 8 else "blue"
        save(folder / f"{n // 64}" / f"{n:03}.jpg", picture(n, tint, size=(40, 32)))
    return folder


@contextmanager
def paced(photos, tmp_path, monkeypatch, **settings):
    """Yield a service whose model waits, and a function that lets it do some batches."""
    turns, embed, calls = threading.Semaphore(0), Model.embed_with_regions, []

    def waiting(model, *images):
        calls.append(1)
        turns.acquire()
        return embed(model, *images)

    def allow(batches):
        wanted = len(calls) + batches
        turns.release(batches)
        wait_for(lambda: len(calls) == wanted)

    monkeypatch.setattr(Model, "embed_with_regions", waiting)
    monkeypatch.setattr(Model, "batch_size", BATCH)
    monkeypatch.setattr(Snapshots, "is_due", True)
    monkeypatch.setattr(early_ranking, "_HEAD", 20)
    model = str(tiny_clip(tmp_path / "clip"))
    given = Settings(folder=photos, data_dir=tmp_path / "data", model=model, workers=1, **settings)
    with serving(given) as service:
        try:
            wait_for(lambda: calls)
            yield service, allow
            turns.release(PICTURES)
            assert service.indexing.follow(lambda _: None) == []
            assert service.collection.snapshots.partial is None
        finally:
            turns.release(PICTURES)


def test_a_search_is_embedded_first_and_then_ranked_by_the_model(photos, tmp_path, monkeypatch):
    with paced(photos, tmp_path, monkeypatch) as (service, allow):
        [example] = service.images.find_images([f"9/{PICTURES - 1}.jpg"])
        plain, audited = (
            service.searches.create_search(Start(examples=[example], seed=0)).id for _ in range(2)
        )
        service.audits.start_audit(audited, NewAudit(size=5))
        by_colour = {item.id for item in service.results.list_results(plain, 20).items}
        by_colour |= {match.id for match in service.exports.list_matches(plain)}
        assert "model" not in service.results.get_progress(plain).weights

        assert "by colour and texture until" in service.searches.get_search(plain).notice

        batches = 1 + -(-len(by_colour) // BATCH)  # one was under way
        allow(batches)
        assert service.results.get_progress(plain).weights["model"] > 0.5
        assert {item.id for item in service.results.list_results(plain, 1000).items} >= by_colour
        notice = service.searches.get_search(plain).notice
        assert f"covers {batches * BATCH} of the {PICTURES}" in notice
        assert service.results.get_progress(plain).advice == "mark_more"
        assert service.results.list_results(audited, 0).total == PICTURES
    assert batches * BATCH < PICTURES / 4


def test_a_phrase_reaches_all_over_a_large_collection_early(photos, tmp_path, monkeypatch):
    with paced(photos, tmp_path, monkeypatch, exact_limit=100) as (service, allow):
        search = service.searches.create_search(Start(text="red")).id
        allow(16)
        found = service.results.list_results(search, 1000).items
        assert len(found) == len(np.unique([item.score for item in found])) == 256
        assert {item.path[0] for item in found} & set("56789")
