"""Searching a large collection through a compressed index. Importing this imports faiss."""

from .pool import CompressedPool
from .segment import Segment

__all__ = ["CompressedPool", "Segment"]
