import numpy as np
import pytest

from tests.decoding.cards import dng
from tests.pictures import picture, save
from tests.searching import rescan
from tests.server import Server

UUID = "A0000000-0000-4000-8000-00000000000B"
PAIRS = [
    ("PXL_20240101_100000000.RAW-01.COVER.jpg", "PXL_20240101_100000000.RAW-02.ORIGINAL.dng"),
    ("PXL_1.NIGHT.RAW-01.MP.COVER.jpg", "PXL_1.NIGHT.RAW-02.ORIGINAL.dng"),
    ("DCIM/Camera/IMG_20240101_110000.jpg", "Pictures/Raw/IMG_20240101_110000.dng"),
    ("DSC_1.jpg", "RAW/DSC_1.dng"),
    ("a/developed/DSC_1.JPG", "a/dsc_1.DNG"),
    ("b/JPG/DSC_1.jpg", "b/RAW/DSC_1.dng"),
    ("JPEGs/Été/DSC_1.jpg", "NEF files/Été/DSC_1.dng"),
    ("c/Été.dng.jpg", "c/Été.dng"),
    (f"originals/A/{UUID}.jpeg", f"originals/A/{UUID}_4.dng"),
]
# With the seconds between the two, or None if the JPEG has no time.
STRANGERS = [
    ("d/DSC_1.jpg", "d/RAW/DSC_1.dng", 30),
    ("e/DSC_1.jpg", "e/RAW/DSC_1.dng", None),
    ("left/DSC_1.jpg", "right/DSC_1.dng", 0),
    ("f/DSC_1.jpg", "f/RAW/DSC_2.dng", 0),
    ("g/DSC_1.jpg", "g/DSC_1_4.dng", 0),
    ("h/2024.01.01 a.jpg", "h/2024.01.01 b.dng", 0),
]


@pytest.mark.parametrize("raw_first", [False, True])
def test_a_raw_joins_the_jpeg_of_its_shot_and_no_other(tmp_path, raw_first):
    root = tmp_path / "photos"
    shots = list(enumerate([*((*pair, 1) for pair in PAIRS), *STRANGERS]))

    def write_jpegs():
        for seed, (jpeg, _, apart) in shots:
            taken = None if apart is None else f"2024:01:01 10:{seed:02}:{apart:02}"
            save(root / jpeg, picture(seed), taken)

    def write_raws():
        for seed, (_, raw, _) in shots:
            (root / raw).parent.mkdir(parents=True, exist_ok=True)
            pixels = np.asarray(picture(seed))
            (root / raw).write_bytes(dng(pixels, pixels, taken=f"2024:01:01 10:{seed:02}:00"))

    first, second = (write_raws, write_jpegs) if raw_first else (write_jpegs, write_raws)
    first()
    with Server(root, tmp_path / "data", "--workers", 1, env={"MORELIKE_WATCH": "false"}) as server:
        second()
        rescan(server)
        found = {image["path"]: image["companions"] for image in server.items("/api/images")}

    alone = {path: [] for *paths, _ in STRANGERS for path in paths}
    assert found == {jpeg: [raw] for jpeg, raw in PAIRS} | alone


def test_a_raw_joins_a_jpeg_that_is_a_copy_of_another_file(tmp_path):
    root = tmp_path / "photos"
    for name in ("0.jpg", "shot.jpg"):
        save(root / name, picture(1))
    save(root / "shot.dng", picture(2), format="PNG")  # paired by name, read by content
    with Server(root, tmp_path / "data") as server:
        assert [image["companions"] for image in server.items("/api/images")] == [["shot.dng"]]
