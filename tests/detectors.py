"""Pictures with a white patch in a known place, and the files that a detector would write."""

import json

import numpy as np
from PIL import Image

from tests.pictures import picture

PATCH = (0.5, 0.125, 0.25, 0.25)
_STORED = {  # for each EXIF orientation, what undoes it
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def with_patch(seed, tint="red", size=(192, 128)):
    image = picture(seed, tint, size)
    x, y, width, height = (np.array(PATCH) * (size * 2)).astype(int).tolist()
    image.paste("white", (x, y, x + width, y + height))
    return image


def save_turned(path, image, orientation):
    """So that it looks like `image` once its orientation is followed."""
    exif = Image.Exif()
    exif[0x0112] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    stored = image.transpose(_STORED[orientation]) if orientation > 1 else image
    stored.save(path, exif=exif, quality=95)


def patch_in(image):
    """x, y, width and height in pixels, as the image is given."""
    white = np.asarray(image.convert("RGB")).min(axis=2) > 225
    (xs,), (ys,) = np.nonzero(white.sum(axis=0) > 4), np.nonzero(white.sum(axis=1) > 4)
    return [int(n) for n in (xs[0], ys[0], len(xs), len(ys))]


def megadetector(found, **more):
    """`found` maps each path to its (category, confidence, box)s, or to None for a failure."""
    images = [
        {"file": path, "failure": "image access failure"}
        if boxes is None
        else {
            "file": path,
            "detections": [{"category": c, "conf": conf, "bbox": box} for c, conf, box in boxes],
        }
        for path, boxes in found.items()
    ]
    names = {"1": "animal", "2": "person", "3": "vehicle"}
    return json.dumps({"images": images, "detection_categories": names} | more).encode()


def coco(found):
    """`found` maps each path to its size, and its (category, box in pixels)s."""
    names = sorted({name for _, boxes in found.values() for name, _ in boxes})
    return {
        "images": [
            {"id": n, "file_name": path, "width": size[0], "height": size[1]}
            for n, (path, (size, _)) in enumerate(found.items())
        ],
        "annotations": [
            {"image_id": n, "category_id": names.index(name), "bbox": box, "segmentation": [[1, 2]]}
            for n, (_, boxes) in enumerate(found.values())
            for name, box in boxes
        ],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
    }
