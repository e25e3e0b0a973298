"""Linear maps in 8-bit integers, with a scale for each token and for each row of weights.

One scale for a whole tensor, as the stock quantiser has it, leaves a cosine of only 0.8.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from ...arrays import Floats
from .checkpoint import Affine, Layer
from .graph import Graph

_ZERO = np.array(128, np.uint8)  # the fast kernels take unsigned inputs and signed weights
_ONE = np.array(1, np.float32)
_TINY = np.array(1e-12, np.float32)


@cache
def weight_bits() -> int:
    """8, or 7 on a CPU that sums pairs of products in 16 bits, as x86 without VNNI does."""
    graph, size = Graph(), 64
    inputs = np.full((size, size), 255, np.uint8)
    weights = np.full((size, size), 127, np.int8)
    [sums] = graph.run_once(graph.add("MatMulIntegerToFloat", inputs, weights, _ONE, _ONE, _ZERO))
    return 8 if (sums == size * 127 * 127).all() else 7


def products(
    graph: Graph, tokens: str | Floats, count: int, weights: list[Floats], bits: int
) -> list[str]:
    """(count, inputs) tokens times each of the (outputs, inputs) weights."""
    last = np.array([1], np.int64)
    highest = graph.add("ReduceMax", tokens, last)
    lowest = graph.add("ReduceMin", tokens, last)
    peaks = graph.add("Max", highest, graph.add("Neg", lowest), _TINY)
    steps = graph.add("Mul", peaks, _ONE / np.float32(127))
    zeros = np.full(count, _ZERO)
    whole = graph.add("QuantizeLinear", tokens, graph.reshape(steps, -1), zeros, axis=0)
    results = []
    for weight in weights:
        scales = np.maximum(_peaks(weight, axis=1), _TINY) / np.float32(2 ** (bits - 1) - 1)
        scaled = weight / scales[:, None]
        rounded = np.rint(scaled, out=scaled).astype(np.int8)
        product = graph.add("MatMulIntegerToFloat", whole, rounded.T, _ONE, scales, _ZERO)
        results.append(graph.add("Mul", product, steps))
    return results


def smoothed(layer: Layer, peaks: Floats) -> Layer:
    """The same function, with each norm's outliers partly moved into the weights after it.

    `peaks` is (2, width): the largest output of each of the two norms on some images.
    This is SmoothQuant (Xiao et al., 2023) with α = 0.5.
    """
    attention_norm, projections = _balanced(layer.attention_norm, layer.query_key_value, peaks[0])
    mlp_norm, (mlp_input,) = _balanced(layer.mlp_norm, (layer.mlp_input,), peaks[1])
    return replace(
        layer,
        attention_norm=attention_norm,
        query_key_value=projections,
        mlp_norm=mlp_norm,
        mlp_input=mlp_input,
    )


def _balanced(
    norm: Affine, maps: tuple[Affine, ...], peaks: Floats
) -> tuple[Affine, tuple[Affine, ...]]:
    weights = np.max([_peaks(each.weight, axis=0) for each in maps], axis=0)
    factors = np.sqrt(np.maximum(peaks, 1e-5) / np.maximum(weights, 1e-5))
    return norm.scaled(1 / factors), tuple(Affine(m.weight * factors, m.bias) for m in maps)


def _peaks(weight: Floats, axis: int) -> Floats:
    return np.asarray(np.maximum(weight.max(axis), -weight.min(axis)))
