"""From a tower's tokens to unit vectors, whichever back end made the tokens."""

import numpy as np

from ...arrays import Floats, Mask
from .checkpoint import Checkpoint
from .transformer import Transformer


class ImagePooling:
    def __init__(self, checkpoint: Checkpoint) -> None:
        tower, graph = checkpoint.tower, Transformer(checkpoint)
        tokens = graph.input(None, None)
        self.can_pool_regions = tower.attention_pool is not None
        if tower.attention_pool:
            pooled = _attention_pool(graph, checkpoint, tower.attention_pool, tokens)
        else:
            pooled = graph.add("Gather", tokens, np.zeros(1, np.int64))
        pooled = graph.named_norm(pooled, tower.pooled_norm)
        if tower.projection:
            pooled = graph.linear(pooled, checkpoint.affine(tower.projection))
        self._session = graph.session(pooled)

    def whole(self, tokens: Floats) -> Floats:
        """(count, width) tokens to (d,)."""
        if self.can_pool_regions:
            return self.regions(tokens, np.ones((1, len(tokens)), bool)).ravel()
        return _unit(self._session(tokens)[0]).ravel()

    def regions(self, tokens: Floats, members: Mask) -> Floats:
        """Pool the tokens that each row of (regions, count) `members` marks, to (regions, d)."""
        return _unit(self._session(tokens, np.where(members, 0, -np.inf).astype(np.float32))[0])


def pool_text(checkpoint: Checkpoint, ids: list[int], tokens: Floats) -> Floats:
    position = len(ids) - 1
    if checkpoint.tower.causal:
        end = checkpoint.config["eos_token_id"]
        # The first CLIP configs say 2 by mistake. Their end token is the highest.
        position = int(np.argmax(ids if end == 2 else np.equal(ids, end)))
    assert checkpoint.tower.projection
    projection = checkpoint.affine(checkpoint.tower.projection)
    return _unit(np.einsum("oi,i->o", projection.weight, tokens[position]) + projection.bias)


def _attention_pool(graph: Transformer, checkpoint: Checkpoint, name: str, tokens: str) -> str:
    """SigLIP's head: one learnt query attends to the tokens that a mask lets through.

    The query is folded into the keys' weights, and the values' are applied after the mean,
    so that no token is multiplied by a full matrix.
    """
    heads, probe = checkpoint.heads, checkpoint.tensor(f"{name}.probe").ravel()
    width = len(probe)
    weights = checkpoint.tensor(f"{name}.attention.in_proj_weight").reshape(3, heads, -1, width)
    biases = checkpoint.tensor(f"{name}.attention.in_proj_bias").reshape(3, heads, -1)
    query = (np.einsum("hoi,i->ho", weights[0], probe) + biases[0]) * (width // heads) ** -0.5
    keys = np.einsum("ho,hoi->hi", query, weights[1])  # the keys' bias cancels in the softmax

    scores = graph.reshape(graph.add("Gemm", keys, tokens, transB=1), heads, 1, -1)
    shares = graph.add("Softmax", graph.add("Add", scores, graph.input(None, None)))
    means = graph.add("MatMul", shares, tokens)  # (heads, regions, width)
    values = graph.add("MatMul", means, weights[2].transpose(0, 2, 1))
    values = graph.reshape(graph.add("Transpose", values, perm=[1, 0, 2]), -1, width)
    output = checkpoint.affine(f"{name}.attention.out_proj")
    pooled = graph.linear(graph.add("Add", values, biases[2].ravel()), output)
    mlp = [checkpoint.affine(f"{name}.mlp.{each}") for each in ("fc1", "fc2")]
    return graph.add("Add", pooled, graph.mlp(graph.named_norm(pooled, f"{name}.layernorm"), *mlp))


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ArithmeticError("it gave vectors that are zero or not finite")
    return np.asarray(vectors / lengths, dtype=np.float32)
