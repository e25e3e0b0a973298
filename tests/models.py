"""Pretrained models for tests: the real ones, and tiny ones with random weights in a folder."""

import numpy as np

from morelike.encoders.pretrained import is_installed, locate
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


def need_models():
    need(is_installed(), "the semantic extra is not installed")


def real_model(name):
    """Download a model unless it is cached, and return its source."""
    need_models()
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
    import tokenizers
    import torch
    import transformers

    vocabulary = {word: index for index, word in enumerate(["<unk>", *WORDS, "<end>"])}
    end = vocabulary["<end>"]
    unused_words = megabytes * 10**6 // (4 * TINY["hidden_size"])
    text = {
        **TINY,
        "vocab_size": len(vocabulary) + unused_words,
        "bos_token_id": 0,
        "eos_token_id": end,
    }
    config = transformers.CLIPConfig(text_config=text, vision_config=TINY_VISION, projection_dim=8)
    torch.manual_seed(seed)
    transformers.CLIPModel(config).save_pretrained(folder, **saving)
    transformers.CLIPImageProcessorPil(size={"shortest_edge": 40}, crop_size=32).save_pretrained(
        folder
    )

    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        single="$A <end>", special_tokens=[("<end>", end)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
