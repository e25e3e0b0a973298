"""Pillow's settings belong to whoever imports morelike."""

import subprocess
import sys

import pytest
from PIL import ExifTags, Image

from morelike.exports.keywords.new_sidecar import sidecar_for
from tests.decoding.cards import read
from tests.pictures import picture

# Pillow loads its own plugins whenever it likes, so they are all there to begin with.
IMPORT_EVERYTHING = """
import copy, importlib, pathlib, pkgutil, sys
import pillow_heif
from PIL import AvifImagePlugin, Image, ImageFile, PngImagePlugin

def settings():
    modules = (Image, ImageFile, AvifImagePlugin, PngImagePlugin, pillow_heif.options)
    return {(m, k): copy.copy(v) for m in modules for k, v in vars(m).items() if k.isupper()}

Image.init()
before = settings()
import morelike.decoding
for module in pkgutil.walk_packages(morelike.decoding.__path__, "morelike.decoding."):
    importlib.import_module(module.name)
import morelike.cli, morelike.encoders.extraction, morelike.web.app
morelike.exports.keywords.new_sidecar.sidecar_for(pathlib.Path(sys.argv[1]))
changed = [name for name, value in settings().items() if value != before[name]]
assert not changed, changed
"""


def credited(path, image):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Ansel"
    image.save(path, exif=exif)
    return path


def test_importing_and_writing_a_sidecar_change_none(tmp_path):
    photo = credited(tmp_path / "a.jpg", picture(1))
    subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING, photo], check=True)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.webp"])
def test_the_callers_limit_costs_a_sidecar_nothing(tmp_path, monkeypatch, name):
    photo = credited(tmp_path / name, picture(1))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert b"Ansel" in sidecar_for(photo)


def test_a_200_megapixel_jpeg_is_read_and_keeps_its_credit(tmp_path):
    limit = Image.MAX_IMAGE_PIXELS
    photo = credited(tmp_path / "a.jpg", Image.new("L", (16_320, 12_240), 90))
    assert read(photo).width == 16_320
    assert b"Ansel" in sidecar_for(photo)
    assert Image.MAX_IMAGE_PIXELS == limit < 16_320 * 12_240 / 2
