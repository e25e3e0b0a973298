"""One tower's settings and weights, under the same names whatever its architecture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Floats
from .architectures import Tower
from .weights import Weights


class NotCoveredError(Exception):
    """No graph can be built for this checkpoint, though transformers may be able to run it."""


@dataclass(frozen=True)
class Affine:
    """A linear map's (outputs, inputs) weights, or a layer norm's gains, and the bias."""

    weight: Floats
    bias: Floats

    def scaled(self, factors: Floats) -> "Affine":
        """The same with each output multiplied by its factor."""
        return Affine((self.weight.T * factors).T, self.bias * factors)


@dataclass(frozen=True)
class Layer:
    attention_norm: Affine
    query_key_value: tuple[Affine, ...]
    attention_output: Affine
    mlp_norm: Affine
    mlp_input: Affine
    mlp_output: Affine


class Checkpoint:
    def __init__(self, tower: Tower, config: dict[str, Any], weights: Weights) -> None:
        self.tower, self.weights = tower, weights
        if section := tower.config_section:
            # Where an old CLIP config has both, transformers follows the second.
            config = config.get(f"{section}_dict") or config.get(section) or {}
        self.config = tower.defaults | config
        self.depth = int(self.config["num_hidden_layers"])
        self.heads = int(self.config["num_attention_heads"])

    def tensor(self, name: str, rows: Sequence[int] | None = None) -> Floats:
        stored = self._stored_name(name)
        if stored is None:
            raise NotCoveredError(f"it has no weights named {name}")
        return self.weights.read(stored, rows)

    def affine(self, name: str) -> Affine:
        weight = self.tensor(f"{name}.weight")
        if self._stored_name(f"{name}.bias"):
            return Affine(weight, self.tensor(f"{name}.bias"))
        return Affine(weight, np.zeros(len(weight), np.float32))

    def grid(self, height: int, width: int) -> tuple[int, int]:
        """The rows and columns of patches in an image."""
        *_, patch_height, patch_width = self.affine(self.tower.embedding).weight.shape
        return height // patch_height, width // patch_width

    def layer(self, number: int) -> Layer:
        names = self.tower.layers
        at = names.layer.format(number)
        outputs = [self.affine(f"{at}.{name}") for name in (names.attention_output, names.mlp[1])]
        if names.scales:
            scales = [self.tensor(f"{at}.{name}") for name in names.scales]
            outputs = [output.scaled(scale) for output, scale in zip(outputs, scales, strict=True)]
        return Layer(
            self.affine(f"{at}.{names.attention_norm}"),
            tuple(self.affine(f"{at}.{name}") for name in names.query_key_value),
            outputs[0],
            self.affine(f"{at}.{names.mlp_norm}"),
            self.affine(f"{at}.{names.mlp[0]}"),
            outputs[1],
        )

    def _stored_name(self, name: str) -> str | None:
        spellings = (f"{self.tower.prefix}.{name}", name)
        return next((each for each in spellings if each in self.weights), None)
