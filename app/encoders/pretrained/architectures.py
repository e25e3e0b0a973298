"""The kinds of model that morelike can run, by the `model_type` in their config.json."""

from dataclasses import dataclass, field

from PIL.Image import Resampling


@dataclass(frozen=True)
class Tower:
    """One side of a model, which transformers can load without the other."""

    model_class: str
    # The output that holds the vector. Where that has one per token, the class token's is taken.
    output: str
    # Where a two-sided model's config keeps this side.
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


ARCHITECTURES = {
    # Also SigLIP 2 at fixed resolutions. "siglip2" is the NaFlex kind, whose inputs vary in shape.
    "siglip": Architecture(
        image=Tower("SiglipVisionModel", "pooler_output", "vision_config"),
        text=Tower("SiglipTextModel", "pooler_output", "text_config"),
        pads_text=True,
    ),
    "clip": Architecture(
        image=Tower("CLIPVisionModelWithProjection", "image_embeds", "vision_config"),
        text=Tower("CLIPTextModelWithProjection", "text_embeds", "text_config"),
    ),
    "dinov2": Architecture(image=Tower("Dinov2Model", "pooler_output")),
    "dinov2_with_registers": Architecture(image=Tower("Dinov2WithRegistersModel", "pooler_output")),
    "vit": Architecture(
        image=Tower("ViTModel", "last_hidden_state", options={"add_pooling_layer": False}),
        resample=Resampling.BILINEAR,
    ),
}
