"""morelike as the base install has it, and a hub of our own with a tiny default model."""

from contextlib import contextmanager

from tests.hub import Hub
from tests.models import tiny_clip


@contextmanager
def default_model_hub(tmp_path):
    """Its `env` hides the semantic extra, and names no model."""
    folder = tiny_clip(tmp_path / "clip", megabytes=3)
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text("import sys; sys.modules['transformers'] = None")
    with Hub(tmp_path / "home", {path.name: path.read_bytes() for path in folder.iterdir()}) as hub:
        hub.env |= {"PYTHONPATH": site, "MORELIKE_MODEL": ""}
        yield hub
