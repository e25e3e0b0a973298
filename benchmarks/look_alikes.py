"""Collections whose pictures look alike, of which none is a copy of another."""

import io
import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.shots import shoot

_FRAMES_A_VIEW, _EMPTY_SHARE = 25, 0.3
_LETTERS = list("eeeetttaaaoooiinnsshhrrddllcumwfgypbvk")


def frames(photos: list[Path], rng: np.random.Generator) -> Iterator[Image.Image]:
    """Of fixed cameras. Most have a thing in view, and the others differ by noise and light."""
    while True:
        view = _any(photos, rng).resize((656, 496), Image.Resampling.LANCZOS)
        for _ in range(_FRAMES_A_VIEW):
            scene = view if rng.random() < _EMPTY_SHARE else _with_thing(view, photos, rng, 0.08)
            yield Image.open(io.BytesIO(shoot(scene, rng, shake=0, turn=0)))


def objects(photos: list[Path], rng: np.random.Generator) -> Iterator[Image.Image]:
    """A small thing on white, as in a catalogue."""
    for at in rng.permutation(len(photos)):
        yield _with_thing(Image.new("RGB", (600, 600), "white"), [photos[at]], rng, 0.12, 0.22)


def pages(_: list[Path], rng: np.random.Generator) -> Iterator[Image.Image]:
    """Made-up words in one layout, half of them in short paragraphs and half in hardly any."""
    font = ImageFont.load_default(15)
    while True:
        lines, longest = [], rng.choice([110, 1500])
        while len(lines) < 40:
            lengths = rng.integers(2, 10, rng.integers(20, longest))
            lines += [
                *textwrap.wrap(" ".join("".join(rng.choice(_LETTERS, n)) for n in lengths), 85),
                "",
            ]
        page = Image.new("RGB", (700, 990), (250, 250, 246))
        ImageDraw.Draw(page).text((60, 70), "\n".join(lines[:40]), "black", font, spacing=7)
        yield page


KINDS = {kind.__name__: kind for kind in (frames, objects, pages)}


def _any(photos: list[Path], rng: np.random.Generator) -> Image.Image:
    return Image.open(photos[rng.integers(len(photos))]).convert("RGB")


def _with_thing(
    ground: Image.Image, photos: list[Path], rng: np.random.Generator, least: float, rim: float = 0
) -> Image.Image:
    """An oval or a box cut from a photo, from `least` to 0.3 of the width, and off the `rim`."""
    size = (rng.uniform(least, 0.3) * ground.width * np.array([1, rng.uniform(0.6, 1.2)])).astype(
        int
    )
    outline = Image.new("L", tuple(size))
    draw = ImageDraw.Draw(outline)
    (draw.ellipse if rng.random() < 0.7 else draw.rectangle)((2, 2, *(size - 3)), 255)
    margin = rim * np.array(ground.size)
    corner = rng.uniform(margin, ground.size - size - margin).astype(int)
    ground = ground.copy()
    thing = _any(photos, rng).resize(outline.size)
    ground.paste(thing, tuple(corner), outline.filter(ImageFilter.GaussianBlur(1)))
    return ground
