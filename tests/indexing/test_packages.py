import pytest

from morelike.scanning.walk import Walk
from tests.exports.names import files_in
from tests.pictures import picture, save
from tests.searching import Search, ids
from tests.server import Server, run

# Each package's original, then what lies around it.
PACKAGES = {
    "Photos Library.photoslibrary": [
        "originals/A/1.jpeg",
        "resources/derivatives/masters/A/1_4_5005_c.jpeg",
        "resources/renders/A/1_1_201_a.jpeg",
    ],
    "Old.PhotosLibrary": ["Masters/2016/05/1.jpg", "Thumbnails/1.jpg", "cover.jpg"],
    "iPhoto Library": ["Originals/2008/1.jpg", "Data/2008/1.jpg", "Modified/2008/1.jpg"],
    "Work.aplibrary": ["Masters/1.jpg", "Previews/1.jpg"],
    "Lightroom Library.lrlibrary": [
        "0a1b/originals/2020/1.jpg",
        "0a1b/previews/1.jpg",
        "0a1b/proxies/1.dng",
        "previews/1.jpg",
    ],
    "Shoot.cocatalog": ["Originals/2020/1.jpg", "Cache/Previews/1.jpg"],
}


def make(root, paths):
    for seed, path in enumerate(paths):
        save(root / path, picture(seed), format="JPEG")


def found(root):
    return [file.path for listing in Walk(root) for file in listing.files]


@pytest.mark.parametrize("name", PACKAGES)
def test_only_a_packages_originals_are_found_however_it_is_reached(tmp_path, name):
    original = PACKAGES[name][0]
    make(package := tmp_path / "pictures" / name, PACKAGES[name])
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "library").symlink_to(package)

    assert found(tmp_path / "pictures") == [f"{name}/{original}"]
    assert found(package) == [original]
    assert found(tmp_path / "links") == [f"library/{original}"]


def test_lightroom_classics_caches_are_passed_over_and_ordinary_folders_are_not(tmp_path):
    ordinary = ["originals/1.jpg", "resources/1.jpg"]
    make(tmp_path, [*ordinary, "C Previews.lrdata/0/1.jpg", "C.lrcat-data/1.png"])
    assert found(tmp_path) == ordinary


def test_no_sidecar_is_written_inside_a_package(tmp_path):
    root, package = tmp_path / "pictures", tmp_path / "Photos.photoslibrary"
    make(tmp_path, ["pictures/free.jpg", "Photos.photoslibrary/originals/A/1.jpeg"])
    (root / "linked").symlink_to(package / "originals")
    before = files_in(package)
    with Server(root, tmp_path / "data", "--workers", 1) as server:
        search = Search(server, examples=list(ids(server).values()))
    options = ["--marked", "-f", "xmp", "--keyword", "dog", "--data-dir", tmp_path / "data"]
    done = run("export", root, "-s", search.id, *options)

    assert "linked/A/1.jpeg.xmp: it is inside Photos.photoslibrary" in done.stderr
    assert files_in(package) == before
    assert (root / "free.jpg.xmp").exists()


def test_no_export_backup_or_data_folder_is_put_inside_a_package(command, tmp_path):
    photos, data = tmp_path / "photos", ("--data-dir", tmp_path / "data")
    save(photos / "a.jpg", picture(1))
    (package := tmp_path / "Photos Library.photoslibrary").mkdir()
    assert command("index", photos, *data).code == 0
    for line in (
        ("index", photos, "--data-dir", package),
        ("backup", photos, package / "backup", *data),
        ("search", photos, "--like", photos / "a.jpg", "-o", package / "found.csv", *data),
    ):
        assert "only its program may change" in command(*line).err
    assert not any(package.iterdir())
