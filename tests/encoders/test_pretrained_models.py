"""Vectors agree with transformers' own float32 pipeline, and what cannot run is refused."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, installation, locate
from morelike.errors import ModelError
from tests.models import (
    TINY_KINDS,
    TINY_VISION,
    least_cosine,
    need_models,
    plain_vectors,
    plainly,
    tiny_clip,
    tiny_model,
)

PHOTOS = sorted(SAMPLE_IMAGES.rglob("*.jpg"))[::41]


@pytest.fixture(scope="module")
def transformers():
    need_models()
    import transformers

    return transformers


@pytest.fixture
def clip(tmp_path):
    return tiny_clip(tmp_path / "clip")


def opened(paths):
    return [Image.open(path).convert("RGB") for path in paths]


def fitted(source, paths):
    return np.stack([source.input.fit(image) for image in opened(paths)])


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture(params=["float32", "int8", "int7", "torch"])
def back_end(request, monkeypatch, transformers):
    """Have models run in this way, and return the precision and the least cosine to expect."""
    from morelike.encoders.pretrained import encoders, onnx_backend, quantisation, torch_backend

    way = request.param
    if way == "int8" and quantisation.weight_bits() < 8:
        way = "int7"
    monkeypatch.setattr(encoders, "_has_gpu", lambda: way == "torch")
    monkeypatch.setattr(torch_backend, "best_device", lambda: torch_backend.CPU)
    monkeypatch.setattr(onnx_backend, "weight_bits", lambda: 7 if way == "int7" else 8)
    if way == "float32":  # as for a model that integers would spoil
        monkeypatch.setattr(onnx_backend, "_LEAST_COSINE", 1.1)
    return (way, 0.99) if way.startswith("int") else ("float32", 0.9999)


@pytest.mark.parametrize("kind", TINY_KINDS)
def test_each_architecture_matches_transformers(kind, back_end, tmp_path):
    plain, processor = tiny_model(kind, tmp_path)
    source, (precision, cosine) = locate(str(tmp_path), None), back_end
    model = Model(source)

    vectors = model.embed_images(fitted(source, PHOTOS))

    reference = plain_vectors(plain, processor(opened(PHOTOS), return_tensors="pt"))
    assert model.precision() == precision
    assert least_cosine(vectors, reference) > cosine
    assert least_cosine(np.roll(vectors, 1, axis=0), reference) < 0.98
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("activation", [None, "relu"], ids=["graph", "torch"])
@pytest.mark.parametrize(
    ("kind", "ids"), [("Siglip", [1, 4, 6, 9, 0, 0, 0, 0]), ("CLIP", [1, 4, 6, 9])]
)
def test_each_text_side_matches_transformers(kind, ids, activation, transformers, tmp_path):
    import torch

    plain, _ = tiny_model(kind, tmp_path, text={"hidden_act": activation} if activation else {})
    reference = plainly(plain.get_text_features, {"input_ids": torch.tensor([ids])}).pooler_output
    model = Model(locate(str(tmp_path), None))

    assert least_cosine(model.embed_text(" A  red FISH"), reference) > 0.9999
    assert least_cosine(model.embed_text("a blue fish"), reference) < 0.999


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_weights_in_half_precision_are_read(dtype, transformers, tmp_path):
    import torch

    plain, processor = tiny_model("ViT", tmp_path)
    reference = plain_vectors(plain, processor(opened(PHOTOS), return_tensors="pt"))
    plain.to(getattr(torch, dtype)).save_pretrained(tmp_path)
    source = locate(str(tmp_path), None)

    assert least_cosine(Model(source).embed_images(fitted(source, PHOTOS)), reference) > 0.99


def test_what_no_graph_covers_runs_on_pytorch_or_asks_for_it(transformers, tmp_path, monkeypatch):
    plain, processor = tiny_model("Dinov2", tmp_path, use_swiglu_ffn=True)
    reference = plain_vectors(plain, processor(opened(PHOTOS), return_tensors="pt"))
    source = locate(str(tmp_path), None)

    assert least_cosine(Model(source).embed_images(fitted(source, PHOTOS)), reference) > 0.99
    monkeypatch.setattr(installation, "find_spec", lambda name: name != "torch")
    with pytest.raises(ModelError, match=r"cannot run without PyTorch.*semantic"):
        Model(source).vector_size()


def test_without_the_runtime_a_model_is_refused(clip, monkeypatch):
    monkeypatch.setattr(installation, "find_spec", lambda name: name != "onnxruntime")

    with pytest.raises(ModelError, match=r"needs ONNX Runtime.*--model none"):
        locate(str(clip), None)


def test_only_siglip_gives_a_phrases_log_odds(clip, tmp_path):
    plain, _ = tiny_model("Siglip", tmp_path / "siglip")
    expected = plain.logit_scale.exp().item(), plain.logit_bias.item()

    assert Model(locate(str(tmp_path / "siglip"), None)).phrase_logit == pytest.approx(expected)
    assert Model(locate(str(clip), None)).phrase_logit is None


def test_a_phrase_is_never_read_with_weights_that_have_changed(clip):
    model = Model(locate(str(clip), None))
    before = model.embed_text("a fish")
    (clip / "model.safetensors").touch()
    assert (model.embed_text("a fish") == before).all()
    tiny_clip(clip, seed=1)

    with pytest.raises(ModelError, match="has changed"):
        model.embed_text("a fish")


def test_a_model_without_a_tokenizer_says_that_it_has_no_text(clip):
    (clip / "tokenizer.json").unlink()

    with pytest.raises(ModelError, match=f"cannot read text.*--model {DEFAULT_MODEL}"):
        Model(locate(str(clip), None)).embed_text("a fish")


def test_weights_in_shards_are_read(transformers, tmp_path):
    import torch

    source = locate(str(tiny_clip(tmp_path, max_shard_size="20KB")), None)
    plain = transformers.CLIPModel.from_pretrained(tmp_path)
    processor = transformers.CLIPImageProcessorPil.from_pretrained(tmp_path)
    inputs = {**processor(opened(PHOTOS), return_tensors="pt")}
    reference = plainly(plain, inputs | {"input_ids": torch.tensor([[1, 4, 6, 9]])})
    model = Model(source)

    assert least_cosine(model.embed_images(fitted(source, PHOTOS)), reference.image_embeds) > 0.999
    assert least_cosine(model.embed_text("A red fish"), reference.text_embeds) > 0.9999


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
