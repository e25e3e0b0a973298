"""SigLIP 2 and DINOv2 through a server."""

import shutil

import numpy as np
import pytest
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model
from morelike.indexing.collection import visit_collection
from morelike.settings import Settings
from tests.models import need_models, real_model, stored_vectors
from tests.searching import Search, ids
from tests.server import Server, parsed

KINDS, EACH = ["fish", "planets", "tools", "monuments"], 6


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for kind in KINDS:
        for n, path in enumerate(sorted((SAMPLE_IMAGES / kind).glob("*.jpg"))[:EACH]):
            shutil.copy(path, folder / f"{kind}-{n}.jpg")
    # Large and full of detail, because such a picture is decoded at a reduced size.
    sheet = Image.new("RGB", (3000, 2000))
    for n, path in enumerate(sorted(SAMPLE_IMAGES.rglob("*.jpg"))[::3][:96]):
        sheet.paste(Image.open(path).resize((250, 250)), (n % 12 * 250, n // 12 * 250))
    sheet.save(folder / "sheet.jpg", quality=90)
    return folder


def least_cosine(source, photos, data):
    """Between what was stored and the vectors of images that are decoded at full size."""
    paths = ["fish-0.jpg", "sheet.jpg"]
    with visit_collection(Settings(folder=photos, data_dir=data, model=source.name)) as collection:
        stored = stored_vectors(collection, paths)
    pixels = [source.input.fit(Image.open(photos / path).convert("RGB")) for path in paths]
    return (stored * Model(source).embed_images(np.array(pixels))).sum(axis=1).min()


def best_kinds(search, count):
    return {image["path"].partition("-")[0] for image in search.results()[:count]}


def test_siglip_is_the_default_and_finds_a_phrase_and_an_upload(photos, tmp_path):
    need_models()  # the extra asks for the default
    source = real_model(DEFAULT_MODEL)
    upload = sorted((SAMPLE_IMAGES / "fish").glob("*.jpg"))[EACH].read_bytes()
    with Server(photos, tmp_path, env={"MORELIKE_MODEL": ""}) as server:
        assert server.get("/api/status")["model"]["name"] == DEFAULT_MODEL
        assert best_kinds(Search(server, text="A Planet in space"), 4) == {"planets"}
        assert best_kinds(Search(server, text="a photo of a fish"), 4) == {"fish"}
        uploaded = parsed(server.http.post("/api/uploads", content=upload))
        assert best_kinds(Search(server, uploads=[uploaded["id"]]), 4) == {"fish"}

    assert least_cosine(source, photos, tmp_path) >= 0.98


def test_dinov2_finds_an_example_and_says_how_to_get_text(photos, tmp_path):
    source = real_model("facebook/dinov2-small")
    with Server(photos, tmp_path, "--model", source.name) as server:
        assert server.get("/api/status")["model"]["state"] == "ready"
        assert best_kinds(Search(server, examples=[ids(server)["fish-0.jpg"]]), 4) == {"fish"}
        refusal = server.http.post("/api/sessions", json={"text": "a fish"})
        assert refusal.status_code == 409
        assert f"--model {DEFAULT_MODEL}" in refusal.json()["detail"]

    assert least_cosine(source, photos, tmp_path) >= 0.98
