"""Rounds over HTTP on an imported collection, with the server's memory and start-up time."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from tests.server import Server, parsed, run

from ..timing import compare, seconds
from .vectors import Generated, path_of, row_of

BATCH = 20
_USERS = 10


class User:
    """Looks for the kind of one random image, and knows every image's kind."""

    def __init__(
        self,
        server: Server,
        made: Generated,
        seed: int,
        batch_size: int = BATCH,
        **settings: object,
    ) -> None:
        self._http, self._kinds = server.client(), made.kinds
        row = int(np.random.default_rng(seed).integers(len(self._kinds)))
        self._wanted = self._kinds[row]
        (example,) = server.get("/api/images", path=path_of(row))["items"]
        start = {"examples": [example["id"]], "seed": seed, "batch_size": batch_size} | settings
        self.url = f"/api/sessions/{server.post('/api/sessions', start)['id']}"
        self._ask()

    def round(self) -> None:
        """Post the labels, get the next batch, and get the top 100."""
        labels = [
            {"image": image["id"], "label": "relevant" if self._wants(image) else "irrelevant"}
            for image in self._batch
        ]
        parsed(self._http.post(f"{self.url}/labels", json={"labels": labels}))
        self._ask()
        results = parsed(self._http.get(f"{self.url}/results?limit=100"))
        assert len(results["items"]) == min(100, results["total"])

    def after(self, rounds: int) -> "User":
        """Play some rounds, and go on with batches of the usual size."""
        for _ in range(rounds):
            self.round()
        parsed(self._http.patch(self.url, json={"batch_size": BATCH}))
        self._ask()
        return self

    def _ask(self) -> None:
        self._batch = parsed(self._http.get(f"{self.url}/batch"))["items"]

    def _wants(self, image: dict[str, str]) -> bool:
        return bool(self._kinds[row_of(image["path"])] == self._wanted)


def import_vectors(made: Generated) -> None:
    shutil.rmtree(made.data, ignore_errors=True)
    began = time.perf_counter()
    where = ("--root", made.photos, "--data-dir", made.data)
    done = run("import-vectors", made.vectors, made.paths, *where)
    assert done.returncode == 0, done.stderr
    print(f"import and index: {time.perf_counter() - began:.0f} s")


def one_pass(made: Generated) -> float:
    """The fastest of several, since other work on the machine only ever flatters a ratio here."""
    vectors = np.load(made.vectors, mmap_mode="r").astype(np.float32)
    return min(seconds(lambda: vectors @ vectors[0]) for _ in range(30))


def measure_rounds(made: Generated, searches: int) -> tuple[float, float]:
    """Return the median and the 95th percentile of a round that ends with 61 labels."""
    beside_a_pass = partial(compare, baseline_name="one float32 pass", baseline=one_pass(made))
    began = time.perf_counter()
    with Server(made.photos, made.data, quiet=True) as server:
        User(server, made, 0)
        print(f"from a restart to a first batch: {time.perf_counter() - began:.1f} s")
        few = [seconds(User(server, made, seed).after(2).round) for seed in range(searches)]
        many = [User(server, made, seed, 96).after(5) for seed in range(_USERS)]
        times = {"61 labels": few, "501 labels": [seconds(user.round) for user in many]}
        together = [User(server, made, seed).after(2) for seed in range(4 * _USERS)]
        with ThreadPoolExecutor(_USERS) as users:
            times[f"{_USERS} users at once"] = list(users.map(lambda u: seconds(u.round), together))
        for name, taken in times.items():
            beside_a_pass(f"round, {name}, median", float(np.median(taken)))
            beside_a_pass(f"round, {name}, 95th percentile", float(np.quantile(taken, 0.95)))
        last = f"/api/images?offset={len(made.kinds) - 100}"
        beside_a_pass("the last page of images", seconds(partial(server.get, last)))
        beside_a_pass("counts", seconds(partial(server.get, f"{together[0].url}/counts")))
        print(f"the server's own memory: {_anonymous_megabytes(server.process.pid):.0f} MB")
    return float(np.median(few)), float(np.quantile(few, 0.95))


def _anonymous_megabytes(pid: int) -> float:
    """Resident memory without mapped files, as Linux counts it."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024
