"""What is installed to run models with, found without importing it."""

import platform
import shutil
import sys
from importlib.util import find_spec
from os.path import exists

INSTALL_HINT = (
    "Install the semantic extra: `make run SEMANTIC=1` or `pip install '.[semantic]'` "
    "in morelike's folder, or the Docker image's `semantic` target."
)


def can_run() -> bool:
    """False only where the base install leaves ONNX Runtime out, as on an Intel Mac."""
    return _installed("onnxruntime", "tokenizers", "huggingface_hub")


def has_semantic_extra() -> bool:
    return can_run() and _installed("torch", "transformers")


def may_have_gpu() -> bool:
    """Only PyTorch can tell for sure, but importing it takes seconds and hundreds of megabytes."""
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    drivers = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and WSL's
    return any(map(exists, drivers)) or shutil.which("nvidia-smi") is not None


def _installed(*packages: str) -> bool:
    try:
        return all(find_spec(package) for package in packages)
    except ImportError:  # an import hook may refuse even the question
        return False
