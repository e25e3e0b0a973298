"""A transformer's steps as ONNX operators. Tokens are (count, width): one image, or one phrase."""

from math import isqrt

import numpy as np

from ...arrays import Floats
from . import quantisation
from .checkpoint import Affine, Checkpoint, Layer, NotCoveredError
from .graph import Graph


class Transformer(Graph):
    """With `bits`, the linear maps are in integers. `count` is the number of tokens."""

    def __init__(self, checkpoint: Checkpoint, count: int = 0, bits: int | None = None) -> None:
        super().__init__()
        self._checkpoint, self._count, self._bits = checkpoint, count, bits

    def image_tokens(self, image: str | Floats, height: int, width: int) -> str:
        """From a (1, 3, height, width) image: any class token, any registers, and the patches."""
        checkpoint, tower = self._checkpoint, self._checkpoint.tower
        patches = checkpoint.affine(tower.embedding)
        size, _, *side = patches.weight.shape
        grid = checkpoint.grid(height, width)
        positions = checkpoint.tensor(tower.positions).reshape(-1, size)
        leading = []
        if tower.class_token:
            leading.append(checkpoint.tensor(tower.class_token).reshape(1, size) + positions[:1])
            positions = positions[1:]
        if tower.registers:
            leading.append(checkpoint.tensor(tower.registers).reshape(-1, size))

        planes = self.add("Conv", image, patches.weight, patches.bias, strides=side)
        tokens = self.add("Transpose", self.reshape(planes, size, -1))
        tokens = self.add("Add", tokens, self._fitted(positions, grid))
        if leading:
            tokens = self.add("Concat", np.concatenate(leading), tokens, axis=0)
        self._count = grid[0] * grid[1] + sum(map(len, leading))
        return self.named_norm(tokens, tower.first_norm)

    def layer(self, tokens: str | Floats, layer: Layer) -> tuple[str, str, str]:
        """Return the new tokens, and the outputs of the layer's two norms."""
        first = self.norm(tokens, layer.attention_norm)
        projected = self._products(first, *layer.query_key_value)
        attended = self.add(
            "MultiHeadAttention",
            *(self.reshape(each, 1, self._count, -1) for each in projected),
            np.concatenate([each.bias for each in layer.query_key_value]),
            num_heads=self._checkpoint.heads,
            unidirectional=int(self._checkpoint.tower.causal),
        )
        attended = self.linear(self.reshape(attended, self._count, -1), layer.attention_output)
        tokens = self.add("Add", tokens, attended)
        second = self.norm(tokens, layer.mlp_norm)
        changes = self.mlp(second, layer.mlp_input, layer.mlp_output)
        return self.add("Add", tokens, changes), first, second

    def mlp(self, tokens: str, first: Affine, second: Affine) -> str:
        [hidden] = self._products(tokens, first)
        return self.linear(self._activated(hidden, first.bias), second)

    def linear(self, tokens: str, affine: Affine) -> str:
        return self.add("Add", *self._products(tokens, affine), affine.bias)

    def norm(self, tokens: str | Floats, norm: Affine) -> str:
        epsilon = float(self._checkpoint.config["layer_norm_eps"])
        return self.add("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=epsilon)

    def named_norm(self, tokens: str | Floats, name: str | None) -> str:
        if name is None:
            return self.add("Identity", tokens)
        return self.norm(tokens, self._checkpoint.affine(name))

    def _products(self, tokens: str, *maps: Affine) -> list[str]:
        """Without their biases, which the next operator can often add in passing."""
        weights = [each.weight for each in maps]
        if self._bits:
            return quantisation.products(self, tokens, self._count, weights, self._bits)
        return [self.add("Gemm", tokens, weight, transB=1) for weight in weights]

    def _activated(self, values: str, bias: Floats) -> str:
        match self._checkpoint.config["hidden_act"]:
            case "gelu":
                return self.add("BiasGelu", values, bias)
            case "gelu_pytorch_tanh" | "gelu_new" | "gelu_fast":
                return self.add("FastGelu", values, bias)
            case "quick_gelu":
                values = self.add("Add", values, bias)
                gates = self.add("Sigmoid", self.add("Mul", values, np.array(1.702, np.float32)))
                return self.add("Mul", values, gates)
            case other:
                raise NotCoveredError(f"its activation is {other}")

    def _fitted(self, positions: Floats, grid: tuple[int, int]) -> Floats:
        resizing, side = self._checkpoint.tower.resizing, isqrt(len(positions))
        if resizing is None or grid == (side, side):
            if len(positions) != grid[0] * grid[1]:
                raise ValueError("its preprocessing gives images of a size that it does not take")
            return positions
        graph, size = Graph(), positions.shape[1]
        planes = positions.T.reshape(1, size, side, side)
        wanted = np.array([1, size, *grid], np.int64)
        [resized] = graph.run_once(
            graph.add("Resize", planes, "", "", wanted, mode="cubic", **resizing)
        )
        return resized.reshape(size, -1).T
