"""The kinds of model that morelike can run, by the `model_type` in their config.json.

They are all one transformer. The table says what its weights are called and where it differs.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from PIL.Image import Resampling


@dataclass(frozen=True)
class LayerNames:
    """What a checkpoint calls the weights of a layer. `layer` takes its number."""

    layer: str
    attention_norm: str
    query_key_value: tuple[str, str, str]
    attention_output: str
    mlp_norm: str
    mlp: tuple[str, str]
    scales: tuple[str, str] | None = None  # of the attention's and the MLP's output


@dataclass(frozen=True)
class Tower:
    """One side of a model. Fields that hold a weight's name are None where it has no such step."""

    prefix: str  # before each name, in a checkpoint that holds more than this tower
    defaults: dict[str, Any]  # a config.json leaves out what equals transformers' default
    layers: LayerNames
    embedding: str  # the patches' convolution, or the table of tokens
    positions: str
    class_token: str | None = None
    registers: str | None = None
    # The attributes of ONNX's Resize that fit the positions to an input of another size.
    resizing: dict[str, Any] | None = None
    first_norm: str | None = None
    last_norm: str | None = None
    causal: bool = False

    # From the tokens to a vector: these steps are the same whichever back end made the tokens.
    attention_pool: str | None = None  # without it, one token stands for all
    patches_describe: bool = False  # their mean describes a region, with no head to pool them
    pooled_norm: str | None = None
    projection: str | None = None

    # For transformers, which can load one side without the other.
    model_class: str = ""
    config_section: str | None = None
    options: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Architecture:
    image: Tower
    text: Tower | None = None
    # SigLIP reads its vector at the last position, so a shorter input gives another vector.
    pads_text: bool = False
    # For preprocessing settings that do not name one.
    resample: Resampling = Resampling.BICUBIC


_CLIP_LAYERS = LayerNames(
    layer="encoder.layers.{}",
    attention_norm="layer_norm1",
    query_key_value=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_output="self_attn.out_proj",
    mlp_norm="layer_norm2",
    mlp=("mlp.fc1", "mlp.fc2"),
)
_VIT_LAYERS = LayerNames(
    layer="encoder.layer.{}",
    attention_norm="layernorm_before",
    query_key_value=(
        "attention.attention.query",
        "attention.attention.key",
        "attention.attention.value",
    ),
    attention_output="attention.output.dense",
    mlp_norm="layernorm_after",
    mlp=("intermediate.dense", "output.dense"),
)
_DINOV2_LAYERS = replace(
    _VIT_LAYERS,
    attention_norm="norm1",
    mlp_norm="norm2",
    mlp=("mlp.fc1", "mlp.fc2"),
    scales=("layer_scale1.lambda1", "layer_scale2.lambda1"),
)

_BASE = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}
_SIGLIP = _BASE | {"hidden_act": "gelu_pytorch_tanh"}
_CLIP = _BASE | {"hidden_act": "quick_gelu", "layer_norm_eps": 1e-5}

_VIT = Tower(
    prefix="vit",
    defaults=_BASE | {"hidden_act": "gelu", "layer_norm_eps": 1e-12},
    layers=_VIT_LAYERS,
    embedding="embeddings.patch_embeddings.projection",
    positions="embeddings.position_embeddings",
    class_token="embeddings.cls_token",
    last_norm="layernorm",
    model_class="ViTModel",
    options={"add_pooling_layer": False},
)
_DINOV2 = replace(
    _VIT,
    prefix="dinov2",
    defaults=_BASE | {"hidden_act": "gelu"},
    layers=_DINOV2_LAYERS,
    resizing={"cubic_coeff_a": -0.75},
    patches_describe=True,
    model_class="Dinov2Model",
    options={},
)
_SIGLIP_TEXT = Tower(
    prefix="text_model",
    defaults=_SIGLIP,
    layers=_CLIP_LAYERS,
    embedding="embeddings.token_embedding.weight",
    positions="embeddings.position_embedding.weight",
    last_norm="final_layer_norm",
    projection="head",
    model_class="SiglipTextModel",
    config_section="text_config",
)
_SIGLIP_IMAGE = Tower(
    prefix="vision_model",
    defaults=_SIGLIP,
    layers=_CLIP_LAYERS,
    embedding="embeddings.patch_embedding",
    positions="embeddings.position_embedding.weight",
    last_norm="post_layernorm",
    attention_pool="head",
    model_class="SiglipVisionModel",
    config_section="vision_config",
)

ARCHITECTURES = {
    # Also SigLIP 2 at fixed resolutions. "siglip2" is the NaFlex kind, whose inputs vary in shape.
    "siglip": Architecture(_SIGLIP_IMAGE, _SIGLIP_TEXT, pads_text=True),
    "clip": Architecture(
        replace(
            _SIGLIP_IMAGE,
            defaults=_CLIP,
            class_token="embeddings.class_embedding",
            first_norm="pre_layrnorm",  # so spelt
            last_norm=None,
            attention_pool=None,
            pooled_norm="post_layernorm",
            projection="visual_projection",
            model_class="CLIPVisionModel",
        ),
        replace(
            _SIGLIP_TEXT,
            defaults=_CLIP | {"num_attention_heads": 8, "eos_token_id": 49407},
            causal=True,
            projection="text_projection",
            model_class="CLIPTextModel",
        ),
    ),
    "dinov2": Architecture(_DINOV2),
    "dinov2_with_registers": Architecture(
        replace(
            _DINOV2,
            prefix="dinov2_with_registers",
            registers="embeddings.register_tokens",
            resizing={"cubic_coeff_a": -0.5, "antialias": 1, "exclude_outside": 1},
            model_class="Dinov2WithRegistersModel",
        )
    ),
    "vit": Architecture(_VIT, resample=Resampling.BILINEAR),
}
