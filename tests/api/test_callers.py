"""morelike inside someone else's program, and inside a notebook."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from tests.models import tiny_clip
from tests.pictures import picture, save, write_photos
from tests.server import environment

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("with_model", [False, True])
def test_the_callers_threads_environment_and_pillow_are_left_alone(tmp_path, with_model):
    photos = write_photos(tmp_path / "photos", each=4)
    for number in range(0 if with_model else 260):
        save(photos / "more" / f"{number}.jpg", picture(100 + number, size=(32, 24)))
    model = tiny_clip(tmp_path / "clip") if with_model else "none"
    # This process has imported the libraries that set these.
    env = {
        k: v for k, v in environment().items() if not k.startswith(("KMP_", "HF_HUB_DISABLE_TE"))
    }
    command = [sys.executable, "-m", "tests.api.caller", photos, tmp_path, model]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == []
    assert "REPLACEMENT" not in done.stderr  # a decoder's alarm about empty captions


def test_the_manuals_notebook_goes_from_a_folder_to_an_export(tmp_path, monkeypatch):
    monkeypatch.setenv("MORELIKE_MODEL", "none")
    for name in ("TMPDIR", "IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600).execute()

    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    galleries = [each["text/html"].count("<img") for each in shown if "text/html" in each]
    assert galleries == [10, 12]
    [table] = tmp_path.glob("*/galaxies.csv")
    with table.open(encoding="utf-8-sig") as file:
        found = [row["path"].startswith("galaxies/") for row in csv.DictReader(file)]
    assert sum(found) >= 15 and sum(found) > 0.7 * len(found)
    assert list(table.parent.glob("training/relevant/*.jpg"))
