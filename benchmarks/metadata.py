"""What metadata adds to indexing colour and texture, in processor time.

Usage: python -m benchmarks.metadata FOLDER [FOLDER ...]

Each folder's pictures are described as a worker does it, without sidecars and with one of 5 KB for
each. The work on metadata in that, and storing its outcome, is then timed alone.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from morelike.catalog.database import Database
from morelike.catalog.metadata import files_and_sidecars, store_details, stored_sidecars
from morelike.decoding.kinds import kind_of
from morelike.decoding.sidecar_details import Source, gather
from morelike.encoders.extraction import Job, extract
from tests.library import write_library, xmp
from tests.server import run

from .timing import compare

_PICTURES, _REPEATS = 100, 5
_STEP = f'<rdf:li num="1" operation="exposure" enabled="1" params="{"0f" * 200}"/>'
_HISTORY = f"<rdf:Seq>{_STEP * 10}</rdf:Seq>"
_SIDECAR = xmp({"xmp:Rating": 3, "dc:subject": ["owl", "night"], "darktable:history": _HISTORY})


def fastest(work: Callable[[Path], object], pictures: list[Path]) -> float:
    """For one picture."""
    times = []
    for _ in range(_REPEATS):
        began = time.process_time()
        for picture in pictures:
            work(picture)
        times.append(time.process_time() - began)
    return min(times) / len(pictures)


def measure(name: str, pictures: list[Path], sidecars: list[Path], database: Database) -> None:
    def read(picture: Path) -> None:
        gather([Source(picture, sidecars)])

    def store(_: Path) -> None:
        stored_sidecars(database, "red/0.jpg"), files_and_sidecars(database, 0)
        store_details(database, [(0, found)])

    found = gather([Source(pictures[0], sidecars)])
    whole = fastest(lambda picture: extract(Job(picture, 10**9, None, sidecars)), pictures)
    reading = fastest(read, pictures)
    with database.transaction():
        storing = fastest(store, pictures)
    compare(f"{name}, metadata", reading + storing, "the rest", whole - reading)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    with tempfile.TemporaryDirectory() as scratch:
        data, sidecar = Path(scratch, "data"), Path(scratch, "a.xmp")
        sidecar.write_bytes(_SIDECAR)
        run("index", write_library(Path(scratch, "library")), "--data-dir", data, "--model", "none")
        with closing(Database(data)) as database:
            for folder in folders:
                every = sorted(f for f in folder.rglob("*") if kind_of(f.name) in ("image", "raw"))
                pictures = every[:: len(every) // _PICTURES + 1]
                measure(folder.name, pictures, [], database)
                measure(f"{folder.name} with sidecars", pictures, [sidecar], database)


if __name__ == "__main__":
    main()
