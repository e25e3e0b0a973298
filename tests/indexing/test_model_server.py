"""A server's life with a model, from the download to the first phrase."""

import shutil
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.hub import NAME, SECOND, Hub
from tests.models import tiny_clip
from tests.pictures import write_photos
from tests.searching import Search, ids, rescan
from tests.server import COMMAND, Server, wait_for

PICTURES, BATCH = 54, 16
REMEMBERED = {"MORELIKE_MODEL": ""}


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", each=PICTURES // 3)


@pytest.fixture
def hub(tmp_path):
    folder = tiny_clip(tmp_path / "clip", megabytes=3)
    with Hub(tmp_path / "home", {path.name: path.read_bytes() for path in folder.iterdir()}) as hub:
        yield hub


def paced(photos, data, allowance, *arguments):
    env = REMEMBERED | {"BATCHES": allowance, "MORELIKE_WATCH": "false"}
    server = Server(photos, data, *arguments, env=env, wait=False)
    server.command[: len(COMMAND)] = [sys.executable, "-m", "tests.paced_server"]
    server.env["PYTHONPATH"] = str(Path(__file__).parents[2])
    return server


def progress_at(server, stage, done):
    def reached():
        progress = server.get("/api/status")["progress"]
        return progress and (progress["stage"], progress["done"]) == (stage, done) and progress

    return wait_for(reached)


def model_weight(search):
    return search.server.get(f"{search.url}/progress")["weights"].get("model", 0)


def search_for_red(server):
    search = Search(server, examples=[ids(server)["red/0.jpg"]], batch_size=6)
    search.answer_batch(lambda path: path.startswith("red"))
    return search


def test_a_model_arrives_after_a_broken_download_and_then_needs_no_network(photos, hub, tmp_path):
    hub.sends_weights.clear()
    with Server(photos, tmp_path / "data", "--model", NAME, env=hub.env, wait=False) as server:
        assert progress_at(server, "downloading", 0)["total"] == 3
        assert server.get("/api/status")["images"] == PICTURES
        red, phrase = search_for_red(server), Search(server, text="a red fish")
        labels = red.labels()
        assert red.results()[0]["path"].startswith("red")
        assert "takes effect as soon as" in phrase.state()["notice"]
        assert phrase.state()["phrase_waits"]
        assert phrase.batch()

        hub.refusal = (403, "")
        hub.sends_weights.set()
        status = server.wait_ready()
        assert (status["state"], status["progress"]) == ("ready", None)
        assert status["model"]["state"] == "failed"
        assert "Could not download" in status["model"]["message"]
        assert "Could not download" in phrase.state()["notice"]
        assert server.http.post("/api/sessions", json={"text": "a fish"}).status_code == 409
        assert red.results()[0]["path"].startswith("red")
        assert model_weight(red) == 0

        hub.refusal = None
        assert rescan(server)["model"] == {
            "name": NAME,
            "state": "ready",
            "text": True,
            "message": None,
            "offer": None,
        }
        assert red.labels() == labels
        assert model_weight(red) > 0
        assert phrase.state()["notice"] is None
        ranking = phrase.results()
        assert len({image["score"] for image in ranking}) > PICTURES / 2

    hub.main = SECOND
    hub.requests.clear()
    with Server(photos, tmp_path / "data", env=hub.env | REMEMBERED) as server:
        assert server.get("/api/status")["model"]["state"] == "ready"
        assert phrase.on(server).results() == ranking
        assert hub.requests == []
        if psutil.LINUX:
            libraries = psutil.Process(server.process.pid).memory_maps()
            assert not any("libtorch" in library.path for library in libraries)

    shutil.rmtree(hub.home)
    hub.refusal = (403, "")
    with Server(photos, tmp_path / "data", env=hub.env | REMEMBERED) as server:
        wait_for(lambda: server.get("/api/status")["model"]["state"] == "failed")
        assert model_weight(red.on(server)) > 0
        assert phrase.on(server).results() == ranking


def test_searches_work_while_the_model_does_and_its_work_survives_a_crash(photos, tmp_path):
    allowance, data = tmp_path / "allowance", tmp_path / "data"
    allowance.write_text("1")
    with paced(photos, data, allowance, "--model", tiny_clip(tmp_path / "clip")) as server:
        assert progress_at(server, "model", BATCH)["total"] == PICTURES
        status = server.get("/api/status")
        assert (status["state"], status["model"]["state"]) == ("indexing", "indexing")
        red, phrase = search_for_red(server), Search(server, text="a red fish", batch_size=4)
        assert red.state()["pools"]["unlabelled"] == PICTURES - 7
        assert model_weight(red) == 0
        assert f"covers {BATCH} of the {PICTURES} pictures" in phrase.state()["notice"]
        assert len({image["score"] for image in phrase.results()}) == BATCH
        phrase.mark(dict.fromkeys(list(ids(server).values())[::9], "relevant"))
        assert len(phrase.batch()) == 4
        labels = red.labels(), phrase.labels()

        time.sleep(1)  # the least over which a pace is judged
        allowance.write_text("2")
        assert progress_at(server, "model", 2 * BATCH)["seconds_left"] > 0
        assert len(phrase.results()) == 2 * BATCH

    allowance.write_text("0")
    with paced(photos, data, allowance) as server:
        assert progress_at(server, "model", 0)["total"] == PICTURES - 2 * BATCH
        allowance.write_text("2")
        assert server.wait_ready()["model"]["state"] == "ready"
        assert (red.on(server).labels(), phrase.on(server).labels()) == labels
        assert model_weight(red) > 0
        assert len(phrase.results()) == PICTURES
        assert phrase.state()["notice"] is None


def test_ctrl_c_during_a_download_ends_the_server_quietly(photos, hub, tmp_path):
    hub.sends_weights.clear()
    with Server(photos, tmp_path / "data", "--model", NAME, env=hub.env, wait=False) as server:
        progress_at(server, "downloading", 0)
        server.process.send_signal(signal.SIGINT)

        assert server.process.wait(30) in (0, 130)
        assert "Traceback" not in server.output()


@pytest.mark.parametrize("can_run", [True, False])
def test_with_the_model_refused_the_api_says_how_to_get_one(photos, tmp_path, can_run):
    if not can_run:
        (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['onnxruntime'] = None")
    with Server(photos, tmp_path / "data", env={"PYTHONPATH": tmp_path}) as server:
        refusal = server.http.post("/api/sessions", json={"text": "a fish"})
        model = server.get("/api/status")["model"]

        assert (refusal.status_code, refusal.json()["detail"]) == (409, model["message"])
        assert (model["state"], model["text"], model["offer"]) == ("none", False, None)
        assert ("--model google/siglip2" in model["message"]) is can_run
        assert ("ONNX Runtime" in model["message"]) is not can_run
        assert server.http.post("/api/model").status_code == 409
        assert server.items("/api/sessions") == []
