"""The real models against transformers' own float32 pipeline."""

import numpy as np
import pytest
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, default_download
from tests.models import cosines, need_models, plain_vectors, plainly, real_model

PHOTOS = sorted(SAMPLE_IMAGES.rglob("*.jpg"))[7::80]


def sample(path):
    return Image.open(path).convert("RGB")


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "facebook/dinov2-small"])
def test_integers_keep_the_vectors(name):
    need_models()
    import transformers

    source, images = real_model(name), [sample(path) for path in PHOTOS]
    model = Model(source)
    plain = transformers.AutoModel.from_pretrained(folder := model.fetch())
    processor = transformers.AutoImageProcessor.from_pretrained(folder)

    vectors = model.embed_images(np.array([source.input.fit(image) for image in images]))

    assert model.precision() in ("int8", "int7")
    reference = plain_vectors(plain, processor(images, return_tensors="pt"))
    assert cosines(vectors, reference).mean() >= 0.99
    if source.has_text:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        ids = tokenizer("a red planet", padding="max_length", max_length=64, return_tensors="pt")
        reference = plainly(plain.get_text_features, {"input_ids": ids.input_ids}).pooler_output
        assert cosines(model.embed_text("  A Red  PLANET\n"), reference) > 0.9999


def test_the_default_downloads_size_is_that_of_its_files():
    folder = Model(real_model(DEFAULT_MODEL)).fetch()
    size = sum(path.stat().st_size for path in folder.iterdir())

    assert default_download().is_cached
    assert default_download().size == pytest.approx(size, rel=1e-4)


def test_a_phrase_mostly_picks_the_region_of_a_small_thing():
    """Not always: the model also copies what it sees into patches of the background."""
    model, hits = Model(real_model(DEFAULT_MODEL)), 0
    for thing, name in [("scissors2", "scissors"), ("hammer3", "a hammer")]:
        phrase = model.embed_text(f"a photo of {name}")
        for path in sorted((SAMPLE_IMAGES / "monuments").glob("*.jpg"))[:3]:
            scene = sample(path).resize((900, 600))
            small = sample(SAMPLE_IMAGES / "tools" / f"{thing}.jpg").resize((250, 170))
            scene.paste(small, (620, 30))

            found = model.embed_with_regions(model.source.input.fit(scene)[None], [scene.size])

            best = (found.regions[0, :-4] @ phrase).argmax()  # of the clusters
            x, y, width, height = found.boxes[0, best] * (scene.size * 2)
            hits += 620 < x + width / 2 < 870 and 30 < y + height / 2 < 200
    assert hits >= 4
