"""What a command that only lists has to load."""

import re
import shutil
import subprocess
import sys

import pytest

import morelike
from tests.server import run

SLOW_TO_LOAD = {"sklearn", "scipy.linalg", "scipy.special", "faiss", "bs4", "joblib", "fastapi"}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("data")
    for picture in sorted(morelike.SAMPLE_IMAGES.rglob("*.jpg"))[:4]:
        shutil.copy(picture, folder)
    with morelike.open(folder, data, "none", progress=False) as images:
        first, second, third, fourth = images
        search = images.search(first, name="Stars")
        search.label({second: True, third: False, fourth: False})
        search.label({second: False, third: None, fourth: "skip"})
    return folder, "--data-dir", data


@pytest.mark.parametrize("command", ["searches", "backup", "--help"])
def test_no_slow_library_is_loaded(collection, tmp_path, command):
    target = [tmp_path / "backup"] if command == "backup" else []
    done = run(command, *collection, *target, env={"PYTHONPROFILEIMPORTTIME": 1})
    loaded = set(re.findall(r"\| +(\S+)$", done.stderr, re.MULTILINE))
    assert done.returncode == 0
    assert "morelike.cli" in loaded
    assert not {name for name in loaded for slow in SLOW_TO_LOAD if name.startswith(slow)}


def test_a_decoding_process_starts_without_pydantic():
    code = "import sys, morelike.encoders.extraction; sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_searches_counts_only_the_latest_labels(collection):
    assert run("searches", *collection).stdout.split()[-3:] == ["1", "1", "Stars"]
