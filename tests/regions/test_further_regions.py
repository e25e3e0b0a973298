"""Tiles and imported boxes get the model's vectors of the right pixels, and lose them again."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morelike.constants import MAX_TILES
from morelike.encoders.crops import tiles_of
from morelike.encoders.pretrained import Model
from morelike.service.box_exports import BoxChoice
from morelike.service.opening import indexed
from morelike.service.regions import NewDetections, NewTiling
from morelike.service.searches import Start
from morelike.settings import Settings
from tests.detectors import PATCH, megadetector, save_turned, with_patch
from tests.models import cosines, tiny_model
from tests.pictures import save
from tests.server import Server, wait_for

LARGE, SMALL = with_patch(1, size=(360, 240)), with_patch(2, size=(160, 120))


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    tiny_model("Siglip", folder := tmp_path_factory.mktemp("siglip"))
    return folder


@pytest.fixture
def opened(tmp_path, siglip):
    save_turned(tmp_path / "photos" / "large.png", LARGE, 6)
    save(tmp_path / "photos" / "small.png", SMALL)
    save(tmp_path / "photos" / "third.png", with_patch(4, "blue", (160, 120)))
    places = {"folder": tmp_path / "photos", "data_dir": tmp_path / "data"}
    return lambda: indexed(Settings(**places, model=str(siglip), workers=1))


def further_of(service, path):
    further = service.collection.snapshots.current().further
    return further and further.read(np.array([service.collection.catalog.rows_at([path])[path]]))


def vector_of(service, image, edges):
    model = service.collection.status.model.encoder
    return model.embed_images(model.source.input.fit(image.crop(edges))[None])[0]


@contextmanager
def counting_crops(monkeypatch):
    counts, embed = [], Model.embed_images
    with monkeypatch.context() as patch:
        patch.setattr(Model, "embed_images", lambda m, p: counts.append(len(p)) or embed(m, p))
        yield counts


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 40_000), st.integers(1, 40_000), st.sampled_from([128, 1024]))
def test_tiles_cover_a_large_picture_with_overlap(width, height, side):
    tiles = np.array(tiles_of((width, height), side))
    assert (len(tiles) > 0) == (max(width, height) >= 1.5 * side)
    assert len(tiles) != 1 and len(tiles) <= MAX_TILES
    for axis in (0, 1) if len(tiles) else ():
        starts, length = np.unique(tiles[:, axis]), tiles[0, axis + 2]
        assert (starts[0], starts[-1] + length) == pytest.approx((0, 1))
        assert (np.diff(starts) < 0.9 * length).all()


def test_tiling_costs_what_it_said_survives_damage_and_is_reversible(opened, tmp_path):
    with opened() as service:
        cost = service.regions.plan_tiling(128)
        service.regions.start_tiling(NewTiling(side=128))
    with opened() as service:
        tiles, tiling = further_of(service, "large.png"), service.regions.get_tiling()
        assert (cost.images, cost.tiles, cost.bytes) == (tiling.done, 6, tiling.bytes)
        assert not len(further_of(service, "small.png").boxes) and cost.seconds > 0
        further, direction = service.collection.snapshots.current().further, tiles.values[0]
        products = further.read(np.arange(3), direction).values
        assert products == pytest.approx(tiles.values @ direction, abs=1e-5)
        last = len(tiles.boxes) * 5 // 6  # the last tile as a whole, and then its regions
        x, y, width, height = tiles.boxes[last]
        assert (x + width, y + height) == pytest.approx((1, 1), abs=1e-3)
        assert (tiles.boxes[last:, :2] >= (x - 1e-3, y - 1e-3)).all()
        own = vector_of(service, LARGE, (round(x * 360), round(y * 240), 360, 240))
        assert cosines(tiles.values[:: last // 5], own).argmax() == 5
    [file] = (tmp_path / "data" / "vectors").glob("tiles-*")
    file.write_bytes(bytes(file.stat().st_size))
    with opened() as service:
        assert np.array_equal(further_of(service, "large.png").values, tiles.values)
        search = service.searches.create_search(Start(text="red fish", cut=-99)).id
        counts = [
            service.box_exports.count_boxes(BoxChoice(search=[search], proposed=asked))
            for asked in (False, True)
        ]
        shown = sum(bool(each.box) for each in service.results.list_results(search).items)
        assert [(each.proposed, each.unboxed) for each in counts] == [(0, 3), (shown, 3 - shown)]
        assert shown
        assert service.regions.stop_tiling().side is None
        assert further_of(service, "large.png") is None and not file.exists()


def test_a_box_is_its_crop_encoded_and_only_changed_pictures_are_encoded_again(opened, monkeypatch):
    faint = ("1", 0.3, (0, 0, 0.5, 0.5))
    sure = ("1", 0.9, PATCH)
    file = megadetector({"small.png": [sure], "third.png": [sure], "large.png": [sure, faint]})
    with opened() as service:
        service.regions.import_boxes(file, NewDetections(min_confidence=0.5))
    with opened() as service:
        found = further_of(service, "small.png")
        assert found.boxes == pytest.approx(np.array([PATCH]), abs=1e-4) and found.detected.all()
        square = vector_of(service, SMALL, (76, 6, 124, 54))
        assert (
            cosines(found.values, square)
            > 0.9995
            > cosines(found.values, vector_of(service, SMALL, (0, 0, 160, 120)))
        )
        done = service.regions.import_boxes(file, NewDetections())
    with counting_crops(monkeypatch) as counts, opened() as service:
        assert counts == [2] and len(further_of(service, "large.png").boxes) == 2
        start = Start(text="red fish", scope={"detected": "animal"})
        search = service.searches.create_search(start).id
        outlines = {e.path: e.box for e in service.results.list_results(search).items}
        assert outlines["small.png"].fractions == pytest.approx(PATCH, abs=1e-3)
        service.regions.remove_boxes(done.id)
        assert service.results.list_results(search).items == []
        assert further_of(service, "small.png") is None


def test_a_server_takes_up_a_commands_tiling_and_tiles_new_pictures(
    opened, tmp_path, siglip, command
):
    photos, data = tmp_path / "photos", tmp_path / "data"
    with Server(photos, data, "--workers", 1, "--model", siglip) as server:
        asked = command("tile", photos, "--data-dir", data, "--side", 128)
        assert "1 large image would get 6 tiles" in asked.err
        assert server.get("/api/tiling")["side"] is None
        assert command("tile", photos, "--data-dir", data, "--side", 128, "--yes").code == 0
        wait_for(lambda: server.get("/api/tiling")["done"] == 1)
        save(photos / "new.png", with_patch(3, size=(300, 200)))
        server.post("/api/rescan")
        wait_for(lambda: server.get("/api/tiling")["done"] == 2)
