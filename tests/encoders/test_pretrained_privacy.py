"""Running a model reaches no other machine, leaves no trace, and leaves its process as it was."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hub import NAME, Hub
from tests.models import tiny_model
from tests.needs import need
from tests.pictures import write_photos
from tests.server import COMMAND

WRITES = "open openat creat mkdir mkdirat rename renameat renameat2 link linkat symlink symlinkat"
CALLS = ",".join(f"?{call}" for call in ["socket", "connect", *WRITES.split()])


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("siglip")
    tiny_model("Siglip", folder)
    return folder


def bare_environment(home):
    """Without CI and its kin, under which ONNX Runtime keeps quiet, and any opting out."""
    home.mkdir(exist_ok=True)
    return {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}


def traced(command, env, log):
    """Return the internet addresses that a command connects to, and the paths that it makes."""
    need(shutil.which("strace"), "strace is not installed")
    strace = ["strace", "-f", "-qq", "--seccomp-bpf", "-y", "-e", f"trace={CALLS}", "-o", log]
    subprocess.run([*strace, *command], env=env, check=True, capture_output=True)
    calls = log.read_text().splitlines()
    written = {
        Path(re.findall(r'"(.*?)"', call)[-1])
        for call in calls
        if re.search(r"O_WRONLY|O_RDWR|O_CREAT|\b(creat|mkdir|rename|link|symlink)\w*\(", call)
    }
    return [call for call in calls if "AF_INET" in call and "connect(" in call], written


def test_indexing_and_searching_connect_nowhere_and_write_only_their_own(siglip, tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=2), tmp_path / "data"
    home, log = tmp_path / "home", tmp_path / "log"
    search = [*COMMAND, "search", photos, "--data-dir", data, "--model", NAME, "--text", "a fish"]
    fetch = f"from morelike.encoders.pretrained import *; Model(locate({NAME!r}, None)).fetch()"
    with Hub(
        tmp_path / "cache", {path.name: path.read_bytes() for path in siglip.iterdir()}
    ) as hub:
        env = bare_environment(home) | hub.env
        connections, written = traced([sys.executable, "-c", fetch], env, log)
        assert connections and written  # so that their absence below means something
        assert all(f"htons({hub.server_port})" in call for call in connections)

        connections, written = traced(search, env, log)

    assert connections == []
    assert any(path.is_relative_to(data) for path in written)
    # The workers' semaphores are in /dev/shm, which is memory.
    own = (data, hub.home, "/dev/null", "/dev/shm", "/proc/self")
    assert [path for path in written if not any(map(path.is_relative_to, own))] == []
    assert list(home.iterdir()) == []
    assert "libtorch" not in log.read_text()
    assert "onnxruntime_pybind11_state" in log.read_text()


USE = """
import logging, os, sys
import numpy as np
import joblib  # it sets a variable of its own, which morelike.open() takes back
{before}
def state():
    return {state}, dict(os.environ), logging.root.level, list(logging.root.handlers)
before = state()
before[1]["ORT_DISABLE_TELEMETRY"] = "1"

from morelike.encoders.pretrained import Model, locate
model = Model(locate(sys.argv[1], None), threads=1)
model.embed_with_regions(np.zeros((1, 32, 32, 3), np.uint8), [(32, 32)])
if model.source.has_text:
    model.embed_text("a fish")
assert state() == before, (state(), before)
"""


def use_model(folder, home, before="", state=""):
    command = [sys.executable, "-c", USE.format(before=before, state=state), folder]
    result = subprocess.run(command, env=bare_environment(home), capture_output=True, text=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, ""), result.stderr


def test_the_runtime_changes_one_variable_and_needs_no_pytorch(siglip, tmp_path):
    use_model(siglip, tmp_path, state="{'torch', 'transformers'} & set(sys.modules)")


def test_pytorch_keeps_its_threads_and_transformers_its_logging(tmp_path):
    tiny_model("Dinov2", tmp_path / "model", use_swiglu_ffn=True)

    use_model(
        tmp_path / "model",
        tmp_path / "home",
        before="import torch; from transformers import logging as log;torch.set_num_threads(3)",
        state="(torch.get_num_threads(), log.get_verbosity(), log.is_progress_bar_enabled())",
    )
