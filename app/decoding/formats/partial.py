"""Using what there is of a file that lacks its last bytes."""

from PIL import ImageFile

from ...errors import UnreadableError
from ..picture import CUT_SHORT
from ..rasters import require_enough

_MOST_PADDING = 0.1


def load_what_is_there(image: ImageFile.ImageFile) -> None:
    """For formats that are decoded row by row. Rows past the damage stay at zero."""
    try:
        image.load()
    except (OSError, SyntaxError, ValueError) as error:
        if getattr(error, "errno", None):
            raise
        image.tile = []
        require_enough(image, 0)


def pad(data: bytes, declared_size: int) -> bytes:
    """For formats whose decoders take all or nothing. Zeros spoil only the last blocks."""
    if declared_size - len(data) > _MOST_PADDING * declared_size:
        raise UnreadableError(CUT_SHORT)
    return data.ljust(declared_size, b"\0")
