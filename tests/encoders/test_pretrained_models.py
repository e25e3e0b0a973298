"""Vectors agree with transformers' own float32 pipeline, and what cannot run is refused."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, locate
from morelike.errors import ModelError
from tests.models import TINY_VISION, need_models, real_model, tiny_clip

PHOTOS = sorted(SAMPLE_IMAGES.rglob("*.jpg"))[::13]


@pytest.fixture(scope="module")
def transformers():
    need_models()
    import transformers

    return transformers


@pytest.fixture(scope="module")
def siglip(transformers):
    source = real_model(DEFAULT_MODEL)
    return source, Model(source)


@pytest.fixture(scope="module")
def plain_siglip(transformers, siglip):
    revision = siglip[0].revision
    return (
        transformers.AutoModel.from_pretrained(DEFAULT_MODEL, revision=revision),
        transformers.AutoProcessor.from_pretrained(DEFAULT_MODEL, revision=revision),
    )


@pytest.fixture
def clip(tmp_path):
    return tiny_clip(tmp_path / "clip")


def opened(paths):
    return [Image.open(path).convert("RGB") for path in paths]


def fitted(source, paths):
    return np.stack([source.input.fit(image) for image in opened(paths)])


def plainly(function, inputs):
    import torch

    with torch.inference_mode():
        return function(**inputs)


def least_cosine(unit_vectors, reference):
    reference = np.asarray(reference)
    return ((unit_vectors * reference).sum(-1) / np.linalg.norm(reference, axis=-1)).min()


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a photo of a fish", "a photo of a fish"),
        ("  A Red  PLANET\n", "a red planet"),
        ("Église gothique, 教会", "église gothique, 教会"),
        ("wind turbine " * 38, ("wind turbine " * 38).strip()),
    ],
    ids=["plain", "capitals and spaces", "not English", "past 64 tokens"],
)
def test_siglip_reads_text_in_lower_case_at_64_tokens(siglip, plain_siglip, typed, meant):
    plain, processor = plain_siglip
    inputs = processor(
        text=[meant], padding="max_length", max_length=64, truncation=True, return_tensors="pt"
    )
    reference = plainly(plain.get_text_features, inputs).pooler_output

    assert least_cosine(siglip[1].embed_text(typed), reference) > 0.999


@pytest.mark.parametrize("bfloat16", [False, True])
def test_siglip_keeps_its_vectors_at_either_precision(siglip, plain_siglip, bfloat16, monkeypatch):
    import torch

    source, (plain, processor) = siglip[0], plain_siglip
    inputs = processor(images=opened(PHOTOS[:1]), return_tensors="pt")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": bfloat16})

    vectors = Model(source).embed_images(fitted(source, PHOTOS[:1]))

    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert least_cosine(vectors, plainly(plain.get_image_features, inputs).pooler_output) > 0.995


def test_a_model_without_a_tokenizer_says_that_it_has_no_text(clip):
    (clip / "tokenizer.json").unlink()

    with pytest.raises(ModelError, match=f"cannot read text.*--model {DEFAULT_MODEL}"):
        Model(locate(str(clip), None)).embed_text("a fish")


@pytest.mark.parametrize("shard_size", ["1GB", "20KB"])
def test_a_clip_in_a_folder_matches_transformers(transformers, tmp_path, shard_size):
    import torch

    source = locate(str(tiny_clip(tmp_path, max_shard_size=shard_size)), None)
    plain = transformers.CLIPModel.from_pretrained(tmp_path)
    processor = transformers.CLIPImageProcessorPil.from_pretrained(tmp_path)
    inputs = {**processor(opened(PHOTOS), return_tensors="pt")}
    reference = plainly(plain, inputs | {"input_ids": torch.tensor([[1, 4, 6, 9]])})
    model = Model(source)

    assert least_cosine(model.embed_images(fitted(source, PHOTOS)), reference.image_embeds) > 0.9999
    assert least_cosine(model.embed_text("A red fish"), reference.text_embeds) > 0.9999


@pytest.mark.parametrize("kind", ["ViT", "Dinov2WithRegisters"])
def test_a_classifier_in_a_folder_gives_its_class_token(transformers, tmp_path, kind):
    config = getattr(transformers, f"{kind}Config")(**TINY_VISION)
    plain = getattr(transformers, f"{kind}ForImageClassification")(config).eval()
    processor = transformers.ViTImageProcessorPil(size={"height": 32, "width": 32})
    plain.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    tokens = plainly(plain.base_model, processor(opened(PHOTOS), return_tensors="pt"))
    source = locate(str(tmp_path), None)

    vectors = Model(source).embed_images(fitted(source, PHOTOS))

    assert least_cosine(vectors, tokens.last_hidden_state[:, 0]) > 0.9999


def test_preprocessing_saved_inside_a_processors_settings_is_followed(clip):
    before = locate(str(clip), None)
    alone = clip / "preprocessor_config.json"
    combined = {"image_processor": json.loads(alone.read_text())}
    (clip / "processor_config.json").write_text(json.dumps(combined))
    alone.unlink()

    assert locate(str(clip), None) == before


def test_a_models_input_travels_to_other_processes_and_fits_any_shape(clip):
    model_input = pickle.loads(pickle.dumps(locate(str(clip), None).input))

    for size in [(1, 1), (1, 3_000_000), (3_000_000, 1), (41, 40)]:
        pixels = model_input.fit(Image.new("RGB", size, (9, 99, 199)))
        assert pixels.shape == model_input.shape == (32, 32, 3)
        assert (pixels == (9, 99, 199)).all()


def test_a_folders_revision_follows_its_contents_and_not_its_place(clip, tmp_path, monkeypatch):
    first = locate(str(clip), None).revision
    shutil.copytree(clip, tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    moved = locate("moved", first)
    retrained = locate(str(tiny_clip(clip, seed=1)), first).revision
    edit(clip / "preprocessor_config.json", image_mean=[0, 0, 0])

    assert (moved.name, moved.revision) == (str(tmp_path / "moved"), first)
    assert len({first, retrained, locate(str(clip), first).revision}) == 3


def test_threads_share_a_model_from_its_first_use(clip):
    source = locate(str(clip), None)
    pixels, model = fitted(source, PHOTOS[:6]), Model(source)

    with ThreadPoolExecutor(6) as threads:
        images = [threads.submit(model.embed_images, pixels) for _ in range(3)]
        phrases = [threads.submit(model.embed_text, "a fish") for _ in range(3)]

    alone = Model(source)
    for image, phrase in zip(images, phrases, strict=True):
        assert image.result() == pytest.approx(alone.embed_images(pixels), abs=1e-5)
        assert phrase.result() == pytest.approx(alone.embed_text("a fish"), abs=1e-5)


def test_the_text_side_is_not_loaded_for_images(clip):
    (clip / "tokenizer.json").write_text("damaged")
    source = locate(str(clip), None)
    model = Model(source)

    assert model.embed_images(fitted(source, PHOTOS[:1])).shape == (1, 8)
    with pytest.raises(ModelError, match="Cannot load the model"):
        model.embed_text("a fish")


def test_code_that_comes_with_a_model_is_never_run(clip, tmp_path):
    trace = tmp_path / "ran"
    (clip / "custom.py").write_text(f"open({str(trace)!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    edit(clip / "config.json", auto_map=classes)
    source = locate(str(clip), None)

    assert Model(source).embed_images(fitted(source, PHOTOS[:1])).shape == (1, 8)
    assert not trace.exists()


def pickled_weights(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")


def cut_weights(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])


def more_layers_than_weights(folder):
    edit(folder / "config.json", vision_config=TINY_VISION | {"num_hidden_layers": 2})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "no model folder at"),
        (pickled_weights, "no weights in the safetensors format"),
        (cut_weights, "Cannot load the model.*fetch it again"),
        (more_layers_than_weights, r"lacks \d+ of its weights"),
        (lambda folder: (folder / "config.json").unlink(), "has no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "Cannot read .*config.json"),
        (lambda folder: edit(folder / "config.json", model_type="bert"), "of type 'bert'.*dinov2"),
        (
            lambda folder: edit(folder / "preprocessor_config.json", do_center_crop=False),
            "its inputs vary in shape",
        ),
    ],
)
def test_a_model_that_cannot_run_is_refused_with_the_cause(clip, spoil, message):
    spoil(clip)

    with pytest.raises(ModelError, match=message):
        Model(locate(str(clip), None)).embed_images(np.zeros((1, 32, 32, 3), np.uint8))
