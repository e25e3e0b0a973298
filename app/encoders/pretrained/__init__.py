"""Pretrained models that turn pictures and phrases into vectors.

Importing this package does not import PyTorch, and works without the `semantic` extra.
"""

import os

from .inputs import ModelInput
from .model import Model
from .source import DEFAULT_MODEL, INSTALL_HINT, ModelSource, is_installed, locate

__all__ = [
    "DEFAULT_MODEL",
    "INSTALL_HINT",
    "Model",
    "ModelInput",
    "ModelSource",
    "is_installed",
    "locate",
]

# The hub's client reads this once, on import, and has no argument for it.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
