import json
import shutil
import subprocess

import pytest

from morelike.exports.xmp import sidecar_for
from tests.exports.names import AWKWARD, files_in
from tests.needs import need
from tests.pictures import picture, save

KEYWORD = "Müller & <sons> 海"


def exiftool(*arguments):
    need(shutil.which("exiftool"), "exiftool is not installed")
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


def tags(path):
    found = json.loads(exiftool("-j", "-xmp:all", "-validate", path))[0]
    assert found.pop("Validate") == "OK"
    return {
        name: value for name, value in found.items() if name not in ("SourceFile", "XMPToolkit")
    }


def sidecar_of(photo):
    sidecar = photo.with_name(f"{photo.name}.xmp")
    sidecar.write_bytes(sidecar_for(photo, KEYWORD))
    return sidecar


@pytest.fixture
def tag(album, command):
    options = ("--marked", "-f", "xmp", "--keyword", KEYWORD)
    yield lambda search: command("export", *album.place, "-s", search.id, *options)
    for path in album.root.rglob("*.[xX][mM][pP]"):
        path.unlink()


def test_every_name_gets_its_sidecar_and_no_picture_changes(album, awkward, tag):
    before = files_in(album.root)
    assert tag(awkward).code == 0
    after = files_in(album.root)
    assert after.keys() - before.keys() == {f"{name}.xmp" for name in AWKWARD}
    assert before.items() < after.items()
    assert tags(album.root / "=1+1.jpg.xmp") == {"Subject": KEYWORD}


def test_sidecars_that_exist_are_left_alone_and_not_hidden(album, reds, tag):
    theirs = {"0.jpg.xmp": b"darktable's", "2.XMP": b"Lightroom's"}
    for name, data in theirs.items():
        (album.root / "red" / name).write_bytes(data)
    done = tag(reds)
    sidecars = {n: data for n, data in files_in(album.root / "red").items() if ".xmp" in n.lower()}
    assert sidecars.keys() - theirs.keys() == {"1.jpg.xmp", "1.DNG.xmp", "3.jpg.xmp"}
    assert theirs.items() < sidecars.items()
    assert "red/0.jpg: it has a sidecar" in done.err


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png"])
def test_a_sidecar_repeats_the_xmp_that_it_would_hide(tmp_path, name):
    photo = save(tmp_path / name, picture(1))
    exiftool("-xmp:Rating=4", "-xmp:Subject=Rome", "-xmp:HierarchicalSubject=Italy|Rome", photo)
    assert tags(sidecar_of(photo)) == {
        "Rating": 4,
        "Subject": ["Rome", KEYWORD],
        "HierarchicalSubject": ["Italy|Rome", KEYWORD],
    }


def test_a_sidecar_repeats_older_keywords_and_credits(tmp_path):
    photo = save(tmp_path / "a.jpg", picture(1))
    exiftool("-iptc:Keywords=café", "-iptc:Keywords=Rome", "-exif:Copyright=© Zoë", photo)
    assert tags(sidecar_of(photo)) == {"Subject": ["café", "Rome", KEYWORD], "Rights": "© Zoë"}


def test_damaged_xmp_in_a_picture_does_not_stop_its_sidecar(tmp_path):
    photo = save(tmp_path / "a.jpg", picture(1), xmp=b"<x:xmpmeta><rdf:RDF></x:xmpmeta>")
    assert tags(sidecar_of(photo)) == {"Subject": KEYWORD}
