"""Whether the same model's vectors from two back ends or releases search equally well, and mix.

Usage: python -m benchmarks.model_agreement FOLDER OLD_DATA_DIR NEW_DATA_DIR

FOLDER has a subfolder for each class, whose name gives its phrase. The data folders are copied
before they are opened. The figures are mean average precision, by the model's vectors alone.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

import morelike
from morelike.arrays import Floats, Rows
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, locate


def vectors_in(data: Path, folder: Path, model: str) -> dict[str, Floats]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(data, Path(scratch, "data"))
        with morelike.open(folder, copy, model) as images:
            return dict(zip(*images.vectors(), strict=True))


def from_examples(vectors: Floats, classes: Rows) -> float:
    """Every image is the example once."""
    scores = vectors @ vectors.T
    np.fill_diagonal(scores, -np.inf)
    hits = classes[np.argsort(-scores)[:, :-1]] == classes[:, None]
    precisions = hits.cumsum(axis=1) / np.arange(1, len(vectors))
    return float(precisions.mean(axis=1, where=hits).mean())


def from_phrases(vectors: Floats, classes: Rows, phrases: Floats) -> float:
    truth = classes[:, None] == np.arange(len(phrases))
    return float(average_precision_score(truth, vectors @ phrases.T))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("folder", "old", "new"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    both = [vectors_in(data, options.folder, options.model) for data in (options.old, options.new)]
    paths = sorted(both[0].keys() & both[1].keys())
    old, new = (np.array([vectors[path] for path in paths]) for vectors in both)
    names, classes = np.unique([path.split("/")[0] for path in paths], return_inverse=True)
    mixed = np.where(np.random.default_rng(0).random((len(paths), 1)) < 0.5, old, new)
    model, phrases = Model(locate(options.model, None)), None
    if model.source.has_text:
        phrases = np.array([model.embed_text(f"a photo of {n.replace('_', ' ')}") for n in names])

    cosines = (old * new).sum(axis=1)
    print(f"{len(paths)} images; cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    for name, vectors in {"old": old, "new": new, "mixed": mixed}.items():
        text = "" if phrases is None else f", phrases {from_phrases(vectors, classes, phrases):.4f}"
        print(f"{name:6} examples {from_examples(vectors, classes):.4f}{text}")


if __name__ == "__main__":
    main()
