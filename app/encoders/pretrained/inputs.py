"""A model's own image preprocessing, with Pillow alone, so that decoding processes can do it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from ...arrays import Floats, Pixels


@dataclass(frozen=True)
class ModelInput:
    shortest_side: int
    """What the decoder should deliver at least."""
    shape: tuple[int, int, int]
    resize: int | tuple[int, int]
    """The shortest side, or (width, height), before the centre is cut to `shape`."""
    resample: Image.Resampling
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    """The model takes (pixels - mean) / deviation, with pixels from 0 to 255."""

    def fit(self, image: Image.Image) -> Pixels:
        """Resize and crop an RGB image to `shape`."""
        height, width, _ = self.shape
        # Only the part that is kept is resampled: a thin strip would otherwise grow to gigabytes.
        box = self.crop(image.width, image.height)
        return np.asarray(image.resize((width, height), self.resample, box), dtype=np.uint8)

    def crop(self, width: int, height: int) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of what the model sees of an image of this size."""
        kept_height, kept_width, _ = self.shape
        full_width, full_height = self._resized(width, height)
        left, top = (full_width - kept_width) // 2, (full_height - kept_height) // 2
        return (
            left * width / full_width,
            top * height / full_height,
            (left + kept_width) * width / full_width,
            (top + kept_height) * height / full_height,
        )

    def uncropped(self, boxes: Floats, width: int, height: int) -> Floats:
        """(n, 4) x, y, width and height: from fractions of the crop to fractions of the image."""
        left, top, right, bottom = np.array(self.crop(width, height)) / ((width, height) * 2)
        moved = boxes * ((right - left, bottom - top) * 2) + (left, top, 0, 0)
        return np.asarray(moved, np.float32)

    def normalised(self, pixels: Pixels) -> Floats:
        """(n, height, width, 3) to the (n, 3, height, width) values that the model takes."""
        values = pixels.transpose(0, 3, 1, 2).astype(np.float32, order="C")
        values -= np.array(self.mean, np.float32)[:, None, None]
        values /= np.array(self.deviation, np.float32)[:, None, None]
        return values

    def _resized(self, width: int, height: int) -> tuple[int, int]:
        if isinstance(self.resize, tuple):
            return self.resize
        shortest = min(width, height)
        return self.resize * width // shortest, self.resize * height // shortest


def read_preprocessing(settings: dict[str, Any], resample: Image.Resampling) -> ModelInput:
    """Follow an image processor's saved settings. Raises ValueError, KeyError or TypeError."""
    size, crops = settings["size"], settings.get("do_center_crop")
    resize: int | tuple[int, int]
    if isinstance(size, int):  # older files: a shortest side if a crop follows, else a square
        resize = size if crops else (size, size)
    else:
        resize = int(size["shortest_edge"]) if size.get("shortest_edge") else _width_height(size)

    if crops:
        width, height = _width_height(settings["crop_size"])
    elif isinstance(resize, tuple):
        width, height = resize
    else:
        raise ValueError("its inputs vary in shape")
    least_width, least_height = resize if isinstance(resize, tuple) else (resize, resize)
    if not (0 < width <= least_width and 0 < height <= least_height):
        raise ValueError("its crop does not fit its resized picture")

    unit = settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 1
    normalises = settings.get("do_normalize", True)
    mean, deviation = (settings["image_mean"], settings["image_std"]) if normalises else (0, 1)
    return ModelInput(
        shortest_side=max(least_width, least_height),
        shape=(height, width, 3),
        resize=resize,
        resample=Image.Resampling(settings.get("resample", resample)),
        mean=tuple((np.broadcast_to(mean, 3) / unit).tolist()),
        deviation=tuple((np.broadcast_to(deviation, 3) / unit).tolist()),
    )


def _width_height(size: int | dict[str, int]) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (int(size["width"]), int(size["height"]))
