"""A model whose two sides are loaded when first used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats, Pixels
from ...errors import ModelError
from .files import CONFIG, TOKENIZER, TOKENIZER_CONFIG
from .source import DEFAULT_MODEL, ModelSource, locate

if TYPE_CHECKING:
    from .encoders import ImageEncoder, TextEncoder

# Neither transformers' lazy imports nor its loader, which patches PyTorch, is thread-safe.
_LOADING = Lock()


class Model:
    """Thread-safe. Every failure is a ModelError, after which a call may be tried again."""

    batch_size = 16
    """Images worth passing at once: enough to occupy a GPU, and a few seconds' work on a CPU."""

    def __init__(self, source: ModelSource) -> None:
        self.source = source
        self._fetching = Lock()
        self._images: ImageEncoder | None = None
        self._text: TextEncoder | None = None

    def fetch(self) -> Path:
        """Return the folder that holds all the model's files, having downloaded what it lacked."""
        files = self.source.files
        with self._fetching:
            files.weights()
            # Both sides are fetched together, so that the first phrase can be typed offline.
            if self.source.has_text:
                files.find(TOKENIZER)
                files.find(TOKENIZER_CONFIG)
            return files.require(CONFIG).parent

    def vector_size(self) -> int:
        """Load the image side and try it, since each kind of config states this in its own way."""
        encoder = self._image_encoder()
        with self._running():
            return int(encoder.encode(np.zeros((1, *self.source.input.shape), np.uint8)).shape[1])

    def embed_images(self, pixels: Pixels) -> Floats:
        """(n, height, width, 3), as `ModelInput.fit` gives them, to (n, d) unit vectors."""
        encoder = self._image_encoder()
        with self._running():
            return self._unit(encoder.encode(pixels))

    def embed_text(self, phrase: str) -> Floats:
        """A phrase to a (d,) unit vector in the images' space."""
        tower = self.source.architecture.text
        if tower is None or not self.source.has_text:
            raise ModelError(
                f"The model {self.source.name} cannot read text. "
                f"Start with --model {DEFAULT_MODEL} to search by phrase."
            )
        if self._text is None:
            with self._loading() as folder:
                from .encoders import TextEncoder

                self._text = self._text or TextEncoder(folder, self.source, tower)
        with self._running():
            return self._unit(self._text.encode(phrase))

    def _image_encoder(self) -> "ImageEncoder":
        if self._images is None:
            with self._loading() as folder:
                from .encoders import ImageEncoder

                self._images = self._images or ImageEncoder(folder, self.source)
        return self._images

    @contextmanager
    def _loading(self) -> Iterator[Path]:
        source, folder = self.source, self.fetch()
        with _LOADING:
            # A side may be loaded days after the start, and must still match the stored vectors.
            if locate(source.name, source.revision).revision != source.revision:
                raise ModelError(f"The model in {folder} has changed. Start morelike again.")
            try:
                yield folder
            except ModelError:
                raise
            except Exception as error:  # PyTorch, safetensors and tokenizers share no base class
                raise ModelError(
                    f"Cannot load the model in {folder}: {_first_line(error)}. "
                    "If its files are damaged, fetch it again; or choose another with --model."
                ) from error

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ModelError(
                f"The model {self.source.name} failed: {_first_line(error)}. Free some memory or "
                "choose a smaller model; CUDA_VISIBLE_DEVICES=-1 keeps it off an NVIDIA GPU."
            ) from error

    @staticmethod
    def _unit(vectors: Floats) -> Floats:
        lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ArithmeticError("it gave vectors that are zero or not finite")
        return np.asarray(vectors / lengths, dtype=np.float32)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
