"""Searching a large collection through a compressed index. Importing this imports faiss."""

from .index import CompressedIndex
from .segment import Segment

__all__ = ["CompressedIndex", "Segment"]
