import io

import pytest
from PIL import Image


def test_status_counts_the_collection(tinted):
    status = tinted.get("/api/status")
    assert (status["state"], status["images"], status["skipped"]) == ("ready", 36, 0)
    assert status["progress"] is None


def test_pages_cover_every_image_once_in_path_order(tinted):
    pages = [tinted.get("/api/images", limit=10, offset=n) for n in range(0, 50, 10)]
    paths = [image["path"] for page in pages for image in page["items"]]
    on_disk = [str(path.relative_to(tinted.folder)) for path in tinted.folder.rglob("*.jpg")]
    assert paths == sorted(on_disk)
    assert {page["total"] for page in pages} == {36}


@pytest.mark.parametrize(
    ("query", "total"),
    [
        ({"folder": "red"}, 12),
        ({"folder": "red/"}, 12),
        ({"folder": "re"}, 0),
        ({"folder": "r%"}, 0),
        ({"path": "red/3.jpg"}, 1),
        ({"path": "red/3.jpg", "folder": "blue"}, 0),
        ({"path": "../photos/red/3.jpg"}, 0),
    ],
)
def test_images_are_filtered_by_whole_folder_names_and_paths(tinted, query, total):
    page = tinted.get("/api/images", **query)
    assert page["total"] == len(page["items"]) == total


def test_folders_are_listed(tinted):
    assert [f["path"] for f in tinted.items("/api/folders")] == ["blue", "green", "red"]


def test_an_image_has_its_size_and_capture_time(tinted):
    image = tinted.get(f"/api/images/{tinted.ids['red/3.jpg']}")
    assert (image["width"], image["height"], image["taken_at"]) == (96, 64, "2020-01-04T12:00:00")


@pytest.mark.parametrize("kind", ["thumbnail", "preview"])
def test_reduced_pictures_show_the_file(tinted, kind):
    answer = tinted.http.get(f"/api/images/{tinted.ids['blue/0.jpg']}/{kind}")
    red, green, blue = Image.open(io.BytesIO(answer.content)).resize((1, 1)).getpixel((0, 0))
    assert answer.headers["content-type"] == "image/jpeg"
    assert blue > red + 80 and blue > green + 80


def test_the_original_is_the_file(tinted):
    answer = tinted.http.get(f"/api/images/{tinted.ids['red/0.jpg']}/original")
    assert answer.content == (tinted.folder / "red/0.jpg").read_bytes()


@pytest.mark.parametrize("name", ["red%2F0.jpg", "0", "..%2F..%2Fdata%2Fmorelike.db"])
def test_files_are_served_by_id_only(tinted, name):
    assert tinted.http.get(f"/api/images/{name}/original").status_code == 404
