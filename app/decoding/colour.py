"""Any colour space to opaque sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from .coding import Coding


def to_srgb(image: Image.Image, profile: bytes | Coding | None, backdrop: int) -> Image.Image:
    """Convert through the profile, if it is sound, and lay transparent parts on a grey level."""
    alpha = None
    if image.mode in ("LA", "RGBA"):
        alpha = image.getchannel("A")
        image = image.convert(image.mode[:-1])
    if isinstance(profile, Coding):
        image, profile = image.convert("RGB"), profile.as_profile()
    transform = _transform(profile, image.mode) if profile else None
    if transform:
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, (backdrop,) * 3), alpha)
    image.info = {}
    return image


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is damaged, is for another mode, or is sRGB under any of its names."""
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except ImageCms.PyCMSError:
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    cube = np.mgrid[15:256:30, 15:256:30, 15:256:30].reshape(3, 1, -1).T.astype(np.uint8)
    converted = np.asarray(transform.apply(Image.fromarray(cube)), dtype=int)
    return bool(np.abs(converted - cube).max() <= 1)
