"""Fetching a model, against a stand-in for Hugging Face on this machine."""

import json
import os
import subprocess
import sys

import pytest

from tests.hub import FIRST, NAME, SECOND, Hub
from tests.models import need_models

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


def fetch(hub, name=NAME, revision=""):
    command = [sys.executable, "-c", FETCH, name, revision]
    return subprocess.check_output(command, env=os.environ | hub.env, text=True).strip()


@pytest.fixture
def hub(tmp_path):
    need_models()
    with Hub(tmp_path / "home", FILES) as hub:
        yield hub


def test_a_fetched_model_needs_no_network_and_ignores_newer_revisions(hub):
    assert fetch(hub) == FIRST
    assert all(path.startswith(f"/{NAME}/resolve/") for path, _ in hub.requests)
    assert not any("torch" in agent for _, agent in hub.requests)
    hub.main = SECOND
    hub.requests.clear()

    assert fetch(hub) == fetch(hub, revision=FIRST) == FIRST
    assert hub.requests == []


def test_a_collection_gets_the_revision_that_it_remembers_on_a_new_machine(hub):
    hub.main = SECOND

    assert fetch(hub, revision=FIRST) == FIRST
    assert all(FIRST in path for path, _ in hub.requests)


def test_pickled_weights_are_not_even_fetched(hub):
    hub.files["pytorch_model.bin"] = hub.files.pop("model.safetensors")

    assert "no weights in the safetensors format" in fetch(hub)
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

    assert remedy in fetch(hub)


def test_a_failed_download_is_not_remembered(hub):
    hub.refusal = (403, "")
    assert "Could not download" in fetch(hub)
    hub.refusal = None

    assert fetch(hub) == FIRST


def test_a_cache_that_cannot_be_written_is_named(hub):
    hub.home.write_text("a file where the folder should be")

    assert "Set HF_HOME to a writable folder" in fetch(hub)


def test_a_name_that_the_hub_could_not_hold_is_refused_without_asking_it(hub):
    assert "neither a folder nor a model" in fetch(hub, "my models/and/more")
    assert hub.requests == []
