"""Where the style sheet, templates and sample images are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the assets inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

STATIC = _ROOT / "static"
TEMPLATES = _ROOT / "templates"
SAMPLE_IMAGES = _ROOT / "sample_images"
