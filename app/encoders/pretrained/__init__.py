"""Pretrained models that turn images and phrases into vectors.

Importing this package loads neither ONNX Runtime nor PyTorch, and works without them.
"""

import os

from .inputs import ModelInput
from .installation import can_run, has_semantic_extra
from .model import Embedding, Model
from .source import DEFAULT_MODEL, ModelDownload, ModelSource, default_download, locate

__all__ = [
    "DEFAULT_MODEL",
    "Embedding",
    "Model",
    "ModelDownload",
    "ModelInput",
    "ModelSource",
    "can_run",
    "default_download",
    "has_semantic_extra",
    "locate",
]

# ONNX Runtime otherwise reports to Microsoft and stores a device id. It reads this on import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
