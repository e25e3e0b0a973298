"""Small results that take a second to work out from a model's files, kept in the model cache."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ...scratch import replacing

Arrays = dict[str, NDArray[Any]]


def prepared(folder: Path | None, name: str, origin: bytes, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gives for this origin. A folder that is damaged or read-only only costs time.

    Change the name whenever `make` changes.
    """
    if folder is None:
        return make()
    path = folder / f"{name}-{xxhash.xxh3_128_hexdigest(origin)}.npz"
    # An archive holds a CRC of each array. Damage shows as any of a dozen kinds of error.
    with suppress(Exception), np.load(path) as archive:
        if sorted(archive["names"]) == sorted(set(archive) - {"names"}):
            return {str(name): archive[name] for name in archive["names"]}
    arrays = make()
    with suppress(OSError), replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, names=list(arrays), **arrays)
    return arrays
