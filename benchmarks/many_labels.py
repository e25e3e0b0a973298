"""18,000 labels beside 2,000, when none and when 5% of them are wrong.

Usage: python -m benchmarks.many_labels LETTERS FOLDER ...

LETTERS is UCI's letter-recognition.data. Each folder of classes gives 22,500 random crops, and the
crops of a fifth of its pictures are held out. Labels are drawn at random, and quality is measured
on what is held out. A round's time is that of learning and of scoring the whole collection.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from morelike.arrays import Block, Floats, Mask, Rows
from morelike.encoders import appearance
from morelike.evaluation.metrics import average_precision
from morelike.learning.index import ExactIndex, Index
from morelike.learning.options import Options
from morelike.learning.round import Evidence, Round
from morelike.vectors.vector_file import SideBySide

_FEW, _MANY, _SIZE, _CONCEPTS = 2000, 18_000, 22_500, 5


@dataclass(frozen=True)
class Data:
    name: str
    blocks: tuple[Block, ...]
    vectors: Floats
    classes: Rows
    held_out: Mask


def clusters(rng: np.random.Generator) -> Data:
    classes = rng.integers(100, size=_SIZE)
    vectors = rng.normal(size=(100, 384))[classes] + rng.normal(0, 1.5, (_SIZE, 384))
    blocks = (Block("model", "model", 384),)
    return Data("clusters", blocks, vectors.astype("f4"), classes, np.arange(_SIZE) >= _MANY)


def letters(path: Path) -> Data:
    table = np.loadtxt(path, str, delimiter=",")
    classes, blocks = np.unique(table[:, 0], return_inverse=True)[1], (Block("model", "model", 16),)
    held_out = np.arange(len(table)) >= _MANY
    return Data("letters", blocks, table[:, 1:].astype("f4"), classes, held_out)


def crops(folder: Path, rng: np.random.Generator) -> Data:
    files = sorted(folder.glob("*/*"))
    sources, vectors = np.arange(_SIZE) * len(files) // _SIZE, []
    for number, file in enumerate(files):
        picture = Image.open(file).convert("RGB")
        for _ in range(np.count_nonzero(sources == number)):
            size = rng.uniform(0.4, 0.8) * np.array(picture.size)
            corner = rng.random(2) * (picture.size - size)
            vectors.append(appearance.describe(picture.crop((*corner, *(corner + size)))))
    classes = np.unique([file.parent.name for file in files], return_inverse=True)[1][sources]
    return Data(folder.name, appearance.BLOCKS, np.array(vectors, "f4"), classes, sources % 5 == 0)


def trial(index: Index, truth: Mask, held_out: Mask, wrong: float, seed: int) -> Iterator[float]:
    rng = np.random.default_rng(seed)
    order, slipped = rng.permutation(np.flatnonzero(~held_out)), rng.random(len(truth)) < wrong
    labels, wanted = np.where(truth != slipped, 1, -1), truth[held_out]
    for count in (_FEW, _MANY):
        rows, began = np.sort(order[:count]), time.process_time()
        taught = Round(index, Evidence(rows, labels[rows]), Options(seed=seed), np.ones_like(truth))
        scores = taught.scores(np.arange(len(truth)))[held_out]
        yield time.process_time() - began
        yield 2 * np.count_nonzero(wanted[scores > 0]) / (wanted.sum() + (scores > 0).sum())
        yield average_precision(wanted[np.argsort(-scores)], int(wanted.sum()))
    doubted = taught.doubts()[0]
    yield slipped[doubted].sum() / max(slipped[rows].sum(), 1)
    yield slipped[doubted[:100]].sum() / 100


def measure(data: Data) -> None:
    count, kinds = len(data.classes), data.classes.max() + 1
    index = ExactIndex(SideBySide(data.blocks, (data.vectors,), count), np.ones(count, bool))
    for chosen in (1, round(0.4 * kinds)):
        drawn = [np.random.default_rng(n).permutation(kinds) for n in range(_CONCEPTS)]
        wanted = [some[:chosen] for some in drawn] if chosen > 1 else drawn[0][:_CONCEPTS]
        truths = [np.isin(data.classes, some) for some in wanted]
        for wrong in (0, 0.05):
            runs = [list(trial(index, t, data.held_out, wrong, n)) for n, t in enumerate(truths)]
            few_time, few_f1, few_ap, seconds, f1, ap, listed, first = np.mean(runs, axis=0)
            print(
                f"{data.name}, {np.mean(truths):.0%} match, {wrong:.0%} wrong: "
                f"F1 {few_f1:.3f} → {f1:.3f} (worst change {min(r[4] - r[1] for r in runs):+.3f}); "
                f"AP {few_ap:.3f} → {ap:.3f}; {seconds:.2f} CPU s, ratio {seconds / few_time:.1f}"
                + (f"; slips listed {listed:.0%}, of the first 100 {first:.0%}" if wrong else ""),
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("letters", type=Path)
    parser.add_argument("folders", nargs="*", type=Path)
    given, rng = parser.parse_args(), np.random.default_rng(0)
    measure(clusters(rng))
    measure(letters(given.letters))
    for folder in given.folders:
        measure(crops(folder, rng))


if __name__ == "__main__":
    main()
