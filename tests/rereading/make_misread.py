"""Make misread.tar.xz: awkward pictures, indexed and labelled by the version that misread them.

Usage: PYTHON -m tests.rereading.make_misread, with the Python of an environment that holds
commit a1bcf7a and its semantic extra. It works in /srv/misread, so that no path of yours is stored.
"""

import json
import shutil
import signal
import tarfile
from pathlib import Path

import numpy as np

from morelike.library.database import FORMAT_VERSION
from tests.archives import anonymous
from tests.decoding.cards import by_pillow, by_tifffile, card, dng
from tests.models import tiny_clip
from tests.pictures import picture, save
from tests.searching import Search, ids
from tests.server import Server, run

WORK = Path("/srv/misread")
PHOTOS = WORK / "photos"


def write_pictures():
    square = np.zeros((64, 64), np.uint8)
    square[16:48, 8:40] = 1
    stains = np.stack([square, square.T]).astype(np.uint16) * 3000
    files = {
        "wrong/logo.png": by_pillow(np.dstack([square * 255] * 4), "PNG"),
        "wrong/misnamed.jpg": by_pillow(np.dstack([square.T * 255] * 4), "PNG"),
        "wrong/mask.png": by_pillow(square + square.T, "PNG"),
        "wrong/cells.tif": by_tifffile(stains, imagej=True, metadata={"axes": "CYX"}),
        "wrong/fax.tif": by_pillow(square == 0, "TIFF", compression="group3", dpi=(204, 98)),
        "wrong/fax.jpg": by_pillow(square * 255, "JPEG", dpi=(204, 98)),
        "right/deep.tif": by_tifffile(np.asarray(picture(1).convert("L"), np.uint16) * 9),
        "right/cut out.png": by_pillow(np.dstack([card(0, 64, 64), square * 255]), "PNG"),
        "unread/no extension": by_pillow(card(0, 32, 32), "PPM"),
        "unread/headless.dib": by_pillow(card(1, 32, 32), "DIB"),
    }
    for seed, name in enumerate(["neither", "jpeg", "raw", "both"]):
        taken, shot = f"2024:01:01 1{seed}:00:00", picture(10 + seed, "green", (48, 32))
        save(PHOTOS / f"pairs/{name}.jpg", shot, taken)
        files[f"pairs/RAW/{name}.dng"] = dng(np.asarray(shot), np.asarray(shot), taken=taken)
    for seed, ending in enumerate(["jpg", "png", "tif", "webp", "gif", "bmp"]):
        save(PHOTOS / f"right/photo.{ending}", picture(seed, "blue", (48, 32)))
    for path, data in files.items():
        (PHOTOS / path).parent.mkdir(exist_ok=True)
        (PHOTOS / path).write_bytes(data)


def make():
    write_pictures()
    place = ["--data-dir", WORK / "data"]
    model = ["--model", tiny_clip(WORK / "clip")]
    with Server(PHOTOS, WORK / "data", *model, quiet=True) as server:
        found = ids(server)
        labels = {p: "relevant" for p in found if p.startswith("wrong/")}
        marked = ["right/photo.png", "pairs/jpeg.jpg", "pairs/RAW/raw.dng", "pairs/both.jpg"]
        labels |= dict.fromkeys([*marked, "pairs/RAW/both.dng"], "irrelevant")
        search = Search(server, name="old")
        search.mark({found[path]: label for path, label in labels.items()})
        for path in found.keys() & labels:
            server.http.get(f"/api/images/{found[path]}/thumbnail").raise_for_status()
        server.process.send_signal(signal.SIGINT)
        server.process.wait(60)
    assert run("export", PHOTOS, "-s", "old", "-o", WORK / "old.concept", *place).returncode == 0
    expected = {"ids": found, "labels": labels, "search": search.id}
    (WORK / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    assert FORMAT_VERSION == 1, "Run this with the version that wrote format 1."
    WORK.mkdir()
    try:
        make()
        with tarfile.open(Path(__file__).with_name("misread.tar.xz"), "w:xz") as archive:
            archive.add(WORK, ".", filter=anonymous)
    finally:
        shutil.rmtree(WORK)
