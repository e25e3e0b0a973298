"""Small made-up photographs: each seed gives another picture, and each tint a kind of them."""

import struct

import numpy as np
from PIL import Image, ImageFilter

TINTS = {"red": (200, 50, 40), "green": (50, 170, 60), "blue": (40, 70, 200)}


def picture(seed, tint="red", size=(96, 64)):
    rng = np.random.default_rng([seed, *TINTS[tint]])
    patches = np.add(TINTS[tint], rng.normal(0, 45, (4, 6, 1)) + rng.normal(0, 12, (4, 6, 3)))
    image = Image.fromarray(patches.clip(0, 255).astype(np.uint8))
    return image.resize(size, Image.Resampling.NEAREST).filter(ImageFilter.GaussianBlur(1))


def save(path, image, taken=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if taken:
        options["exif"] = exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = taken
    image.save(path, **options)
    return path


def write_photos(folder, each=12):
    """Write `each` pictures of every tint, as red/0.jpg and so on, taken a day apart."""
    for tint in TINTS:
        for n in range(each):
            taken = f"2020:{1 + n // 28:02}:{1 + n % 28:02} 12:00:00"
            save(folder / tint / f"{n}.jpg", picture(n, tint), taken)
    return folder


def add_photos(folder, seeds):
    for seed in seeds:
        save(folder / "more" / f"{seed}.jpg", picture(1000 + seed, list(TINTS)[seed % 3]))


def write_comment(path, words=b"five stars"):
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xfe" + struct.pack(">H", len(words) + 2) + words + data[2:])
