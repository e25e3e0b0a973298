"""Getting the model in a click."""

from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.offering import default_model_hub
from tests.pictures import write_photos
from tests.server import Server


def test_the_model_is_offered_fetched_after_a_failure_and_remembered(tab, tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=4), tmp_path / "data"
    with default_model_hub(tmp_path) as hub:
        with Server(photos, data, env=hub.env) as server:
            tab.home(server)
            expect(tab("#offer")).to_contain_text("1.5 GB download from 127.0.0.1")
            assert faults(tab) == []
            assert "--model google/siglip2" in server.output() and hub.requests == []

            hub.sends_weights.clear()
            tab.button("Get the model").click()
            expect(tab("#indexing-words")).to_contain_text("Downloading the model: 0 of 3 MB")
            expect(tab("#offer")).to_be_hidden()
            server.post("/api/model")  # as from another tab
            hub.refusal = (403, "")
            hub.sends_weights.set()
            expect(tab("#trouble")).to_contain_text("Could not download")

            hub.refusal = None
            tab.button("Try again").click()
            expect(tab("#trouble")).to_be_hidden()
            assert server.wait_ready()["model"]["state"] == "ready"
            tab("#phrase").fill("a red fish")
            tab.button("Search").click()
            assert server.get(tab.search_url)["notice"] is None
            tab.wait_until_shown()
            tab.page.close()

        hub.requests.clear()
        with Server(photos, data, env=hub.env) as server:
            model = server.get("/api/status")["model"]
            assert (model["text"], model["offer"], hub.requests) == (True, None, [])
