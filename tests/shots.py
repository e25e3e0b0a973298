"""Shots of one scene as a camera would take them, and small things that change the scene."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

MARGIN = 8


def shoot(scene, rng, noise=3.0, shake=3.0, turn=0.1, drift=0.08, quality=88):
    """Return a JPEG's bytes. Shake is in pixels, the turn in degrees, drift a share of exposure."""
    moved = scene.rotate(
        rng.uniform(-turn, turn),
        Image.Resampling.BICUBIC,
        translate=tuple(rng.uniform(-shake, shake, 2)),
    ).crop((MARGIN, MARGIN, scene.width - MARGIN, scene.height - MARGIN))
    gains = (1 + rng.uniform(-drift, drift)) * (1 + rng.uniform(-drift, drift, 3) / 8)
    pixels = np.asarray(moved, np.float32) * gains
    pixels += noise * rng.standard_normal(pixels.shape, np.float32)
    file = io.BytesIO()
    Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8)).save(
        file, "JPEG", quality=quality
    )
    return file.getvalue()


def with_animal(scene, rng, length=24, contrast=25, camouflaged=False):
    """An oval, lighter or darker than its ground by `contrast`, or cut from the ground nearby."""
    height, room = length * 2 // 3, 2 * MARGIN
    x = int(rng.integers(room, scene.width - room - 2 * length))
    y = int(rng.integers(room, scene.height - room - height))
    start = x + length * camouflaged
    coat = np.asarray(scene.crop((start, y, start + length, y + height)), np.float32)
    coat = coat[::-1] if camouflaged else coat + (contrast if coat.mean() < 128 else -contrast)
    outline = Image.new("L", (length, height))
    ImageDraw.Draw(outline).ellipse((0, 0, length - 1, height - 1), fill=255)
    changed = scene.copy()
    changed.paste(Image.fromarray(coat.clip(0, 255).astype(np.uint8)), (x, y), outline)
    return changed


def form(word, size=(850, 1100), font_size=16):
    """A page of text, of which only this word varies."""
    page = Image.new("RGB", size, (246, 246, 242))
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(font_size)
    draw.rectangle((40, 30, size[0] - 40, 90), fill=(60, 70, 110))
    for line, y in enumerate(range(120, size[1] - 60, 2 * font_size)):
        last = word if line == 5 else "received"
        draw.text((50, y), f"Item {line * 37} of the order was checked and {last}", "black", font)
    return page
