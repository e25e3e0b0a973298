"""The ways to start a search."""

import io
import shutil

from PIL import Image
from playwright.sync_api import expect

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL
from tests.models import real_model
from tests.pictures import picture, save
from tests.server import Server

HAND_OVER = """([how, bytes]) => {
  const files = new DataTransfer();
  files.items.add(new File([new Uint8Array(bytes)], `${how}.png`, { type: "image/png" }));
  dispatchEvent(how === "drop"
    ? new DragEvent(how, { dataTransfer: files })
    : new ClipboardEvent(how, { clipboardData: files }));
}"""


def png(image):
    data = io.BytesIO()
    image.save(data, "PNG")
    return data.getvalue()


def best_folders(tab, count):
    expect(tab("#best .tile").first).to_be_visible()
    return {path.split("/")[0] for path in tab.paths("#best")[:count]}


def drag_box(tab, start, end):
    expect(tab("#box-canvas")).not_to_contain_class("waiting")
    area = tab("#box-canvas").bounding_box()
    for (x, y), then in [(start, tab.page.mouse.down), (end, tab.page.mouse.up)]:
        tab.page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"])
        then()
    tab.button("Use this part").click()


def test_a_phrase_finds_its_subject_and_the_weights_show_the_model(tab, tmp_path):
    real_model(DEFAULT_MODEL)
    for folder in ("fish", "planets", "tools"):
        (tmp_path / "photos" / folder).mkdir(parents=True)
        for file in sorted((SAMPLE_IMAGES / folder).iterdir())[:3]:
            shutil.copy(file, tmp_path / "photos" / folder)
    with Server(tmp_path / "photos", tmp_path / "data", "--model", DEFAULT_MODEL) as server:
        tab.home(server)
        tab.press("/")
        tab.page.keyboard.type("a planet\n")
        assert best_folders(tab, 3) == {"planets"}
        expect(tab("#search-name")).to_have_text("a planet")
        expect(tab("#weights")).to_contain_text("Subject")
        for field, words, shown in (
            ("text", "a planet without rings", ["a planet", "away from rings"]),
            ("avoid", "moons", ["a planet without rings", "away from moons"]),
        ):
            tab.press(",")
            tab(f"#settings [name={field}]").fill(words)
            tab.press("Enter")
            expect(tab("#origin li")).to_have_text(shown)
        tab.page.close()


def test_without_a_text_model_typing_says_how_to_get_one(tab, photos):
    tab.home(photos)
    tab.press("/", "a")
    expect(tab("#words-help")).to_have_text(photos.get("/api/status")["model"]["message"])
    expect(tab("#phrase")).to_have_value("")


def test_an_upload_finds_its_like_and_stays_out_of_the_collection(tab, photos, tmp_path):
    tab.home(photos)
    with tab.page.expect_file_chooser() as choosing:
        tab.button("Add a picture").click()
    choosing.value.set_files(save(tmp_path / "sky.jpg", picture(500, "blue")))
    tab.button("Find more like this").click()
    assert best_folders(tab, 3) == {"blue"}
    expect(tab("#search-name")).to_have_text("Like sky.jpg")
    expect(tab("#origin img")).to_have_count(1)
    assert photos.get("/api/images")["total"] == len(photos.ids)


def test_a_box_searches_for_that_part_alone(tab, photos, tmp_path):
    both = picture(500, "red", (288, 64))
    both.paste(picture(500, "blue"), (192, 0))
    tab.home(photos)
    tab("#picture-file").set_input_files(save(tmp_path / "both.png", both))
    tab.button("Use a part of both.png").click()
    drag_box(tab, (0.68, 0.02), (0.99, 0.98))
    tab.button("Find more like this").click()
    expect(tab("#best .tile").first).to_be_visible()
    assert sum(path.startswith("blue/") for path in tab.paths("#best")[:6]) >= 4


def test_a_box_can_be_placed_by_keyboard_on_any_result(tab, photos, taught):
    tab.open(taught, "/results")
    tab.press("p")
    expect(tab("#box-canvas")).not_to_contain_class("waiting")
    tab.press("ArrowLeft", "Shift+ArrowRight", "Shift+ArrowRight")
    expect(tab("#box-place")).to_contain_text("55% wide and 50% high")
    tab.press("Enter")
    expect(tab("#search-name")).to_contain_text("Like part of")
    part = Image.open(io.BytesIO(photos.http.get(f"{tab.search_url}/pictures/0").content))
    assert abs(part.width - 0.55 * 96) <= 2 and abs(part.height - 32) <= 2


def test_dropped_pasted_and_picked_pictures_start_one_search(tab, photos):
    tab.allow_failed_requests()
    tab.home(photos, "?folder=red")
    tab.page.evaluate(HAND_OVER, ["drop", list(b"not a picture")])
    expect(tab("#toasts")).to_contain_text("drop.png: ")
    for seed, how in enumerate(["drop", "paste"]):
        tab.page.evaluate(HAND_OVER, [how, list(png(picture(500 + seed)))])
    for place in (0, 1, 2):
        tab.tile(place).click()
    tab.button("Remove 0.jpg").click()
    expect(tab("#tray li")).to_have_count(4)
    tab.page.get_by_label("Only in this folder").check()
    tab.button("Find more like these").click()
    started = photos.get(tab.search_url)
    assert (started["pictures"], started["pools"]["relevant"]) == (2, 2)
    assert started["scope"]["folder"] == "red"


def test_a_random_batch_starts_from_nothing(tab, photos):
    tab.home(photos)
    tab.button("Start from a random batch").click()
    expect(tab("#grid .tile")).to_have_count(20)
    expect(tab("#best-words")).to_contain_text("Pick a match or two")
    tab.press("2")
    expect(tab("#empty")).to_contain_text("Nothing to rank by yet")


def test_picks_outlast_a_reload_and_start_one_search_despite_a_lost_reply(tab, photos):
    tab.allow_failed_requests()
    before = photos.get("/api/sessions")["total"]
    tab.home(photos, "?folder=red")
    tab.page.evaluate(HAND_OVER, ["drop", list(png(picture(500)))])
    for place in (0, 1):
        tab.tile(place).click()
    expect(tab("#tray li")).to_have_count(3)
    tab.page.get_by_label("Only in this folder").check()
    tab.page.reload()
    expect(tab("#tray li")).to_have_count(3)
    expect(tab('#grid [data-mark="relevant"]')).to_have_count(2)

    tab.lose_next_answer("**/api/sessions")
    tab.button("Find more like these").click()
    expect(tab("#toasts")).to_contain_text("cannot be reached")
    tab.button("Find more like these").click()
    started = photos.get(tab.search_url)
    assert (started["pictures"], started["marked"], started["scope"]["folder"]) == (1, 2, "red")
    assert photos.get("/api/sessions")["total"] == before + 1
    tab.home(photos)
    expect(tab("#tray")).to_be_hidden()
