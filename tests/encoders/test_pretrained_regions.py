"""Regions are SigLIP's own head over some of the patches, and their boxes say where those lie."""

import numpy as np
import pytest
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import Model, locate
from morelike.encoders.pretrained.inputs import read_preprocessing
from tests.models import least_cosine, need_runtime, plainly, tiny_clip, tiny_model

PHOTO = min((SAMPLE_IMAGES / "fish").glob("*.jpg"))


def test_a_region_is_what_transformers_pools_from_its_patches(tmp_path):
    plain, processor = tiny_model("Siglip", tmp_path)
    source, image = locate(str(tmp_path), None), Image.open(PHOTO).convert("RGB")
    tokens = plainly(plain.vision_model, processor(image, return_tensors="pt")).last_hidden_state
    top_right = tokens.reshape(8, 8, -1)[:5, 3:].reshape(1, 25, -1)
    model, pixels = Model(source), source.input.fit(image)[None]

    found = model.embed_with_regions(pixels, [(40, 40)])

    assert found.regions.shape == (1, model.region_count(), model.vector_size())
    assert found.vectors == pytest.approx(model.embed_images(pixels), abs=1e-5)
    reference = plainly(plain.vision_model.head, {"hidden_state": top_right})[0].numpy()
    assert least_cosine(found.regions[0, -3], reference) > 0.999
    assert (found.regions[0] @ reference).argmax() == model.region_count() - 3
    # Patches of 4 pixels, in the 32 that are cut from the middle of 40.
    assert found.boxes[0, -3] * 40 == pytest.approx([16, 4, 20, 20], abs=1e-4)


def test_a_thing_unlike_its_surroundings_gets_a_region_of_its_own():
    need_runtime()
    from morelike.encoders.pretrained.regions import Regions

    random = np.random.default_rng(0)
    tokens = random.normal(size=(10, 16, 64)).astype(np.float32)
    tokens[6:9, 2:4] = 5 * random.normal(size=64)
    regions = Regions((10, 16), 20)

    attention = np.full((10, 16), 0.3 / 153)
    attention[0, 0] = attention[6:9, 2:4] = 0.1  # only that at the edge is the model's notes

    members = regions.members(tokens.reshape(160, 64), attention.ravel())

    assert members.shape == (20, 160) and members[:16].sum(axis=0).tolist() == [0] + [1] * 159
    thing = members[:16, 6 * 16 + 2].argmax()
    assert regions.boxes(members)[thing] == pytest.approx([2 / 16, 0.6, 2 / 16, 0.3], abs=1e-5)


def test_a_blank_image_has_all_its_regions():
    need_runtime()
    from morelike.encoders.pretrained.regions import Regions

    regions = Regions((14, 14), 38)
    boxes = regions.boxes(regions.members(np.ones((196, 8), np.float32), np.full(196, 1 / 196)))

    assert boxes.shape == (38, 4) and (boxes[:, 2:] > 0).all()
    assert (boxes[:, :2] + boxes[:, 2:] < 1.0001).all()


@pytest.mark.parametrize("size", [(300, 100), (100, 300), (64, 64)])
@pytest.mark.parametrize("crop", [{}, {"do_center_crop": True, "crop_size": 32}])
def test_a_box_leads_back_to_the_same_pixels_of_the_whole_image(size, crop):
    settings = {"size": 40, "do_normalize": False} | crop
    model_input = read_preprocessing(settings, Image.Resampling.NEAREST)
    places = np.zeros((size[1], size[0], 3), np.uint8)  # each pixel's colour is its place
    places[..., 0] = np.linspace(0, 255, size[0])
    places[..., 1] = np.linspace(0, 255, size[1])[:, None]
    seen = model_input.fit(Image.fromarray(places))[..., :2] / 255
    side = len(seen)

    [box] = model_input.uncropped(np.array([[0.25, 0.5, 0.5, 0.25]], np.float32), *size)

    assert box[:2] == pytest.approx(seen[side // 2, side // 4], abs=0.025)
    assert box[:2] + box[2:] == pytest.approx(seen[side * 3 // 4, side * 3 // 4], abs=0.025)


@pytest.mark.parametrize("kind", ["Dinov2", "Dinov2WithRegisters"])
def test_a_dinov2_region_is_the_mean_of_its_patches(tmp_path, kind):
    plain, processor = tiny_model(kind, tmp_path)
    model = Model(locate(str(tmp_path), None))
    with Image.open(PHOTO) as photo:
        image = photo.convert("RGB")

    found = model.embed_with_regions(model.source.input.fit(image)[None], [image.size])

    inputs = processor(image, return_tensors="pt")
    tokens = plainly(plain.base_model, inputs).last_hidden_state[0].numpy()
    top_right = tokens[-64:].reshape(8, 8, -1)[:5, 3:].mean(axis=(0, 1))
    assert (found.regions[0] @ top_right).argmax() == model.region_count() - 3
    assert least_cosine(found.regions[0, -3], top_right) > 0.99
    assert least_cosine(found.vectors[0], tokens[0]) > 0.99


def test_clip_has_no_regions(tmp_path):
    model = Model(locate(str(tiny_clip(tmp_path)), None))

    found = model.embed_with_regions(np.zeros((2, 32, 32, 3), np.uint8), [(9, 9), (9, 90)])

    assert (found.vectors.shape, found.regions.shape) == ((2, 8), (2, 0, 8))
    assert found.boxes.shape == (2, 0, 4)
