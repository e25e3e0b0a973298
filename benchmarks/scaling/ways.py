"""The four ways to use a feature, each timed as a person meets it: just after a round."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from playwright.sync_api import Browser

import morelike
from tests.server import COMMAND, Server, environment, parsed

from ..timing import seconds
from .vectors import Generated, path_of, row_of

_BATCH, _MATCHES_SHARE, _WRONG_SHARE = 20, 0.2, 0.02
_DEEP = 5000


@dataclass(frozen=True)
class Feature:
    """Texts are filled in from `Taught.words`."""

    name: str
    page: str | None = None  # an address, opened in a browser to learn its requests
    rest: str | Callable[["Taught"], object] | None = None  # a method, a path and any JSON body
    command: str | None = None
    python: Callable[["Taught"], object] | None = None
    common: bool = False  # for the commonest kind of image, and not a usual one
    is_round: bool = False  # so none is played before it


class Taught:
    """A search for one kind of image, which one more round brings to this many labels."""

    def __init__(self, server: Server, made: Generated, kind: int, labels: int, seed: int) -> None:
        self.server, self.made, self.images = server, made, None
        self._truth, rng = made.kinds == kind, np.random.default_rng(seed)
        self.example = path_of(int(rng.choice(np.flatnonzero(self._truth))))
        example = server.get("/api/images", path=self.example)["items"][0]["id"]
        self.start = {"examples": [example], "seed": seed}
        self.id = server.post("/api/sessions", self.start)["id"]
        self.url, self.table = f"/api/sessions/{self.id}", made.folder / f"labels-{labels}.csv"
        self._write_table(labels, rng)
        if labels > 3 * _BATCH:
            self.import_labels()
        self.batch = server.get(f"{self.url}/batch")["items"]
        self.round()
        self.round()
        self._concept = made.folder / f"{seed}-{kind}.concept"
        self._concept.write_bytes(server.http.get(f"{self.url}/concept").content)
        self._standing = server.get(self.url)["round"]

    @property
    def words(self) -> dict[str, Any]:
        count = len(self._truth)
        return {
            "id": self.id,
            "search": self.url,
            "last_image": count - 50,
            "last_result": count - self.server.get(self.url)["pools"]["irrelevant"] - 50,
            "deep": min(_DEEP, count // 5),
            "middle": count // 2,
            "concept": self._concept,
            "folder": self.example.partition("/")[0],
            "example": self.made.photos / self.example,
            "table": self.table,
            "collection": f"{self.made.photos} --data-dir {self.made.data}",
        }

    def wants(self, path: str) -> bool:
        return bool(self._truth[row_of(path)])

    def round(self) -> None:
        """Post 20 labels, get the next batch, and get the top 100."""
        labels = [
            {"image": image["id"], "label": ("irrelevant", "relevant")[self.wants(image["path"])]}
            for image in self.batch
        ]
        self.server.post(f"{self.url}/labels", {"labels": labels})
        self.batch = self.server.get(f"{self.url}/batch")["items"]
        self.server.get(f"{self.url}/results", limit=100)

    def round_in_python(self) -> None:
        self.search.label({image["path"]: self.wants(image["path"]) for image in self.batch})
        self.search.batch()
        self.search.results(100)

    def draw_box(self) -> None:
        box = {"x": 0.25, "y": 0.25, "width": 0.5, "height": 0.5}
        labels = [{"image": self.start["examples"][0], "label": "relevant", "boxes": [box]}]
        self.server.post(f"{self.url}/labels", {"labels": labels})
        self.server.get(f"{self.url}/batch")

    def sort(self, **more: Any) -> str:
        started = self.server.post(
            "/api/sessions", {"classes": ["other"], "from_searches": [self.id]} | more
        )
        self.server.get(f"/api/sessions/{started['id']}/batch")
        return started["id"]

    def _sort_in_two(self) -> str:
        images = self.server.get("/api/images", limit=_BATCH)["items"]
        others = [image["id"] for image in images if not self.wants(image["path"])]
        return self.sort(class_examples={"other": others})

    def table_of_sorting(self) -> None:
        self.server.http.get(f"/api/sessions/{self._sort_in_two()}/export").raise_for_status()

    def joined_table(self) -> None:
        both = {"search": [self.id, self._sort_in_two()]}
        self.server.http.get("/api/table", params=both).raise_for_status()

    def import_labels(self) -> None:
        parsed(self.server.http.post(f"{self.url}/labels/import", content=self.table.read_bytes()))

    def first_batch(self, **more: Any) -> None:
        """Start another search from the same example."""
        started = self.server.post("/api/sessions", self.start | more)
        self.server.get(f"/api/sessions/{started['id']}/batch")

    @cached_property
    def search(self) -> morelike.Search:
        return self.images.resume(self.id)

    def __enter__(self) -> Self:
        self._before = self.batch, self._search_ids()
        self._scratch = Path(tempfile.mkdtemp(dir=self.made.folder))
        self.output = self._scratch / "output"
        return self

    def __exit__(self, *_: object) -> None:
        """Take back what was done inside."""
        self.batch, earlier = self._before
        for search_id in self._search_ids() - earlier:
            parsed(self.server.http.delete(f"/api/sessions/{search_id}"))
        rounds = self.server.get(self.url)["round"]
        while rounds > self._standing:
            rounds = self.server.post(f"{self.url}/undo")["session"]["round"]
        shutil.rmtree(self._scratch)

    def _search_ids(self) -> set[str]:
        return {search["id"] for search in self.server.items("/api/sessions")}

    def _write_table(self, labels: int, rng: np.random.Generator) -> None:
        """A fifth are matches, if the kind has twice as many. One label in fifty is wrong."""
        count = labels - 3 * _BATCH if labels > 3 * _BATCH else labels
        matches = np.flatnonzero(self._truth)
        some = rng.choice(matches, min(int(_MATCHES_SHARE * count), len(matches) // 2), False)
        rows = np.append(some, rng.choice(np.flatnonzero(~self._truth), count - len(some), False))
        answers = self._truth[rows] ^ (rng.random(count) < _WRONG_SHARE)
        lines = (f"{path_of(row)},{answer}\n" for row, answer in zip(rows, answers, strict=True))
        self.table.write_text("path,label\n" + "".join(lines))


def through_the_page(feature: Feature, taught: Taught, browser: Browser) -> float:
    """The page's own requests to the API, one after another, without its pictures."""
    asked: list[str] = []
    with taught, browser.new_context() as profile:
        taught.round()
        page = profile.new_page()
        page.on("request", lambda sent: sent.resource_type == "fetch" and asked.append(sent.url))
        page.route("**/thumbnail*", lambda route: route.abort())
        page.goto(taught.server.url + feature.page.format(**taught.words), wait_until="networkidle")
    with taught:
        taught.round()
        return seconds(lambda: [taught.server.get(url) for url in asked])


def through_rest(feature: Feature, taught: Taught) -> float:
    with taught:
        if not feature.is_round:
            taught.round()
        if callable(feature.rest):
            return seconds(partial(feature.rest, taught))
        method, path, *body = feature.rest.split(maxsplit=2)
        ask = partial(taught.server.http.request, method, path.format(**taught.words))
        headers = {"Content-Type": "application/json"} if body else {}
        return seconds(lambda: ask(content="".join(body), headers=headers).raise_for_status())


def through_the_command(feature: Feature, taught: Taught) -> float:
    """From starting the process to its end, beside the server."""
    with taught:
        words = feature.command.format(**taught.words, output=taught.output).split()
        run = partial(subprocess.run, env=environment(), capture_output=True, check=True)
        return seconds(partial(run, [*COMMAND, *words]))


def through_python(feature: Feature, taught: Taught) -> float:
    with taught:
        if not feature.is_round:
            taught.round_in_python()
        return seconds(partial(feature.python, taught))
