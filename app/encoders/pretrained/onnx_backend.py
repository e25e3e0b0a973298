"""A tower's tokens from ONNX Runtime, on the CPU."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from PIL import Image

from ...arrays import Floats, Pixels
from ...assets import SAMPLE_IMAGES
from .checkpoint import Checkpoint
from .graph import Session
from .pooling import ImagePooling
from .prepared import Arrays, prepared
from .quantisation import smoothed, weight_bits
from .source import ModelSource
from .transformer import Transformer

_T = TypeVar("_T")
_SAMPLES = 4
_LEAST_COSINE = 0.99  # the samples' mean, between integer and float32 vectors


class ImageTower:
    """In integers if this model keeps its vectors in them, and otherwise in float32.

    Each image is one core's work from start to end, which is faster than sharing each product.
    """

    def __init__(
        self, source: ModelSource, checkpoint: Checkpoint, pooling: ImagePooling, threads: int
    ) -> None:
        self._input, self._checkpoint, self._threads = source.input, checkpoint, threads
        self._pooling, self._source = pooling, source
        calibration, bits = self._prepared("calibration-1", self._calibrate), weight_bits()
        self._session, self.precision = self._build(bits, calibration["peaks"]), f"int{bits}"
        samples = self._prepared(f"int{bits}-samples-1", self._embed_samples)
        if not (samples["vectors"] * calibration["vectors"]).sum(axis=1).mean() >= _LEAST_COSINE:
            self._session, self.precision = self._build(None, None), "float32"

    def map(self, finish: Callable[[Floats], _T], pixels: Pixels) -> list[_T]:
        """Apply `finish` to each image's (count, width) tokens."""
        with ThreadPoolExecutor(self._threads) as threads:
            return list(threads.map(lambda image: finish(self._run(image)), pixels))

    def _run(self, image: Pixels) -> Floats:
        return self._session(self._input.normalised(image[None]))[0]

    def _build(self, bits: int | None, peaks: Floats | None) -> Session:
        checkpoint, (height, width, _) = self._checkpoint, self._input.shape
        graph = Transformer(checkpoint, bits=bits)
        tokens = graph.image_tokens(graph.input(1, 3, height, width), height, width)
        for number in range(checkpoint.depth):
            layer = checkpoint.layer(number)
            tokens, *_ = graph.layer(
                tokens, layer if peaks is None else smoothed(layer, peaks[number])
            )
        return graph.session(graph.named_norm(tokens, checkpoint.tower.last_norm))

    def _prepared(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        source = self._source
        return prepared(source.files.prepared_folder(), name, source.revision.encode(), make)

    def _calibrate(self) -> Arrays:
        peaks, vectors = [], []
        for image in self._samples():
            graph = Transformer(self._checkpoint)
            start = graph.image_tokens(self._input.normalised(image[None]), *image.shape[:2])
            tokens, seen = _in_float32(self._checkpoint, graph.run_once(start)[0], self._threads)
            peaks.append(seen)
            vectors.append(self._pooling.whole(tokens))
        return {"peaks": np.max(peaks, axis=0), "vectors": np.array(vectors)}

    def _embed_samples(self) -> Arrays:
        return {"vectors": np.array(self.map(self._pooling.whole, np.array([*self._samples()])))}

    def _samples(self) -> Iterable[Pixels]:
        """Never the user's own images, or a vector would depend on which came first."""
        paths = sorted(SAMPLE_IMAGES.rglob("*.jpg"), key=lambda path: path.as_posix())
        for path in paths[:: len(paths) // _SAMPLES][:_SAMPLES]:
            with Image.open(path) as image:
                yield self._input.fit(image.convert("RGB"))


class TextTower:
    """Holds no weights: a phrase reads its rows of the token table, and then each layer in turn."""

    def __init__(self, checkpoint: Checkpoint, threads: int) -> None:
        self._checkpoint, self._threads = checkpoint, threads
        for number in range(checkpoint.depth):  # what is not covered must show now
            Transformer(checkpoint).layer("tokens", checkpoint.layer(number))

    def tokens(self, ids: list[int]) -> Floats:
        checkpoint, tower = self._checkpoint, self._checkpoint.tower
        positions = checkpoint.tensor(tower.positions)[: len(ids)]
        start = checkpoint.tensor(tower.embedding, ids) + positions
        return _in_float32(checkpoint, start, self._threads)[0]


def _in_float32(checkpoint: Checkpoint, tokens: Floats, threads: int) -> tuple[Floats, Floats]:
    """Run the layers with one in memory at a time. Also return their norms' peaks."""
    peaks = []
    for number in range(checkpoint.depth):
        graph = Transformer(checkpoint, len(tokens))
        outputs = graph.layer(tokens, checkpoint.layer(number))
        tokens, *norms = graph.run_once(*outputs, threads=threads)
        peaks.append(np.abs(norms).max(axis=1))
    graph = Transformer(checkpoint)
    [tokens] = graph.run_once(graph.named_norm(tokens, checkpoint.tower.last_norm))
    return tokens, np.array(peaks)
