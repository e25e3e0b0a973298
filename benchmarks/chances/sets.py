"""Labelled sets of vectors, each kept as one .npz file in a work folder."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from morelike.arrays import Block, Floats, Mask, Rows
from morelike.encoders.appearance import BLOCKS
from morelike.learning.index import ExactIndex
from morelike.vectors.vector_file import SideBySide


@dataclass(frozen=True)
class Labelled:
    name: str  # NAME, or NAME-MODEL for the same images under another model
    names: list[str]  # of its classes
    members: Mask  # (classes, images)
    model: Floats
    appearance: Floats | None = None
    phrases: Floats | None = None  # (classes, prompts, columns)
    phrase_logit: tuple[float, float] | None = None
    _whole: dict[str, ExactIndex] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Labelled":
        arrays = dict(np.load(path))
        if "phrase_logit" in arrays:
            arrays["phrase_logit"] = tuple(arrays["phrase_logit"].tolist())
        return cls(path.stem, arrays.pop("names").tolist(), **arrays)

    @property
    def feature_choices(self) -> list[str]:
        """The model's vectors alone stand for imported ones."""
        if self.appearance is None:
            return ["model"]
        return ["model", "both", "both"] + ["appearance"] * 2 * ("-" not in self.name)

    def vectors(self, features: str, rows: Rows | slice = slice(None)) -> SideBySide:
        model = (Block("model", "model", self.model.shape[1]),)
        blocks, arrays = {
            "model": (model, [self.model]),
            "appearance": (BLOCKS, [self.appearance]),
            "both": (BLOCKS + model, [self.appearance, self.model]),
        }[features]
        arrays = tuple(array[rows] for array in arrays)
        return SideBySide(blocks, arrays, len(arrays[0]))

    def index(self, features: str, rows: Rows | None = None) -> ExactIndex:
        if rows is not None and len(rows) < len(self.model):
            return ExactIndex(self.vectors(features, rows), np.ones(len(rows), bool))
        if features not in self._whole:
            self._whole[features] = ExactIndex(
                self.vectors(features), np.ones(len(self.model), bool)
            )
        return self._whole[features]


def clusters(name: str, count: int, classes: int, columns: int, most_noise: float) -> Labelled:
    """A generated set, with classes of Zipf-distributed sizes, from tight to overlapping."""
    rng, sizes = np.random.default_rng(0), 1 / np.arange(1, classes + 1)
    kinds = rng.choice(classes, count, p=sizes / sizes.sum())
    centres = rng.normal(size=(classes, columns))
    spreads = rng.uniform(most_noise * 4 / 13, most_noise, (classes, 1))
    vectors = centres[kinds] + spreads[kinds] * rng.normal(size=(count, columns))
    wanted = np.unique(np.geomspace(1, classes, 30).astype(int)) - 1
    names = [str(kind) for kind in wanted]
    return Labelled(name, names, wanted[:, None] == kinds, vectors.astype(np.float32))


def overlapping(name: str, classes: int, columns: int, noise: float) -> Labelled:
    """Classes in noise that hides their outlines. Phrases point near their centres."""
    rng = np.random.default_rng(columns)
    kinds, centres = rng.integers(classes, size=1500), rng.normal(size=(classes, columns))
    centres *= rng.uniform(0.7, 1.4, (classes, 1))
    vectors = centres[kinds] + noise * rng.normal(size=(len(kinds), columns))
    phrases = centres[:, None] + 0.5 * rng.normal(size=(classes, 2, columns))
    phrases = (phrases / np.linalg.norm(phrases, axis=2, keepdims=True)).astype(np.float32)
    names, members = list(map(str, range(classes))), np.arange(classes)[:, None] == kinds
    return Labelled(name, names, members, vectors.astype(np.float32), phrases=phrases)


def sets_in(work: Path) -> dict[str, Labelled]:
    generated = [
        clusters("clusters", 40_000, 150, 48, 1.3),
        overlapping("overlapping-16", 12, 16, 1.3),
        overlapping("overlapping-64", 30, 64, 2.2),
        overlapping("overlapping-128", 20, 128, 3.5),
    ]
    return {
        each.name: each for each in [*map(Labelled.read, sorted(work.glob("*.npz"))), *generated]
    }


def source_of(name: str) -> str:
    """Sets with the same source are held out together."""
    return name.partition("-")[0]
