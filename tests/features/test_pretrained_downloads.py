"""Fetching a model, against a stand-in for Hugging Face on this machine."""

import hashlib
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.models import need_models

NAME = "someone/model"
FIRST, SECOND = "1" * 40, "2" * 40
FILES = {
    "config.json": json.dumps({"model_type": "vit"}).encode(),
    "preprocessor_config.json": json.dumps({"size": 32, "do_normalize": False}).encode(),
    "model.safetensors": b"weights",
}

# The hub's client reads its address and its cache's place once, on import.
FETCH = """
import sys
from morelike.errors import ModelError
from morelike.features.pretrained import locate
try:
    source = locate(sys.argv[1], sys.argv[2] or None)
    source.files.weights()
    print(source.revision)
except ModelError as error:
    print(error)
assert "torch" not in sys.modules
"""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["User-Agent"]))
        revision, filename = self.path.split("/")[-2:]
        body = hub.files.get(filename)
        status, code = hub.refusal or ((200, "") if body else (404, "EntryNotFound"))
        body = body if status == 200 else b""
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", hub.main if revision == "main" else revision)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), Handler)
        self.home, self.main, self.files = home, FIRST, dict(FILES)
        self.refusal, self.requests = None, []

    def fetch(self, name=NAME, revision=""):
        env = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        env |= {"HF_HOME": str(self.home), "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}"}
        command = [sys.executable, "-c", FETCH, name, revision]
        return subprocess.check_output(command, env=env, text=True).strip()


@pytest.fixture
def hub(tmp_path):
    need_models()
    with Hub(tmp_path / "home") as hub:
        Thread(target=hub.serve_forever, args=(0.01,)).start()
        yield hub
        hub.shutdown()


def test_a_fetched_model_needs_no_network_and_ignores_newer_revisions(hub):
    assert hub.fetch() == FIRST
    assert all(path.startswith(f"/{NAME}/resolve/") for path, _ in hub.requests)
    assert not any("torch" in agent for _, agent in hub.requests)
    hub.main = SECOND
    hub.requests.clear()

    assert hub.fetch() == hub.fetch(revision=FIRST) == FIRST
    assert hub.requests == []


def test_a_collection_gets_the_revision_that_it_remembers_on_a_new_machine(hub):
    hub.main = SECOND

    assert hub.fetch(revision=FIRST) == FIRST
    assert all(FIRST in path for path, _ in hub.requests)


def test_pickled_weights_are_not_even_fetched(hub):
    hub.files["pytorch_model.bin"] = hub.files.pop("model.safetensors")

    assert "no weights in the safetensors format" in hub.fetch()
    assert not any(path.endswith(".bin") for path, _ in hub.requests)


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        ((404, "RepoNotFound"), "Check its spelling"),
        ((403, "GatedRepo"), "set HF_TOKEN"),
        ((404, "RevisionNotFound"), "no longer has revision"),
        ((403, ""), "the connection to Hugging Face"),
    ],
)
def test_a_failed_download_names_its_remedy(hub, refusal, remedy):
    hub.refusal = refusal

    assert remedy in hub.fetch()


def test_a_failed_download_is_not_remembered(hub):
    hub.refusal = (403, "")
    assert "Could not download" in hub.fetch()
    hub.refusal = None

    assert hub.fetch() == FIRST


def test_a_cache_that_cannot_be_written_is_named(hub):
    hub.home.write_text("a file where the folder should be")

    assert "Set HF_HOME to a writable folder" in hub.fetch()


def test_a_name_that_the_hub_could_not_hold_is_refused_without_asking_it(hub):
    assert "neither a folder nor a model" in hub.fetch("my models/and/more")
    assert hub.requests == []
