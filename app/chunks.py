"""Taking a long run of items a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")


def chunked(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    """As `itertools.batched`, which Python 3.11 lacks, but in lists."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
