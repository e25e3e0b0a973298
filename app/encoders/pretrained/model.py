"""A model whose two sides are loaded when first used."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from math import exp
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats, Pixels
from ...errors import ModelError, first_line
from .files import CONFIG, TOKENIZER, TOKENIZER_CONFIG
from .memory import release_freed_memory
from .source import DEFAULT_MODEL, ModelSource, locate
from .weights import Weights

if TYPE_CHECKING:
    from .encoders import ImageEncoder, TextEncoder
    from .vocabulary import Vocabulary

LEAST_BATCH = 16  # enough to occupy a GPU, and a second's work on two cores


@dataclass(frozen=True)
class Embedding:
    """Unit vectors of n images and of their regions, all in the phrases' space."""

    vectors: Floats  # (n, d)
    regions: Floats  # (n, regions, d)
    boxes: Floats  # (n, regions, 4): x, y, width and height, in fractions of the upright image


class Model:
    """Thread-safe. Every failure is a ModelError, after which a call may be tried again."""

    def __init__(self, source: ModelSource, threads: int | None = None) -> None:
        self.source, self._most_threads = source, threads
        self._fetching, self._loading_images, self._loading_text = Lock(), Lock(), Lock()
        self._images: ImageEncoder | None = None
        self._text: TextEncoder | None = None
        self._vocabulary: Vocabulary | None = None

    @property
    def batch_size(self) -> int:
        """Images worth passing at once: the same number for each core."""
        return LEAST_BATCH + -LEAST_BATCH % self._threads

    @cached_property
    def _threads(self) -> int:
        from joblib import cpu_count

        return int(min(self._most_threads or cpu_count(), cpu_count()))

    def fetch(self) -> Path:
        """Download what the model lacks, and return the folder that holds all its files."""
        folder = self._download()
        if self.source.has_text:
            # The first time on a machine this takes a second. A phrase will tell of any failure.
            with suppress(Exception), self._loading_text:
                self._read_vocabulary()
        return folder

    def vector_size(self) -> int:
        """Loads the image side, as the next two do."""
        return self._image_encoder().vector_size

    def region_count(self) -> int:
        """The regions of each image. CLIP and ViT have none."""
        return self._image_encoder().region_count

    def precision(self) -> str:
        """Of the image side on this machine: int8, int7, bfloat16 or float32."""
        return self._image_encoder().precision

    @cached_property
    def phrase_logit(self) -> tuple[float, float] | None:
        """SigLIP's scale and bias: the log odds that a phrase fits are scale × cosine + bias."""
        self._download()
        with self._explaining():
            weights = Weights(self.source.files.weights())
            if "logit_scale" not in weights or "logit_bias" not in weights:
                return None
            return exp(weights.read("logit_scale").item()), weights.read("logit_bias").item()

    def embed_images(self, pixels: Pixels) -> Floats:
        """(n, height, width, 3), as `ModelInput.fit` gives them, to (n, d) unit vectors."""
        encoder = self._image_encoder()
        with self._running():
            return encoder.whole(pixels)

    def embed_with_regions(self, pixels: Pixels, sizes: Sequence[tuple[int, int]]) -> Embedding:
        """`sizes` holds the width and height of each upright image, before it was fitted."""
        encoder = self._image_encoder()
        with self._running():
            vectors, boxes = encoder.with_regions(pixels)
        pairs = zip(boxes, sizes, strict=True)
        whole = [self.source.input.uncropped(each, *size) for each, size in pairs]
        return Embedding(vectors[:, 0], vectors[:, 1:], np.array(whole))

    def embed_text(self, phrase: str) -> Floats:
        """A phrase to a (d,) unit vector in the images' space."""
        encoder = self._text_encoder()
        with self._running():
            return encoder.encode(phrase)

    def _download(self) -> Path:
        files = self.source.files
        with self._fetching:
            files.weights()
            # Both sides are fetched together, so that the first phrase can be typed offline.
            if self.source.has_text:
                files.find(TOKENIZER)
                files.find(TOKENIZER_CONFIG)
            return files.require(CONFIG).parent

    def _image_encoder(self) -> "ImageEncoder":
        with self._loading_images:
            if self._images is None:
                self._require_same_revision()
                with self._explaining():
                    from .encoders import ImageEncoder

                    self._images = ImageEncoder(self.source, self._threads)
                release_freed_memory()
            return self._images

    def _text_encoder(self) -> "TextEncoder":
        source, tower = self.source, self.source.architecture.text
        if tower is None or not source.has_text:
            raise ModelError(
                f"The model {source.name} cannot read text. "
                f"Start with --model {DEFAULT_MODEL} to search by phrase."
            )
        with self._loading_text:
            if self._text is None or self._text.is_outdated:
                self._require_same_revision()
                with self._explaining():
                    from .encoders import TextEncoder

                    self._text = TextEncoder(source, tower, self._read_vocabulary(), self._threads)
            return self._text

    def _read_vocabulary(self) -> "Vocabulary":
        from .vocabulary import Vocabulary

        if self._vocabulary is None:
            self._vocabulary = Vocabulary(self.source.files)
            release_freed_memory()
        return self._vocabulary

    def _require_same_revision(self) -> None:
        """A side may be loaded days after the start, and must still match the stored vectors."""
        source, folder = self.source, self._download()
        if locate(source.name, source.revision).revision != source.revision:
            raise ModelError(f"The model in {folder} has changed. Start morelike again.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except ModelError:
            raise
        except Exception as error:  # the runtimes and tokenizers share no base class
            raise ModelError(
                f"Cannot load the model in {self._download()}: {first_line(error)}. "
                "If its files are damaged, fetch it again; or choose another with --model."
            ) from error

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ModelError(
                f"The model {self.source.name} failed: {first_line(error)}. Free some memory or "
                "choose a smaller model; CUDA_VISIBLE_DEVICES=-1 keeps it off an NVIDIA GPU."
            ) from error
