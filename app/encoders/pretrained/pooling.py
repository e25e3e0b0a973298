"""From a tower's tokens to unit vectors, whichever back end made the tokens."""

import numpy as np

from ...arrays import Floats, Mask
from .checkpoint import Checkpoint
from .transformer import Transformer


class ImagePooling:
    def __init__(self, checkpoint: Checkpoint) -> None:
        tower, graph = checkpoint.tower, Transformer(checkpoint)
        tokens = graph.input(None, None)
        self.has_head = tower.attention_pool is not None
        self.can_pool_regions = self.has_head or tower.patches_describe
        if tower.attention_pool:
            pooled = _attention_pool(graph, checkpoint, tower.attention_pool, tokens)
            alone = Transformer(checkpoint)
            scores = _scores(alone, checkpoint, tower.attention_pool, alone.input(None, None))
            self._attention = alone.session(alone.add("Softmax", scores))
        else:
            pooled = graph.add("Gather", tokens, np.zeros(1, np.int64))
        pooled = graph.named_norm(pooled, tower.pooled_norm)
        if tower.projection:
            pooled = graph.linear(pooled, checkpoint.affine(tower.projection))
        self._session = graph.session(pooled)

    def whole(self, tokens: Floats) -> Floats:
        """(count, width) tokens to (d,)."""
        if self.has_head:
            return self.regions(tokens, np.ones((1, len(tokens)), bool)).ravel()
        return _unit(self._session(tokens)[0]).ravel()

    def attention(self, tokens: Floats) -> Floats:
        """Each token's share in the whole vector, as a mean over the heads."""
        return np.asarray(self._attention(tokens)[0].mean(axis=(0, 1)))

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


def mean_regions(patches: Floats, members: Mask) -> Floats:
    """As `ImagePooling.regions`, for a model without a head. BLAS would start its own threads."""
    return _unit(np.array([patches[each].sum(axis=0) for each in members]))


def _projections(checkpoint: Checkpoint, name: str) -> tuple[Floats, Floats]:
    """The head's weights and biases for its query, keys and values: (3, heads, outputs, ...)."""
    weights = checkpoint.tensor(f"{name}.attention.in_proj_weight")
    biases = checkpoint.tensor(f"{name}.attention.in_proj_bias").reshape(3, checkpoint.heads, -1)
    return weights.reshape(*biases.shape, -1), biases


def _scores(graph: Transformer, checkpoint: Checkpoint, name: str, tokens: str) -> str:
    """(heads, 1, count). The one learnt query is folded into the keys' weights."""
    weights, biases = _projections(checkpoint, name)
    probe = checkpoint.tensor(f"{name}.probe").ravel()
    query = (np.einsum("hoi,i->ho", weights[0], probe) + biases[0]) * biases.shape[2] ** -0.5
    keys = np.einsum("ho,hoi->hi", query, weights[1])  # the keys' bias cancels in the softmax
    return graph.reshape(graph.add("Gemm", keys, tokens, transB=1), checkpoint.heads, 1, -1)


def _attention_pool(graph: Transformer, checkpoint: Checkpoint, name: str, tokens: str) -> str:
    """SigLIP's head, over the tokens that a mask lets through.

    The values' weights are applied after the mean, so no token is multiplied by a full matrix.
    """
    weights, biases = _projections(checkpoint, name)
    scores, width = _scores(graph, checkpoint, name, tokens), weights.shape[-1]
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
