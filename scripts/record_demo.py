"""Record a real search on the sample images, as docs/images/demo.webp and screenshot.jpg.

Usage: python -m scripts.record_demo
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.chromium import chromium
from tests.browser.tab import Tab
from tests.server import Server

_IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
_WANTED, _ROUNDS = "galaxies", 3
_WINDOW, _RECORDED = {"width": 1280, "height": 800}, (960, 600)
_LOADED = "() => [...document.images].every((image) => image.complete || image.loading === 'lazy')"


def search(tab: Tab, server: Server) -> list[tuple[Image.Image, int]]:
    """Return the frames, each with its milliseconds."""
    frames = []

    def shoot(milliseconds: int) -> Image.Image:
        tab.page.wait_for_load_state("networkidle")
        tab.until(lambda: tab.page.evaluate(_LOADED))
        tab.page.wait_for_timeout(600 if milliseconds > 500 else 150)
        frame = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
        frames.append((frame.resize(_RECORDED, Image.Resampling.LANCZOS), milliseconds))
        return frame

    tab.home(server, f"?folder={_WANTED}")
    shoot(1000)
    tab.tile(1).click()
    shoot(1000)
    tab.button("Find more like this").click()
    for number in range(1, _ROUNDS + 1):
        tab.wait_for_round(number)
        shoot(1100)
        for place, path in enumerate(tab.paths()):
            if path.startswith(f"{_WANTED}/"):
                tab.tile(place).click()
                shoot(250)
        tab.page.mouse.move(0, 0)
        tab.page.evaluate("scrollTo(0, 0)")
        marked = shoot(800)
        if number == 1:
            marked.save(_IMAGES / "screenshot.jpg", quality=85)
        tab.button("Submit").click()
    tab.wait_for_round(_ROUNDS + 1)
    tab.press("2")
    tab.page.wait_for_url("**/results*")
    tab.wait_until_shown()
    shoot(3500)
    return frames


def main() -> None:
    _IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as data,
        Server(None, Path(data), quiet=True) as server,
        chromium() as browser,
    ):
        tab = Tab(browser.new_context(viewport=_WINDOW, locale="en-GB"), [])
        (first, *rest), durations = zip(*search(tab, server), strict=True)
    first.save(_IMAGES / "demo.webp", append_images=rest, duration=durations, quality=70, loop=0)


if __name__ == "__main__":
    main()
