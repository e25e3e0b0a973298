import io

from PIL import Image

from tests.pictures import picture
from tests.searching import Search
from tests.server import parsed


def upload(server, image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return parsed(server.http.post("/api/uploads", content=file.getvalue()))["id"]


def best(search):
    return search.results()[0]["path"]


def test_an_upload_starts_a_search_without_joining_the_collection(tinted):
    search = Search(tinted, uploads=[upload(tinted, picture(5, "green").resize((192, 128)))])
    assert best(search) == "green/5.jpg"
    assert len(search.results()) == 36


def test_a_box_searches_by_that_part_alone(tinted):
    halves = Image.new("RGB", (192, 64))
    halves.paste(picture(3, "red"))
    halves.paste(picture(7, "blue"), (96, 0))
    box = {"upload": upload(tinted, halves), "y": 0, "width": 0.5, "height": 1}
    assert best(Search(tinted, boxes=[box | {"x": 0}])) == "red/3.jpg"
    assert best(Search(tinted, boxes=[box | {"x": 0.5}])) == "blue/7.jpg"


def test_a_box_on_an_image_does_not_mark_the_whole_image(tinted):
    box = {"image": tinted.ids["blue/0.jpg"], "x": 0, "y": 0, "width": 0.97, "height": 1}
    search = Search(tinted, boxes=[box])
    assert (best(search), search.labels()) == ("blue/0.jpg", {})


def test_an_upload_that_is_no_picture_is_refused(tinted):
    answer = tinted.http.post("/api/uploads", content=b"just some words")
    assert answer.status_code == 422
    assert answer.json()["detail"]


def test_without_regions_a_small_box_ranks_as_its_whole_picture(tinted):
    image = tinted.ids["blue/0.jpg"]
    box = {"image": image, "x": 0.1, "y": 0.1, "width": 0.1, "height": 0.1}
    by_box, whole = (
        [each["id"] for each in Search(tinted, seed=0, **start).results()]
        for start in ({"boxes": [box]}, {"examples": [image]})
    )
    assert by_box == whole
