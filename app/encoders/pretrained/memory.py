"""Giving memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps what was freed between blocks that are in use: 200 MB after building a model."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
