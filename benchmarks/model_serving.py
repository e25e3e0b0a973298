"""A server with the default model: how soon it answers a first phrase, and the memory it holds.

Usage: python -m benchmarks.model_serving [--images N]

The collection is imported random vectors. An upload then loads the image side too.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import seconds
from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, locate
from tests.searching import Search
from tests.server import Server, parsed, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    count = parser.parse_args().images
    model = Model(locate(DEFAULT_MODEL, None))
    model.fetch()

    with tempfile.TemporaryDirectory() as scratch:
        root, data, vectors, paths = (Path(scratch, name) for name in ("r", "d", "v.npy", "p.txt"))
        root.mkdir()
        shape = count, model.vector_size()
        np.save(vectors, np.random.default_rng(0).standard_normal(shape, np.float32))
        paths.write_text("".join(f"{row}.jpg\n" for row in range(count)))
        options = ("--root", root, "--data-dir", data, "--model", DEFAULT_MODEL)
        run("import-vectors", vectors, paths, *options).check_returncode()

        with Server(root, data, env={"MORELIKE_MODEL": DEFAULT_MODEL}) as server:
            photo = min(SAMPLE_IMAGES.rglob("*.jpg")).read_bytes()

            def upload() -> Search:
                uploaded = parsed(server.http.post("/api/uploads", content=photo))
                return Search(server, uploads=[uploaded["id"]])

            steps = {
                "a first phrase": lambda: Search(server, text="a heron in flight").batch(),
                "another": lambda: Search(server, text="a red barn in snow").batch(),
                "a first upload": lambda: upload().batch(),
                "another upload": lambda: upload().batch(),
            }
            process = psutil.Process(server.process.pid)
            for name, step in steps.items():
                before = sum(process.cpu_times()[:2])
                took, cpu = seconds(step), sum(process.cpu_times()[:2]) - before
                print(
                    f"{name}, to its first batch: {took:.2f} s, {cpu:.2f} CPU s; "
                    f"the server holds {process.memory_info().rss / 1e6:.0f} MB"
                )


if __name__ == "__main__":
    main()
