"""Find the images you mean by marking a few of them. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.arrays import VectorSearch
    from .api.images import Images, open
    from .api.items import Gallery, Image, Result
    from .api.search import Search
    from .api.sorting import Sorting
    from .assets import SAMPLE_IMAGES
    from .errors import MorelikeError

__all__ = [
    "SAMPLE_IMAGES",
    "Gallery",
    "Image",
    "Images",
    "MorelikeError",
    "Result",
    "Search",
    "Sorting",
    "VectorSearch",
    "open",
]

_HOMES = {
    **dict.fromkeys(["Gallery", "Image", "Result"], ".api.items"),
    **dict.fromkeys(["Images", "open"], ".api.images"),
    "Search": ".api.search",
    "Sorting": ".api.sorting",
    "VectorSearch": ".api.arrays",
    "SAMPLE_IMAGES": ".assets",
    "MorelikeError": ".errors",
}


def __getattr__(name: str) -> Any:
    """Loaded when first used, since each decoding process imports this package too."""
    if name not in __all__:
        raise AttributeError(f"module 'morelike' has no attribute {name!r}")
    with import_module(".environment", __name__).environment_kept():
        return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
