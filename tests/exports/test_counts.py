"""Whatever was marked, limited, cut or deleted, each count equals the images in its export."""

import csv
import io
import json
import random
import shutil
import zipfile
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from morelike.service.exports import Format
from morelike.service.opening import indexed
from morelike.service.searches import Start
from morelike.settings import Settings
from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server

SEEDS = range(16)
RAW = ".DNG"
SINGLE_FILES = ("csv", "json", "paths", "paths0", "zip")
FOLDERS = ("copies", "symlinks", "hardlinks")
COPIES = {
    "album/a.jpg": "red/0.jpg",
    "album/b.jpg": "red/1.jpg",
    "album/c.jpg": "blue/1.jpg",
    "green/copy.jpg": "red/2.jpg",
    "red/copy.jpg": "green/2.jpg",
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Three tints, two bursts, copies across folders, and RAW files, some beside a copy."""
    home = tmp_path_factory.mktemp("shelf")
    root, data = write_photos(home / "photos", each=7), home / "data"
    for day, tint in enumerate(("red", "green"), 2):
        scene = np.asarray(picture(99, tint))
        for n in range(3):
            noisy = scene + np.random.default_rng(n).normal(0, 1, scene.shape)
            shot = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
            save(root / tint / f"shot{n}.jpg", shot, f"2020:01:0{day} 09:00:0{n}", quality=95)
    (root / "album").mkdir()
    for copy, original in COPIES.items():
        shutil.copy(root / original, root / copy)
    with Server(root, data, "--workers", 1, env={"MORELIKE_WATCH": "false"}) as server:
        for name, day in {"red/1": 2, "red/3": 4, "blue/4": 5, "album/a": 1}.items():
            raw = root / f"{name}{RAW}"  # paired by name and time, and read by content
            save(raw, picture(50 + day), f"2020:01:0{day} 12:00:00", format="JPEG")
        rescan(server)
        images = server.items("/api/images")
        assert sum(len(i["copies"]) for i in images) == len(COPIES)
        assert sum(len(i["companions"]) for i in images) == 4
        assert sum(i["burst_size"] == 3 for i in Search(server).results()) == 6
        owner = ids(server) | {path: i["id"] for i in images for path in i["companions"]}
        days = {i["id"]: i["taken_at"][:10] for i in images}
        yield SimpleNamespace(root=root, data=data, server=server, owner=owner, days=days)


class Case:
    """A search that was worked on at random, and what the test itself knows of it."""

    def __init__(self, shelf, seed):
        self.shelf, self.random = shelf, random.Random(seed)
        self.search = Search(shelf.server, seed=seed, bursts=self.random.random() < 0.8)
        self.labels, self.scope, self.drawn = {}, {}, None
        self.places = {image: [] for image in shelf.days}
        for path, image in shelf.owner.items():
            self.places[image].append(path)
        self.mark(self.random.randint(6, 18), "batch")
        self.search.mark(first := {shelf.owner["red/1.jpg"]: "relevant"})
        self.labels |= first
        self.limit()
        self.cut()
        if self.random.random() < 0.6:
            self.mark(3, self.random.choice(["review", "review", "batch"]))

    def mark(self, count, source):
        def label(path):
            honest = "relevant" if path.startswith("red/") else "irrelevant"
            return self.random.choices([honest, "skip", "relevant"], [6, 3, 1])[0]

        spared = self.shelf.owner["red/1.jpg"]  # so that the search stays trained
        paths = self.random.sample(sorted(self.shelf.owner), count)
        labels = {self.shelf.owner[p]: label(p) for p in paths if self.shelf.owner[p] != spared}
        self.search.mark(labels, source=source)
        if source == "batch" and labels.items() - self.labels.items():
            self.drawn = None
        self.labels |= labels

    def limit(self):
        pictures = sorted(path for path in self.shelf.owner if not path.endswith(RAW))
        self.scope = self.random.choice(
            [
                {},
                {"folder": self.random.choice(["red", "green", "album"])},
                {"folder": "red", "taken_to": "2020-01-04"},
                {"taken_from": "2020-01-02", "taken_to": "2020-01-05"},
                {"paths": [*self.random.sample(pictures, 14), "no such.jpg"]},
            ]
        )
        self.search.change(scope=self.scope or None)

    def cut(self):
        folded = self.random.random() < 0.5
        tiles = self.search.results(one_per_burst=folded)
        how = self.random.choice(["boundary", "score", "slider", "after", "after"])
        if how == "boundary" or not tiles:
            return
        at = self.random.randrange(len(tiles))
        score = tiles[at]["score"] - 1e-4
        if how == "score":
            self.search.change(cut=score)
            return
        if how == "slider":
            where = {"cut": score}
            above = [i for i in self.search.results() if i["score"] > score]
        else:
            where = {"after": tiles[at]["id"], "one_per_burst": folded}
            above = [shot for tile in tiles[: at + 1] for shot in (tile, *tile["burst"])]
        self.shelf.server.post(f"{self.search.url}/line", where)
        self.drawn = {image["id"] for image in above}

    def files(self, image):
        """Those of its files that are on the disk, and in the folder if there is a limit to one."""
        return [
            p for p in self.places[image] if self.in_folder(p) and (self.shelf.root / p).exists()
        ]

    def in_folder(self, path):
        return "folder" not in self.scope or path.startswith(self.scope["folder"] + "/")

    def rescan(self):
        """From then on, an image is where its remaining files are, or else where it last was."""
        rescan(self.shelf.server)
        for image, paths in self.places.items():
            self.places[image] = [path for path in paths if (self.shelf.root / path).exists()] or [
                self.shelf.server.get(f"/api/images/{image}")["path"]
            ]

    def within(self, image):
        paths = self.places[image]
        first, last = self.scope.get("taken_from", "0"), self.scope.get("taken_to", "9")
        return (
            any(map(self.in_folder, paths))
            and first <= self.shelf.days[image] <= last
            and any(path in self.scope.get("paths", paths) for path in paths)
        )

    def labelled(self, *labels):
        return {image for image, label in self.labels.items() if label in labels}

    def expected(self, k):
        """The images that each choice should hold, and those that it should name as missing."""
        ranking, cut = self.search.results(), self.search.state()["cut"]
        for image in ranking:
            above = image["score"] > cut if self.drawn is None else image["id"] in self.drawn
            assert image["above_cut"] == above
        marked = set(filter(self.within, self.labelled("relevant")))
        matches = marked | {image["id"] for image in ranking if image["above_cut"]}
        assert all(map(self.within, matches))
        top = set()
        for image in ranking:
            if sum(bool(self.files(each)) for each in top) < k:
                top.add(image["id"])
        return {
            name: ({i for i in images if self.files(i)}, {i for i in images if not self.files(i)})
            for name, images in {"matches": matches, "marked": marked, "top": top}.items()
        }

    def check_files(self, paths, images, form):
        """Each image comes once, by a file that exists within the limit. RAW files are extra.

        Every copy gets a sidecar, though.
        """
        assert all(self.in_folder(p) and (self.shelf.root / p).exists() for p in paths), form
        assert len(set(paths)) == len(paths), form
        assert {self.shelf.owner[path] for path in paths} == images, form
        pictures = Counter(self.shelf.owner[path] for path in paths if not path.endswith(RAW))
        if "xmp" in form:
            assert set(paths) == {path for image in images for path in self.files(image)}, form
        else:
            assert set(pictures.values()) <= {1}, form
        raws = {p for image in images for p in self.files(image) if p.endswith(RAW)}
        assert {path for path in paths if path.endswith(RAW)} == raws, form


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def files_in(data, form):
    """Every picture file that an export holds or lists."""
    if form == "csv":
        rows = rows_of(data)
        return [p for row in rows for p in (row["path"], *row["companions"].split("|")) if p]
    if form == "json":
        listing = json.loads(data)
        assert listing["total"] == len(listing["items"])
        return [p for item in listing["items"] for p in (item["path"], *item["companions"])]
    if form == "zip":
        return [name for name in zipfile.ZipFile(io.BytesIO(data)).namelist() if "/" in name]
    return data.decode().split("\0" if form == "paths0" else "\n")[:-1]


def download(case, **query):
    response = case.shelf.server.http.get(f"{case.search.url}/export", params=query)
    assert response.is_success, response.text
    return response.content


def check_downloads(case, expected, k):
    for select, (images, _) in expected.items():
        for form in SINGLE_FILES:
            data = download(case, format=form, select=select, **{"k": k} if select == "top" else {})
            case.check_files(files_in(data, form), images, (select, form))


def check_command(case, expected, k, command, output, form):
    root, select = case.shelf.root, case.random.choice(["matches", "matches", "marked", "top"])
    options = {"matches": [], "marked": ["--marked"], "top": ["--top", k]}[select]
    options += ["--keyword", "found"] if form == "xmp" else ["-o", output, "--relative"]
    ran = command(
        "export", root, "--data-dir", case.shelf.data, "-s", case.search.id, "-f", form, *options
    )
    if form == "xmp":
        sidecars = list(root.glob("*/*.xmp"))
        paths = [str(sidecar.relative_to(root).with_suffix("")) for sidecar in sidecars]
        for sidecar in sidecars:
            sidecar.unlink()
    elif form in FOLDERS:
        paths = [str(path.relative_to(output)) for path in output.glob("*/*")]
    else:
        paths = files_in(output.read_bytes(), form)
    images, missing = expected[select]
    case.check_files(paths, images, (select, form))
    named = {owner for path, owner in case.shelf.owner.items() if f"Left out {path}:" in ran.err}
    assert (named, ran.code) == (missing, 1 if missing else 0), ran.err


def check_counts(case, expected, k):
    archive = zipfile.ZipFile(io.BytesIO(download(case, format="training")))
    training = rows_of(archive.read("labels.csv"))
    assert {row["stored_as"] for row in training} == {n for n in archive.namelist() if "/" in n}
    labels = rows_of(download(case, format="labels"))
    files = files_in(download(case, format="paths"), "paths")
    counts = case.shelf.server.get(f"{case.search.url}/counts", k=k)
    assert {name: counts[name] for name in expected} == {
        name: len(images) for name, (images, _) in expected.items()
    }
    assert counts["matches"] + counts["companions"] == len(files)
    missing = expected["matches"][1]
    assert {case.shelf.owner[path] for path in counts["missing_paths"]} == missing
    assert counts["missing"] == len(missing)
    assert counts["labels"] == len(labels) == len(case.labels)
    assert counts["training"] == len({case.shelf.owner[row["path"]] for row in training})


def check_pages(case, expected):
    """What Label, Results and Progress show."""
    matches, marked = expected["matches"][0], expected["marked"][0]
    progress, state = case.shelf.server.get(f"{case.search.url}/progress"), case.search.state()
    assert (progress["matches"], progress["marked"], state["marked"], progress["above_cut"]) == (
        len(matches),
        len(marked),
        len(marked),
        len(matches - marked),
    )
    for folded in (False, True):
        page = case.shelf.server.get(f"{case.search.url}/results", one_per_burst=folded)
        above = page["items"][: page["cut_at"]]
        assert above == [tile for tile in page["items"] if tile["above_cut"]]
        shots = {shot["id"] for tile in above for shot in (tile, *tile["burst"])}
        assert shots | marked == matches
    if case.scope:
        assert state["limit"]["images"] == sum(
            bool(case.within(image) and case.files(image)) for image in case.shelf.days
        )


@pytest.fixture
def take_away(shelf, tmp_path):
    """Removes files from the collection until the test ends."""
    taken = {}

    def take_away(paths):
        for path in paths:
            taken[shelf.root / path] = (shelf.root / path).rename(tmp_path / f"{len(taken)}.gone")

    yield take_away
    for home, away in taken.items():
        away.rename(home)
    if taken:
        rescan(shelf.server)


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_equal_exports(shelf, seed, command, take_away, tmp_path):
    case = Case(shelf, seed)
    k = case.random.randint(1, 30)
    forms = [*SINGLE_FILES, *FOLDERS, "xmp"]

    def check_exports(turn):
        expected = case.expected(k)
        check_downloads(case, expected, k)
        for n in range(2):
            form = forms[(seed + 3 * turn + 4 * n) % len(forms)]
            check_command(case, expected, k, command, tmp_path / f"{turn}-{n}", form)
        # Last, since it starts a rescan when it finds that files have gone.
        check_counts(case, expected, k)
        return expected

    check_pages(case, check_exports(0))
    if seed % 3:
        matches = sorted(p for image in case.expected(k)["matches"][0] for p in case.files(image))
        others = case.random.sample(sorted(shelf.owner), 2)
        take_away({*case.random.sample(matches, min(3, len(matches))), *others})
        check_exports(1)
        case.rescan()
        check_pages(case, check_exports(2))


def test_a_copy_outside_the_limit_serves_a_label_but_no_match_whenever_the_scan_comes(tmp_path):
    root = write_photos(tmp_path / "photos", each=2)
    shutil.copy(root / "red/0.jpg", root / "green/copy.jpg")
    settings = Settings(folder=root, data_dir=tmp_path / "d", model="none", workers=1)
    with indexed(settings) as service:
        examples = service.images.find_images(["red/0.jpg"])
        search = service.searches.create_search(Start(examples=examples, scope={"folder": "red"}))

        def exported(form):
            return b"".join(service.exports.stream(search.id, Format(form))[1])

        def check():
            counts = service.exports.get_counts(search.id)
            training = zipfile.ZipFile(io.BytesIO(exported("training"))).namelist()
            assert (counts.marked, counts.training) == (0, 1)
            assert "relevant/copy.jpg" in training and b"green/" not in exported("paths")

        (root / "red/0.jpg").unlink()
        check()
        with indexed(settings):  # which the search, with its scope, knows nothing of yet
            check()
