"""Bursts join shots that differ by noise, shake and exposure, and by nothing else."""

import io
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image, ImageDraw

from morelike.assets import SAMPLE_IMAGES
from morelike.indexing import bursts, indexer
from morelike.indexing.collection import open_collection
from morelike.settings import Settings
from morelike.similar.shot_comparison import same_scene
from tests.needs import shared_data
from tests.pictures import picture, save
from tests.server import wait_for
from tests.shots import form, shoot, with_animal


def scenes(count):
    paths = sorted(SAMPLE_IMAGES.rglob("*.jpg"))
    return [Image.open(path).convert("RGB") for path in paths[:: len(paths) // count][:count]]


def opened(data):
    return Image.open(io.BytesIO(data))


def write(folder, name, shots, minute=None):
    """Save the shots as name/0.png and so on: a second apart if given a minute."""
    for n, shot in enumerate(shots):
        taken = None if minute is None else f"2021:05:01 10:{minute:02}:{n:02}"
        save(folder / "photos" / name / f"{n}.png", shot, taken, compress_level=1)


def settled(collection):
    """Wait for indexing, and return the bursts as sorted lists of paths."""
    wait_for(lambda: collection.status.state != "indexing")
    assert collection.status.fault is None
    groups = {tuple(rows) for rows in collection.snapshots.current().bursts.values()}
    return sorted(sorted(i.path for i in collection.catalog.images(rows)) for rows in groups)


@contextmanager
def indexing(folder):
    settings = Settings(folder=folder / "photos", data_dir=folder / "data", model="none", workers=1)
    with open_collection(settings) as collection:
        collection.supervisor.start(keep_watching=False)
        yield collection


def bursts_in(folder):
    with indexing(folder) as collection:
        return settled(collection)


@pytest.fixture
def before_pair(monkeypatch):
    """Notes each file that is handed to the workers to compare, and calls `hook` first."""

    def watched(context, row):
        shot = original(context, row)
        watched.hook(shot)
        watched.names.append(shot.path.name)
        return shot

    original, watched.names, watched.hook = bursts.shot_of, [], lambda shot: None
    monkeypatch.setattr(bursts, "shot_of", watched)
    return watched


def still(count, seed=0):
    rng = np.random.default_rng(seed)
    return [opened(shoot(picture(seed, size=(160, 120)), rng, shake=1)) for _ in range(count)]


def test_true_bursts_group_and_leave_out_the_shot_with_an_animal(tmp_path):
    rng = np.random.default_rng(0)
    for n, scene in enumerate(scenes(20)):
        shots = [scene, scene, with_animal(scene, rng, length=18, contrast=40), scene]
        write(tmp_path, str(n), [opened(shoot(s, rng)) for s in shots], n if n % 2 else None)
    found = bursts_in(tmp_path)
    assert not [burst for burst in found if any(path.endswith("/2.png") for path in burst)]
    assert sum([f"{n}/{shot}.png" for shot in (0, 1, 3)] in found for n in range(20)) >= 18


def test_one_word_on_a_form_is_a_difference_though_noise_and_shake_are_not():
    rng = np.random.default_rng(1)
    page = opened(shoot(form("100"), rng))
    words = ("100", "700", "108", "10", "paid")
    assert [w for w in words if same_scene(page, opened(shoot(form(w), rng)))] == ["100"]


@pytest.mark.parametrize(
    ("box", "colour"),
    [
        ((100, 80, 103, 83), (90, 90, 90)),  # an eye's shine
        ((60, 60, 140, 110), (32, 32, 32)),  # a body, barely lighter than the night
        ((0, 90, 5, 120), (70, 70, 70)),  # a nose at the frame's edge
        ((100, 80, 130, 100), (48, 10, 20)),  # as bright as the ground, in another colour
    ],
)
def test_a_small_or_dim_animal_at_night_is_a_difference(box, colour):
    rng = np.random.default_rng(2)

    def night(animal):
        frame = Image.new("RGB", (320, 240), (22, 22, 22))
        ImageDraw.Draw(frame).polygon([(200, 0), (230, 0), (260, 240), (190, 240)], (150,) * 3)
        ImageDraw.Draw(frame).rectangle((0, 200, 320, 240), (90,) * 3)
        if animal:
            ImageDraw.Draw(frame).ellipse(box, colour)
        return Image.fromarray(rng.normal(frame, 4).clip(0, 255).astype(np.uint8))

    assert same_scene(night(False), night(False))
    assert not same_scene(night(False), night(True))
    assert not same_scene(night(True), night(False))


def test_a_camouflaged_animal_is_a_difference():
    rng = np.random.default_rng(3)
    leaves = Image.fromarray(rng.integers(60, 140, (60, 80, 3), np.uint8)).resize((320, 240))
    empty = opened(shoot(leaves, rng))
    assert same_scene(empty, opened(shoot(leaves, rng)))
    assert not same_scene(empty, opened(shoot(with_animal(leaves, rng, camouflaged=True), rng)))


def test_real_trap_frames_are_no_burst_even_without_their_clock(tmp_path):
    # The deer has not moved between 0247 and 0248.
    for path in shared_data("cameras/deer").iterdir():
        frame = Image.open(path)
        if path.stem != "DSCF0248":
            cut = frame.crop((0, 0, frame.width, 1200))
            save(tmp_path / "photos" / path.name, cut, exif=frame.getexif(), quality=92)
    assert bursts_in(tmp_path) == []


def test_a_slow_change_does_not_chain_up(tmp_path):
    # The first lies between the other two, which differ from each other.
    scene = picture(0, size=(320, 240))
    shots = [with_animal(scene, np.random.default_rng(4), 40, step) for step in (0, 2, -2, 4, -4)]
    assert same_scene(shots[0], shots[1])
    assert same_scene(shots[0], shots[2])
    assert not same_scene(shots[1], shots[2])
    write(tmp_path, "dusk", shots, 0)
    assert bursts_in(tmp_path) == [["dusk/0.png", "dusk/1.png"], ["dusk/2.png", "dusk/4.png"]]


def test_a_long_run_is_cut_so_that_the_work_stays_linear(tmp_path, before_pair, monkeypatch):
    monkeypatch.setattr(bursts, "MAX_BURST", 5)
    write(tmp_path, "run", still(3 * bursts.MAX_BURST), 0)
    assert list(map(len, bursts_in(tmp_path))) == [bursts.MAX_BURST] * 3
    assert len(before_pair.names) / 2 <= 3 * bursts.MAX_BURST * (2 + bursts.MAX_BURST / 2)


def test_no_pair_is_decoded_again_after_a_restart_a_move_or_a_new_file(tmp_path, before_pair):
    write(tmp_path, "a", still(3), 0)
    assert bursts_in(tmp_path) == [["a/0.png", "a/1.png", "a/2.png"]]
    assert len(before_pair.names) == 6
    (tmp_path / "photos/a").rename(tmp_path / "photos/b")
    write(tmp_path, "c", still(1, seed=1), 1)
    assert bursts_in(tmp_path) == [["b/0.png", "b/1.png", "b/2.png"]]
    assert len(before_pair.names) == 6


def test_a_shot_that_is_out_of_reach_joins_no_burst_until_it_is_back(tmp_path, before_pair):
    write(tmp_path, "a", still(3), 0)
    folder, away = tmp_path / "photos", tmp_path / "away"
    before_pair.hook = lambda shot: folder.exists() and folder.rename(away)
    with indexing(tmp_path) as collection:
        assert settled(collection) == []
        before_pair.hook = lambda shot: None
        away.rename(folder)
        collection.supervisor.rescan()
        assert settled(collection) == [["a/0.png", "a/1.png", "a/2.png"]]


def test_searching_and_new_files_do_not_wait_for_the_comparisons(
    tmp_path, before_pair, monkeypatch
):
    for module, name in ((indexer, "_COMPARING_IN_WALKS"), (bursts, "_PATIENCE_IN_SORTS")):
        monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(indexer, "_COMPARING_SECONDS", 0.1)  # less than a worker takes to start
    write(tmp_path, "a", still(3), 0)
    seen = []

    def add_a_file(shot):
        if not seen:
            write(tmp_path, "new", still(1, seed=1), 1)
        progress = collection.status.progress
        seen.append((collection.snapshots.current().count, progress.stage, progress.total))

    before_pair.hook = add_a_file
    with indexing(tmp_path) as collection:
        assert settled(collection) == [["a/0.png", "a/1.png", "a/2.png"]]
    assert (seen[0], seen[-1]) == ((3, "comparing", 3), (4, "comparing", 3))


def test_comparing_stops_when_told_and_carries_on_at_the_next_start(tmp_path, before_pair):
    write(tmp_path, "a", still(3), 0)
    before_pair.hook = lambda shot: collection.supervisor._stop.set()
    with indexing(tmp_path) as collection:
        assert settled(collection) == []
    before_pair.hook = lambda shot: None
    assert bursts_in(tmp_path) == [["a/0.png", "a/1.png", "a/2.png"]]
