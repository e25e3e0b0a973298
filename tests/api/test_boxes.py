"""Boxes from Python, and what becomes of them when a file changes."""

import base64
import io

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import morelike
from morelike.catalog.backup import back_up
from morelike.catalog.turns import Look, _followed
from morelike.errors import InvalidError
from morelike.searches.boxes import Box, LabelBox, boxes_as_json, boxes_from_json
from tests.pictures import picture, save, write_photos

PATCH = (0.125, 0.25, 0.25, 0.5)


def patched():
    image = picture(1, "green")
    image.paste("red", (12, 16, 36, 48))
    return image


def red_part(image):
    """The box around the red pixels."""
    red, green, _ = np.asarray(image, int).T
    left, top, right, bottom = Image.fromarray((red - green > 150).T).getbbox()
    return np.divide([left, top, right - left, bottom - top], image.size * 2)


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    photos = write_photos(tmp_path_factory.mktemp("boxes") / "photos", each=2)
    save(photos / "patched.png", patched())
    with morelike.open(photos, photos.parent / "data", "none", workers=1) as images:
        yield images


def test_boxes_are_given_listed_and_shown(images):
    search, proposed = images.search(), Box(x=0.5, y=0.5, width=0.5, height=0.25)
    search.label({"blue/0.jpg": False}, boxes={"red/0.jpg": [np.array(PATCH), proposed]})
    assert search.labels() == {"blue/0.jpg": "irrelevant", "red/0.jpg": "relevant"}
    given = [(box.fractions, box.source) for box in search.boxes()["red/0.jpg"]]
    assert given == [(PATCH, "drawn"), (proposed.fractions, "confirmed")]

    (result,) = (each for each in search.results() if each.boxes)
    source = BeautifulSoup(result._repr_html_(), "html.parser").img["src"]
    shown = Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2]))).convert("L")
    plain = Image.open(io.BytesIO(result.thumbnail())).convert("L")
    assert shown.getpixel((12, 32)) > plain.getpixel((12, 32)) + 30
    assert shown.getpixel((24, 32)) == pytest.approx(plain.getpixel((24, 32)), abs=15)


@pytest.mark.parametrize("boxes", [PATCH, [PATCH[:3]], [(10, 10, 50, 50)], ["1234"], None, []])
def test_what_is_no_list_of_boxes_is_refused(images, boxes):
    search = images.search()
    with pytest.raises(InvalidError):
        search.label({}, boxes={"red/0.jpg": boxes})
    assert search.labels() == {}


def test_a_backup_keeps_boxes_and_their_undo(images, tmp_path):
    search = images.search(name="kept")
    search.label(boxes={"red/0.jpg": [PATCH]})
    search.label(boxes={"red/0.jpg": [(0, 0, 0.5, 0.5)]})
    photos = images["patched.png"].real_path.parent
    back_up(photos.parent / "data", tmp_path / "backup")
    with morelike.open(photos, tmp_path / "backup", "none", workers=1) as restored:
        again = restored.resume("kept")
        assert again.boxes() == search.boxes()
        again.undo()
        assert [box.fractions for box in again.boxes()["red/0.jpg"]] == [PATCH]


def test_boxes_turn_with_their_file(images):
    search, undone = images.search(), images.search()
    for each in (search, undone):
        each.label(boxes={"patched.png": [PATCH]})
    undone.undo()
    image = images["patched.png"]
    for orientation in (6, 2, 7, 3, 8):
        exif = Image.Exif()
        exif[0x112] = orientation
        patched().save(image.real_path, exif=exif)
        images.index()
        (box,) = search.boxes()["patched.png"]
        upright = Image.open(io.BytesIO(image.thumbnail()))
        assert box.fractions == pytest.approx(red_part(upright), abs=0.02)
    undone.redo()
    assert undone.boxes() == search.boxes()
    assert images["patched.png"].version == 5
    search.label({}, boxes=search.boxes())
    assert search.state().round == 1


def test_boxes_wait_while_their_picture_is_cropped():
    def look(image):
        return Look.of(np.asarray(image.resize((16, 16), Image.BOX)).ravel(), *image.size)

    whole, boxes = patched(), (LabelBox(x=0.125, y=0.25, width=0.25, height=0.5),)
    darker, cropped = whole.point(lambda value: value * 0.7), whole.crop((24, 16, 96, 64))
    stored = _followed(boxes_as_json(boxes), look(whole), look(darker))
    assert boxes_from_json(stored) == boxes
    stored = _followed(stored, look(darker), look(cropped))
    assert boxes_from_json(stored) == ()
    assert boxes_from_json(_followed(stored, look(cropped), look(whole))) == boxes
