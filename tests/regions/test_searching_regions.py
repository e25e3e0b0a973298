"""Regions reach searches, their items, tables and concept files, through a real model's files."""

import csv
import io
import json

import numpy as np
import pytest

import morelike
from tests.models import tiny_model
from tests.pictures import picture, save
from tests.server import run

LEFT, RIGHT = (0, 0, 0.5, 1), (0.5, 0, 0.5, 1)
SIDES = ("x", "y", "width", "height")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("regions")
    tiny_model("Siglip", home / "model")
    for seed in range(24):
        save(home / "photos" / f"{seed}.png", picture(seed).resize((64, 64)))
    save(home / "outside.png", picture(3).resize((64, 64)))
    return home


@pytest.fixture(scope="module")
def images(home):
    with morelike.open(
        home / "photos", home / "data", str(home / "model"), progress=False
    ) as opened:
        yield opened


def scores(search):
    return [each.score for each in sorted(search.results(99), key=lambda each: each.path)]


def test_a_box_on_a_label_teaches_and_is_undone(images):
    search = images.search("3.png", seed=0)
    whole = scores(search)
    assert all(each.box is None for each in [*search.results(5), *search.batch()])

    search.label({"3.png": True}, boxes={"3.png": [LEFT]})
    left = scores(search)
    assert any(each.box for each in search.results(24))
    search.label({"3.png": True}, boxes={"3.png": [RIGHT]})
    assert not np.allclose(left, whole) and not np.allclose(left, scores(search))

    search.undo()
    assert scores(search) == pytest.approx(left, abs=1e-5)


def test_an_undone_batch_has_its_outlines(images):
    search = images.search(boxes=[("3.png", LEFT)], seed=0)
    with images._connection() as service:
        shown = {each.id: each.box for each in service.labels.get_batch(search.id).items}
        search.label(dict.fromkeys(search.batch(), False))
        undone = service.labels.undo_round(search.id).undone
    assert any(shown.values())
    assert {each.image.id: each.image.box for each in undone} == shown


def test_a_box_as_the_start_stores_no_label_and_is_not_asked_about(images):
    search = images.search(boxes=[("3.png", LEFT)], seed=0)
    assert not search.labels()
    assert search.results(1)[0].path == "3.png"
    assert "3.png" not in [each.path for each in search.batch()]


def test_a_box_on_an_upload_does_as_one_on_the_same_image(images, home):
    inside, outside, other = (
        scores(images.search(boxes=[start], seed=0))
        for start in [("3.png", LEFT), (home / "outside.png", LEFT), (home / "outside.png", RIGHT)]
    )
    assert np.corrcoef(inside, outside)[0, 1] > max(0.99, np.corrcoef(inside, other)[0, 1])


def test_tables_and_a_concept_file_give_the_same_scores_and_boxes(images, home):
    search = images.search(boxes=[("3.png", LEFT)], seed=0)
    search.export(home / "top.csv", top=24)
    search.export(home / "left.concept")
    place = (home / "photos", "--data-dir", home / "data")
    applied = run("apply", home / "left.concept", *place, "--top", 24, "-f", "json")

    rows = list(csv.DictReader(io.StringIO((home / "top.csv").read_text("utf-8-sig"))))
    items = json.loads(applied.stdout)["items"]
    for result, row, item in zip(search.results(24), rows, items, strict=True):
        assert result.path == row["path"] == item["path"]
        assert item["score"] == pytest.approx(result.score, abs=1e-4)
        in_table = {n: float(row[f"box_{n}"]) for n in SIDES if row[f"box_{n}"]} or None
        assert item["box"] == (result.box and vars(result.box)) == in_table
    assert any(item["box"] for item in items)
