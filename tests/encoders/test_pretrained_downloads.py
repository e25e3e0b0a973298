"""Fetching a model, against a stand-in for Hugging Face on this machine."""

import json
import os
import subprocess
import sys

import pytest

from morelike.encoders.pretrained import DEFAULT_MODEL
from tests.hub import FIRST, NAME, SECOND, Hub
from tests.models import need_runtime
from tests.server import wait_for

WEIGHTS = bytes(range(250)) * 4000
FILES = {
    "config.json": json.dumps({"model_type": "vit"}).encode(),
    "preprocessor_config.json": json.dumps({"size": 32, "do_normalize": False}).encode(),
    "model.safetensors": WEIGHTS,
}

# The hub's client reads its address and its cache's place once, on import.
FETCH = """
import sys
from morelike.errors import ModelError
from morelike.encoders.pretrained import locate
try:
    source = locate(sys.argv[1], sys.argv[2] or None)
    source.files.weights()
    print(source.revision)
except ModelError as error:
    print(error)
assert "torch" not in sys.modules
"""


def run(hub, code, *arguments, **variables):
    command, env = [sys.executable, "-c", code, *arguments], os.environ | hub.env | variables
    return subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE)


def fetch(hub, name=NAME, revision="", **variables):
    with run(hub, FETCH, name, revision, **variables) as process:
        printed = process.stdout.read().strip()
    assert process.returncode == 0
    return printed


def cached_weights(hub):
    return [path.read_bytes() for path in hub.home.rglob("snapshots/*/model.safetensors")]


def interrupt(hub, at, how):
    """Leave a download with `at` bytes of the weights, and return the file that holds them."""
    hub.pauses_at = at
    hub.sends_weights.clear()
    with run(hub, FETCH, NAME, "") as process:
        [partial] = wait_for(
            lambda: [path for path in hub.home.rglob("*.incomplete") if path.stat().st_size == at]
        )
        if how == "killed":
            process.kill()
        hub.refusal = (503, "")
        hub.sends_weights.set()
        assert ("Could not download" in process.stdout.read()) == (how == "failed")
    assert cached_weights(hub) == []
    hub.pauses_at, hub.refusal = 0, None
    return partial


@pytest.fixture
def hub(tmp_path):
    need_runtime()
    with Hub(tmp_path / "home", FILES) as hub:
        yield hub


def test_a_fetched_model_needs_no_network_and_ignores_newer_revisions(hub):
    assert fetch(hub) == FIRST
    assert cached_weights(hub) == [WEIGHTS]
    hub.main = SECOND
    hub.requests.clear()

    assert fetch(hub) == fetch(hub, revision=FIRST) == FIRST
    assert hub.requests == []


def test_a_collection_gets_the_revision_that_it_remembers_on_a_new_machine(hub):
    hub.main = SECOND

    assert fetch(hub, revision=FIRST) == FIRST
    assert all(FIRST in path for path, _ in hub.requests if "resolve" in path)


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


@pytest.mark.parametrize("how", ["killed", "failed"])
def test_an_interrupted_download_resumes_where_it_stopped(hub, how):
    interrupt(hub, 600_000, how)

    assert fetch(hub) == FIRST
    assert cached_weights(hub) == [WEIGHTS]
    assert hub.sent == 400_001
    assert list(hub.home.rglob("*.incomplete")) == []


def test_a_connection_that_keeps_breaking_is_taken_up_while_it_gets_on(hub):
    hub.breaks_after = 90_000

    assert fetch(hub) == FIRST
    assert cached_weights(hub) == [WEIGHTS]
    assert hub.sent < len(WEIGHTS) + 20


def test_a_server_that_knows_no_ranges_sends_the_file_anew(hub):
    interrupt(hub, 600_000, "failed")
    hub.heeds_ranges = False

    assert fetch(hub) == FIRST
    assert cached_weights(hub) == [WEIGHTS]


@pytest.mark.parametrize("size", [600_000, 2_000_000])
def test_a_damaged_beginning_never_becomes_the_model(hub, size):
    interrupt(hub, 600_000, "failed").write_bytes(bytes(size))

    assert fetch(hub) == FIRST
    assert cached_weights(hub) == [WEIGHTS]


def test_the_hub_learns_nothing_but_the_files_and_only_it_gets_the_token(hub):
    asked = {"HF_TOKEN": "made-up", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "0", "AI_AGENT": "a-tool"}

    assert fetch(hub, HF_HUB_DISABLE_TELEMETRY="0", **asked) == FIRST
    for path, headers in hub.requests:
        at_hub = path.startswith(f"/{NAME}/resolve/")
        assert at_hub or path == "/storage/model.safetensors"
        assert headers["User-Agent"] == "morelike"
        assert headers["Authorization"] == ("Bearer made-up" if at_hub else None)


def test_the_hubs_own_client_can_use_what_was_fetched(hub):
    fetch(hub)
    code = f"""
import huggingface_hub as client
assert client.scan_cache_dir().warnings == []
print(client.scan_cache_dir().size_on_disk)
client.hf_hub_download({NAME!r}, "model.safetensors", local_files_only=True)
"""
    with run(hub, code, HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1") as process:
        assert int(process.stdout.read()) == sum(map(len, FILES.values()))
    assert process.returncode == 0


def test_the_default_download_is_described_without_the_network(hub):
    code = """
from morelike.encoders.pretrained import default_download
download = default_download()
print(download.host, round(download.size / 1e9, 1), download.is_cached)
"""
    finish = (
        "from morelike.encoders.pretrained import *; Model(locate(DEFAULT_MODEL, None)).fetch()"
    )
    hub.files |= {"config.json": b'{"model_type": "siglip"}', "tokenizer.json": b"{}"}
    hub.files["tokenizer_config.json"] = b"{}"

    assert run(hub, code).communicate()[0] == "127.0.0.1 1.5 False\n"
    assert hub.requests == []
    fetch(hub, DEFAULT_MODEL)  # all but the tokenizer
    assert run(hub, code).communicate()[0] == "127.0.0.1 1.5 False\n"
    assert run(hub, f"{finish}{code}").communicate()[0] == "127.0.0.1 1.5 True\n"


def test_an_index_of_shards_cannot_name_a_file_elsewhere(hub):
    index = {"weight_map": {"weight": "../../model.safetensors"}}
    hub.files["model.safetensors.index.json"] = json.dumps(index).encode()
    del hub.files["model.safetensors"]

    assert "no weights in the safetensors format" in fetch(hub)


def test_a_cache_that_cannot_be_written_is_named(hub):
    hub.home.write_text("a file where the folder should be")

    assert "Set HF_HOME to a writable folder" in fetch(hub)


def test_a_name_that_the_hub_could_not_hold_is_refused_without_asking_it(hub):
    assert "neither a folder nor a model" in fetch(hub, "my models/and/more")
    assert hub.requests == []
