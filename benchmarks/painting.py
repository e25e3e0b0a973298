"""From submitting a batch to the next one painted, beside the server's own time for that.

Usage: python -m benchmarks.painting FOLDER ...

The server's time is that of the same labels and batch over the API. Thumbnails start uncached.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.browser.chromium import chromium
from tests.browser.tab import Tab
from tests.searching import Search, ids
from tests.server import Server

from .classed import folders_given
from .timing import compare, seconds

_SEARCHES, _ROUNDS, _ALLOWANCE = 10, 4, 0.1
_LOOKING_MS = 1500  # far less than a person needs for 20 pictures

# Ends in the frame after the one in which every picture of another batch has been decoded.
_SUBMIT = """async (button) => {
  const shown = () => [...document.querySelectorAll("#grid .tile")];
  const before = shown()[0].dataset.id, began = performance.now();
  const onScreen = (image) => image.getBoundingClientRect().top < innerHeight;
  button.click();
  const frame = () => new Promise(requestAnimationFrame);
  while (!shown().length || shown()[0].dataset.id === before) await frame();
  const images = [...document.querySelectorAll("#grid img")].filter(onScreen);
  await Promise.all(images.map((image) => image.decode()));
  await frame();
  return (performance.now() - began) / 1000;
}"""


def in_the_browser(tab: Tab, search: Search, wanted: str) -> list[float]:
    tab.open(search)
    times = []
    for _ in range(_ROUNDS):
        tab.press("ArrowRight", "Home", *("ny"[path.startswith(wanted)] for path in tab.paths()))
        tab.page.wait_for_timeout(_LOOKING_MS)
        times.append(tab.button("Submit").evaluate(_SUBMIT))
    return times


def over_the_api(search: Search, wanted: str) -> list[float]:
    def one_round(batch: list[dict[str, str]]) -> None:
        search.mark(
            {i["id"]: ("irrelevant", "relevant")[i["path"].startswith(wanted)] for i in batch}
        )
        search.batch()

    return [seconds(partial(one_round, search.batch())) for _ in range(_ROUNDS)]


def measure(server: Server, tab: Tab) -> None:
    images, painted, served = ids(server), [], []
    for seed, path in enumerate(np.random.default_rng(0).choice(sorted(images), _SEARCHES)):
        wanted, start = path.partition("/")[0] + "/", {"examples": [images[path]], "seed": seed}
        painted += in_the_browser(tab, Search(server, **start), wanted)
        served += over_the_api(Search(server, **start), wanted)
    own = float(np.median(served))
    compare("submit to painted, median", float(np.median(painted)), "the server's own time", own)
    for name, share in (("median", 0.5), ("95th percentile", 0.95)):
        taken, allowed = np.quantile(painted, share), 2 * np.quantile(served, share) + _ALLOWANCE
        compare(name, taken, "twice the server's, plus 100 ms", allowed)


def main() -> None:
    for folder in folders_given(__doc__).folders:
        with (
            tempfile.TemporaryDirectory() as data,
            Server(folder, Path(data), quiet=True) as server,
            chromium() as browser,
        ):
            measure(server, Tab(browser.new_context(viewport={"width": 1440, "height": 900}), []))


if __name__ == "__main__":
    main()
