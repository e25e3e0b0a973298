"""Sorting an imported collection into 100 classes, over HTTP."""

from functools import partial

import numpy as np

from tests.server import Server, parsed

from ..timing import compare, seconds
from .rounds import BATCH, one_pass
from .vectors import Generated, path_of, row_of

_CLASSES, _ROUNDS = 100, 7
_LABELS = (150, 500, 1000, 2000, 20_000)
_WHICH = ("median", "90th percentile", "slowest")
_ASKED = ("classes", "doubts", "results?order=least_sure&exact=true")


class Sorter:
    """Knows every image's class, which is one or two of the collection's kinds."""

    def __init__(self, server: Server, made: Generated, labels: int) -> None:
        self._server, self._classes = server, made.kinds % _CLASSES
        start = {"classes": [str(each) for each in range(_CLASSES)], "seed": 0}
        self.url = f"/api/sessions/{server.post('/api/sessions', start)['id']}"
        count = labels - _ROUNDS * BATCH
        rows = np.random.default_rng(0).choice(len(self._classes), count, replace=False)
        table = "path,class\n" + "".join(f"{path_of(r)},{self._classes[r]}\n" for r in rows)
        parsed(server.http.post(f"{self.url}/labels/import", content=table))
        self._batch = server.get(f"{self.url}/batch")["items"]

    def first_page(self, name: int, order: str) -> None:
        self._server.get(f"{self.url}/results", order=order, by="model", **{"class": name})

    def round(self) -> None:
        """Post the labels, get the next batch, and get the 100 least sure."""
        labels = [
            {"image": image["id"], "class": str(self._classes[row_of(image["path"])])}
            for image in self._batch
        ]
        self._server.post(f"{self.url}/labels", {"labels": labels})
        self._batch = self._server.get(f"{self.url}/batch")["items"]
        assert len(self._server.get(f"{self.url}/results", order="least_sure")["items"]) == 100


def measure_sorting(made: Generated) -> None:
    beside_a_pass = partial(compare, baseline_name="one float32 pass", baseline=one_pass(made))
    with Server(made.photos, made.data, quiet=True) as server:
        for labels in _LABELS:
            user = Sorter(server, made, labels)
            taken = np.median([seconds(user.round) for _ in range(_ROUNDS)])
            beside_a_pass(f"a round, up to {labels:,} labels", float(taken))
            if labels in (500, 20_000):
                for order in ("surest", "least_sure"):
                    pages = [seconds(partial(user.first_page, n, order)) for n in range(_CLASSES)]
                    for which, taken in zip(_WHICH, np.quantile(pages, [0.5, 0.9, 1]), strict=True):
                        beside_a_pass(f"  a class's first page, {order}, {which}", float(taken))
                    user.round()  # so that nothing is sorted already
                for asked in _ASKED:
                    taken = seconds(partial(server.get, f"{user.url}/{asked}"))
                    beside_a_pass(f"  {asked}", taken)
            parsed(server.http.delete(user.url))
