"""Duplicates in one folder of real files, by Python, the command and REST."""

import csv
import io
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits

import morelike
from morelike.similar.duplicate_comparison import judge
from morelike.similar.duplicate_groups import Copy, group_duplicates
from morelike.similar.duplicate_verdicts import Flaw, Likeness, Verdict
from morelike.similar.neighbours import small_clusters
from tests import edits
from tests.decoding.cards import dng
from tests.pictures import save, write_comment
from tests.server import Server, wait_for
from tests.shots import form, shoot, with_animal

EDITS = (*edits.EDITS, edits.tilted, edits.squashed)
PHOTOS = sorted((morelike.SAMPLE_IMAGES / "monuments").glob("*.jpg"))


def photo(number):
    return Image.open(PHOTOS[number]).convert("RGB")


def write_traps(folder, rng):
    """Pictures that look alike, of which none is a copy of another."""
    for n in range(6):
        frame = with_animal(photo(10), rng, length=40, contrast=60)
        save(folder / f"frame {n}.jpg", Image.open(io.BytesIO(shoot(frame, rng, shake=0, turn=0))))
    for n in range(2):
        shot = Image.open(io.BytesIO(shoot(photo(11), rng, shake=0, turn=0, drift=0)))
        save(folder / f"burst {n}.jpg", shot, f"2021:06:01 12:00:0{n}")
    for colour in ("red", "blue"):
        product = Image.new("RGB", (240, 200), "white")
        ImageDraw.Draw(product).polygon([(60, 40), (170, 60), (120, 100), (150, 160)], colour)
        save(folder / f"product {colour}.jpg", product)
        save(folder / f"blank {colour}.png", Image.new("RGB", (64, 64), colour))
    pixels = np.asarray(photo(12).resize((160, 120)))
    save(folder / "DSC_1.jpg", Image.fromarray(pixels), "2021:03:04 05:06:07")
    (folder / "DSC_1.dng").write_bytes(dng(pixels, pixels))
    pixels = np.asarray(photo(13).resize((160, 120)))
    save(folder / "developed.jpg", Image.fromarray(pixels))
    (folder / "DSC_2.dng").write_bytes(dng(pixels, pixels))
    for n in (185, 178, 160):
        save(
            folder / f"digit {n}.png",
            Image.fromarray(np.uint8(15 * load_digits().images[n])).resize((28, 28)),
        )
    for word in ("paid", "overdue"):
        save(folder / f"form {word}.png", form(word, (500, 640)))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(1)
    (folder / "train").mkdir()
    for n, edit in enumerate(EDITS):
        shutil.copy(PHOTOS[n], folder / "train" / f"{n}.jpg")
        save(folder / "test" / f"{n} {edit.__name__}.jpg", edit(photo(n), rng), quality=80)
    for name in ("same.jpg", "same again.jpg", "same, rated.jpg"):
        shutil.copy(PHOTOS[9], folder / "train" / name)
    write_comment(folder / "train" / "same, rated.jpg")
    (folder / "=.jpg").symlink_to(folder / "train" / "same.jpg")
    write_traps(folder / "traps", rng)
    data = tmp_path_factory.mktemp("data")
    with morelike.open(folder, data, "none", workers=1) as images:
        return SimpleNamespace(folder=folder, data=data, groups=images.duplicates())


def listed(text):
    groups = {}
    for row in csv.DictReader(io.StringIO(text)):
        groups.setdefault(row["group"], []).append(row["path"].removeprefix("./"))
    return list(groups.values())


def paths(groups):
    return [[file.path for file in group] for group in groups]


PLANTED = [[f"train/{n}.jpg", f"test/{n} {edit.__name__}.jpg"] for n, edit in enumerate(EDITS)]
SAME = ["train/same.jpg", "train/same again.jpg", "=.jpg", "train/same, rated.jpg"]


def test_every_edit_is_found_after_its_original_and_no_trap_is(found):
    assert paths(found.groups) == [*PLANTED, SAME]
    assert [file.kind for file in found.groups[-1]] == ["best", "identical", "identical", "edited"]
    flaws = {edit: group[1].flaws for edit, group in zip(EDITS, found.groups, strict=False)}
    assert (flaws[edits.cropped], flaws[edits.watermarked]) == (["cropped"], ["watermarked"])


def test_a_second_run_reads_no_file_and_lists_leaks(found, command, monkeypatch):
    monkeypatch.setenv("MORELIKE_DECODE_SECONDS", "0.000001")
    monkeypatch.setenv("MORELIKE_DATA_DIR", str(found.data))
    assert listed(command("duplicates", found.folder).out.decode()) == paths(found.groups)
    leaks = command("duplicates", found.folder, "--across", "./train/", found.folder / "test")
    assert listed(leaks.out.decode()) == PLANTED and "9 groups" in leaks.err
    for folders, words in (
        (("train", "tset"), "no folder 'tset'"),
        (("test", "test/"), "two diff"),
    ):
        refused = command("duplicates", found.folder, "--across", *folders)
        assert (refused.code, refused.out) == (1, b"") and words in refused.err


def test_the_list_follows_the_folder(found, tmp_path):
    folder = shutil.copytree(found.folder, tmp_path / "photos")
    data = shutil.copytree(found.data, tmp_path / "data")
    (folder / "train" / "0.jpg").unlink()
    save(folder / "new.jpg", photo(1).resize((200, 150)))
    with Server(folder, data, "--workers", 1) as server:
        assert server.get("/api/duplicates/status")["uncompared"] == 1
        assert server.get("/api/duplicates", limit=0)["total"] == len(found.groups) - 1
        assert server.post("/api/duplicates")["state"] == "comparing"
        wait_for(lambda: server.get("/api/duplicates/status")["state"] == "idle")
        groups = [[file["path"] for file in g["items"]] for g in server.items("/api/duplicates")]
        assert [*PLANTED[1], "new.jpg"] in groups and PLANTED[0] not in groups
        assert (
            listed(server.http.get("/api/duplicates/export").content.decode("utf-8-sig")) == groups
        )
        assert server.http.get("/api/duplicates", params={"across": "test"}).status_code == 422


def grouped(judged):
    rows = {row for first, second, _ in judged for row in (first, second)}
    copies = {row: Copy(row, f"{row}.jpg", 9, 9, 9, None, False, False) for row in rows}
    return sorted(map(sorted, group_duplicates(judged, copies)[0]))


def marked(apart):
    return Verdict(Likeness.DOUBTFUL, 0, Flaw.WATERMARKED, apart)


def test_a_watermarked_frame_joins_only_the_frame_whose_noise_it_has():
    changed = Verdict(Likeness.CHANGED, apart=1)
    frames = [(row, row + 1, changed) for row in range(4)]
    assert grouped([*frames, *((row, 9, marked(0.4 if row == 2 else 1)) for row in range(5))]) == [
        [2, 9]
    ]
    # One photograph with many watermarks is no fixed camera.
    stock = [(0, row, marked(1)) for row in range(1, 6)]
    assert grouped([*stock, *frames[1:]]) == [list(range(6))]


def test_a_small_thing_on_white_is_aligned_by_its_own_detail():
    product = Image.new("RGB", (600, 600), "white")
    product.paste(photo(3).resize((90, 80)), (200, 240))
    copy = product.crop((0, 60, 520, 600))
    rough = np.array([[1.13, 0.03, 0.07], [-0.03, 1.09, -0.05]])
    assert judge(product, copy, rough, twins=False)[:3] == (Likeness.COPY, 0, Flaw.CROPPED)


@pytest.mark.parametrize("spread", [0, 40], ids=["all alike", "all different"])
def test_each_descriptor_meets_a_bounded_number_of_others(spread):
    points = np.random.default_rng(0).normal(5, spread, (30_000, 32)).clip(-127, 127).astype("i1")
    leaves = list(small_clusters(points, np.ones(len(points), bool), seed=0))
    assert max(map(len, leaves)) <= 400 and sum(map(len, leaves)) > 0.99 * len(points)
    assert len(list(small_clusters(points, np.arange(len(points)) == 7, seed=0))) == 1
