"""A model's image side and text side, each on the back end that is fastest here."""

from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats, Pixels
from ...errors import ModelError
from . import onnx_backend
from .architectures import Tower
from .checkpoint import Checkpoint, NotCoveredError
from .files import CONFIG, TOKENIZER_CONFIG
from .installation import INSTALL_HINT, has_semantic_extra, may_have_gpu
from .pooling import ImagePooling, mean_regions, pool_text
from .regions import Regions, region_count
from .source import ModelSource
from .vocabulary import Vocabulary
from .weights import Weights

if TYPE_CHECKING:
    from . import torch_backend


class ImageEncoder:
    def __init__(self, source: ModelSource, threads: int) -> None:
        checkpoint = _checkpoint(source, source.architecture.image)
        self._pooling = pooling = ImagePooling(checkpoint)
        self._tower = _image_tower(source, checkpoint, pooling, threads)
        self.precision = self._tower.precision
        # Tried, since each kind of config states the vectors' size in its own way.
        self.vector_size: int = self.whole(np.zeros((1, *source.input.shape), np.uint8)).shape[1]
        rows, columns = checkpoint.grid(*source.input.shape[:2])
        self._patches = patches = rows * columns if pooling.can_pool_regions else 0
        self.region_count = count = region_count(patches, self.vector_size)
        self._regions = Regions((rows, columns), count) if count else None

    def whole(self, pixels: Pixels) -> Floats:
        return np.array(self._tower.map(self._pooling.whole, pixels))

    def with_regions(self, pixels: Pixels) -> tuple[Floats, Floats]:
        """(n, 1 + regions, d) vectors, the whole image's first, and (n, regions, 4) boxes."""
        vectors, boxes = zip(*self._tower.map(self._pool_regions, pixels), strict=True)
        return np.array(vectors), np.array(boxes)

    def _pool_regions(self, tokens: Floats) -> tuple[Floats, Floats]:
        if self._regions is None:
            return self._pooling.whole(tokens)[None], np.empty((0, 4), np.float32)
        if not self._pooling.has_head:
            patches = tokens[-self._patches :]  # after the class token, and any registers
            members = self._regions.members(patches, np.zeros(len(patches), np.float32))
            vectors = np.vstack([self._pooling.whole(tokens), mean_regions(patches, members)])
            return vectors, self._regions.boxes(members)
        members = self._regions.members(tokens, self._pooling.attention(tokens))
        with_whole = np.vstack([np.ones(len(tokens), bool), members])
        return self._pooling.regions(tokens, with_whole), self._regions.boxes(members)


class TextEncoder:
    def __init__(self, source: ModelSource, tower: Tower, vocabulary: Vocabulary, threads: int):
        self._checkpoint = checkpoint = _checkpoint(source, tower)
        self._vocabulary, self._length = vocabulary, len(checkpoint.tensor(tower.positions))
        self._padding = None
        if source.architecture.pads_text:
            self._padding = source.files.settings(TOKENIZER_CONFIG)["pad_token"]
        self._tower = _text_tower(source, checkpoint, threads)

    @property
    def is_outdated(self) -> bool:
        """It reads the weights for each phrase, so they must be the ones that it was made for."""
        return self._checkpoint.weights.have_changed

    def encode(self, phrase: str) -> Floats:
        # All these models were trained on lower case, but SigLIP 2's tokenizer keeps capitals.
        phrase = " ".join(phrase.lower().split())
        ids = self._vocabulary.encode(phrase, self._length, self._padding)
        return pool_text(self._checkpoint, ids, self._tower.tokens(ids))


def _checkpoint(source: ModelSource, tower: Tower) -> Checkpoint:
    return Checkpoint(tower, source.files.settings(CONFIG), Weights(source.files.weights()))


def _image_tower(
    source: ModelSource, checkpoint: Checkpoint, pooling: ImagePooling, threads: int
) -> "onnx_backend.ImageTower | torch_backend.ImageTower":
    if not _has_gpu():
        try:
            return onnx_backend.ImageTower(source, checkpoint, pooling, threads)
        except NotCoveredError as error:
            _require_torch(source, error)
    from . import torch_backend

    return torch_backend.ImageTower(source, threads)


def _text_tower(
    source: ModelSource, checkpoint: Checkpoint, threads: int
) -> "onnx_backend.TextTower | torch_backend.TextTower":
    try:
        return onnx_backend.TextTower(checkpoint, threads)
    except NotCoveredError as error:
        _require_torch(source, error)
    from . import torch_backend

    return torch_backend.TextTower(source, checkpoint.tower, threads)


def _has_gpu() -> bool:
    if not (may_have_gpu() and has_semantic_extra()):
        return False
    from . import torch_backend

    return torch_backend.best_device().name != "cpu"


def _require_torch(source: ModelSource, reason: NotCoveredError) -> None:
    if not has_semantic_extra():
        raise ModelError(
            f"The model {source.name} cannot run without PyTorch, since {reason}. {INSTALL_HINT}"
        ) from reason
