"""Concepts of colour that cut across classes: with the model on, beside colour and texture alone.

Usage: python -m benchmarks.colour_concepts FOLDER ... [--work FOLDER]

A concept is the 8% of the pictures with the most strongly coloured pixels of one hue.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from morelike.arrays import Rows
from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.evaluation.classes import Classes
from morelike.evaluation.metrics import Estimate
from morelike.evaluation.simulation import Protocol, Scores, simulate, users_with_examples
from morelike.indexing.collection import Collection
from morelike.learning.options import Options

from .classed import folders_given, opened

_HUES = {"red": (358, 18), "yellow": (55, 15), "green": (120, 50), "blue": (225, 35)}  # ± degrees
_SHARE, _SEARCHES = 0.08, 200


def coloured_shares(path: Path) -> list[float]:
    small = Image.open(path).convert("RGB").resize((48, 48)).convert("HSV")
    hue, saturation, value = np.asarray(small).transpose(2, 0, 1) / 255
    strong = (saturation > 0.4) & (value > 0.25)
    return [
        (strong & (abs((360 * hue - middle + 180) % 360 - 180) < reach)).mean()
        for middle, reach in _HUES.values()
    ]


def final_precisions(collection: Collection) -> Scores:
    snapshot = collection.snapshots.current()
    images = sorted(
        collection.catalog.images(np.flatnonzero(snapshot.usable)), key=lambda i: i.path
    )
    rows: Rows = np.array([image.row for image in images])
    shares = np.array([coloured_shares(collection.root / image.path) for image in images])
    most = rows[np.argsort(-shares, axis=0, kind="stable")[: round(_SHARE * len(rows))]]
    classes = Classes(dict(zip(_HUES, most.T, strict=True)), snapshot.usable)
    users, protocol = users_with_examples(classes, _SEARCHES, 0), Protocol(3, 10, 0, 20)
    scores = simulate(
        snapshot.index, snapshot.regions, classes, users, {"": Options()}, protocol, lambda: None
    )
    return scores[""][:, -1, 0]


def main() -> None:
    given = folders_given(__doc__)
    for folder in given.folders:
        found = []
        for model in ("none", DEFAULT_MODEL):
            with opened(folder, given.work, model) as collection:
                found.append(final_precisions(collection))
        without, with_model = found
        print(
            f"{folder.name}, mAP after three rounds: {with_model.mean():.3f}; without the model: "
            f"{without.mean():.3f}; paired difference {Estimate.of(with_model - without):+.3f}"
        )


if __name__ == "__main__":
    main()
