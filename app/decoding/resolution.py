"""Pixels that are not square, as on a fax, whose rows lie twice as far apart as its columns."""

from .picture import Size

_NOTICEABLE = 1.02
_BELIEVABLE = 4.1
_FAX_ACROSS = (200, 203, 204, 400, 408)
_FAX_DOWN = (98, 100, 196, 200, 391, 392, 400)


def pixel_shape(across: float, down: float, size: Size) -> float:
    """A pixel's height over its width, from the resolutions in any one unit."""
    if min(across, down) <= 0 or (across, down) == size:  # some programs write the size here
        return 1
    return across / down if _NOTICEABLE < max(across, down) / min(across, down) < _BELIEVABLE else 1


def fax_pixel_shape(dpi: tuple[float, float] | None, size: Size) -> float:
    """For formats whose resolution is too often nonsense to believe any but a fax's."""
    across, down = map(round, dpi or (0, 0))
    return pixel_shape(across, down, size) if across in _FAX_ACROSS and down in _FAX_DOWN else 1


def jfif_resolution(head: bytes) -> tuple[int, int] | None:
    """The dots per inch that a JPEG's first segment states."""
    if head[6:11] != b"JFIF\0" or head[13:14] != b"\1":
        return None
    return int.from_bytes(head[14:16]), int.from_bytes(head[16:18])


def squared(size: Size, shape: float) -> Size:
    """The size in square pixels. The coarser side grows, so that no detail is lost."""
    return round(size[0] / min(shape, 1)), round(size[1] * max(shape, 1))
