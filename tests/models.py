"""Pretrained models for tests: the real ones, and tiny ones with random weights in a folder."""

import numpy as np

from morelike.encoders.pretrained import can_run, has_semantic_extra, locate
from morelike.errors import ModelError
from tests.needs import need

WORDS = ["a", "photo", "of", "red", "blue", "fish", "planet", "tool"]
TINY = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
TINY_VISION = {**TINY, "image_size": 32, "patch_size": 8}
VOCABULARY = {word: index for index, word in enumerate(["<unk>", *WORDS, "<end>"])}
TINY_TEXT = TINY | {
    "vocab_size": len(VOCABULARY),
    "bos_token_id": 0,
    "eos_token_id": VOCABULARY["<end>"],
}
TINY_KINDS = ["Siglip", "CLIP", "ViT", "Dinov2", "Dinov2WithRegisters"]


def need_runtime():
    need(can_run(), "ONNX Runtime is not installed")


def need_models():
    """For PyTorch, which makes the tiny models and is the oracle."""
    need(has_semantic_extra(), "the semantic extra is not installed")


def real_model(name):
    """Download a model unless it is cached, and return its source."""
    need_runtime()
    try:
        source = locate(name, None)
        source.files.weights()
    except ModelError as error:
        need(False, str(error))
    return source


def stored_vectors(collection, paths):
    """The model's part of the vectors that a collection searches."""
    vectors, rows = collection.snapshots.current().vectors, collection.catalog.rows_at(paths)
    assert vectors.blocks[-1].family == "model"
    return vectors.take(np.array([rows[path] for path in paths]))[:, -vectors.blocks[-1].size :]


def tiny_clip(folder, seed=0, megabytes=0, **saving):
    """Save a CLIP with a text side, whose vectors have 8 numbers, and return its folder."""
    need_models()
    import torch
    import transformers

    unused_words = megabytes * 10**6 // (4 * TINY["hidden_size"])
    text = TINY_TEXT | {"vocab_size": len(VOCABULARY) + unused_words}
    config = transformers.CLIPConfig(text_config=text, vision_config=TINY_VISION, projection_dim=8)
    torch.manual_seed(seed)
    transformers.CLIPModel(config).save_pretrained(folder, **saving)
    transformers.CLIPImageProcessorPil(size={"shortest_edge": 40}, crop_size=32).save_pretrained(
        folder
    )
    _save_tokenizer(folder)
    return folder


def tiny_model(kind, folder, text=None, **vision):
    """Save a model in which every weight matters, and return it with its image processor."""
    need_models()
    import torch
    import transformers

    vision = TINY_VISION | {"hidden_size": 64, "num_hidden_layers": 2, "patch_size": 4} | vision
    if kind in ("Siglip", "CLIP"):
        text = TINY_TEXT | {"hidden_size": 64, "max_position_embeddings": 8} | (text or {})
        config = getattr(transformers, f"{kind}Config")(text_config=text, vision_config=vision)
        model = getattr(transformers, f"{kind}Model")(config)
    else:
        # DINOv2 is trained on larger images than it is given, so that its positions are resized.
        sizes = {"image_size": 52} if kind.startswith("Dinov2") else {}
        config = getattr(transformers, f"{kind}Config")(**vision | sizes)
        model = getattr(transformers, f"{kind}ForImageClassification")(config)
    torch.manual_seed(0)
    for name, weight in model.named_parameters():
        is_gain = weight.ndim == 1 and not name.endswith(("bias", "embedding"))
        torch.nn.init.normal_(weight, mean=float(is_gain), std=0.5 if "position" in name else 0.1)
    processor = transformers.CLIPImageProcessorPil(size={"shortest_edge": 40}, crop_size=32)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    _save_tokenizer(folder)
    return model.eval(), processor


def _save_tokenizer(folder):
    import tokenizers

    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(VOCABULARY, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        single="$A <end>", special_tokens=[("<end>", VOCABULARY["<end>"])]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"pad_token": "<unk>"}')


def plainly(function, inputs):
    import torch

    with torch.inference_mode():
        return function(**inputs)


def plain_vectors(model, inputs):
    """The image vectors of one of transformers' own models."""
    if hasattr(model, "get_image_features"):
        return plainly(model.get_image_features, inputs).pooler_output.numpy()
    return plainly(model.base_model, inputs).last_hidden_state[:, 0].numpy()


def cosines(unit_vectors, reference):
    reference = np.asarray(reference)
    return (unit_vectors * reference).sum(-1) / np.linalg.norm(reference, axis=-1)


def least_cosine(unit_vectors, reference):
    return cosines(unit_vectors, reference).min()
