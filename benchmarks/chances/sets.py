"""Labelled sets of vectors, each kept as one .npz file in a work folder."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from morelike.arrays import Block, Floats, Mask, Rows
from morelike.encoders.appearance import BLOCKS
from morelike.learning.index import ExactIndex
from morelike.learning.regions.sample import RegionSample
from morelike.learning.regions.source import Regions
from morelike.vectors.vector_file import SideBySide

BOXED_STARTS = 3  # of each class: its first members
_THIRDS = 3
_GRID = np.array([[x, y, 1, 1] for x in range(3) for y in range(3)], np.float32) / 3


class HeldRegions:
    """A `RegionSource` over some rows of arrays in memory."""

    def __init__(self, vectors: Floats, boxes: Floats, rows: Rows) -> None:
        self._vectors, self._boxes, self._rows = vectors, boxes, rows
        self.counts = np.full(len(rows), vectors.shape[1])
        self.always_scored = np.ones(len(rows), bool)

    @cached_property
    def sample(self) -> RegionSample | None:
        return RegionSample.of(self, np.arange(len(self._rows)))

    def read(self, rows: Rows, direction: Floats | None = None) -> Regions:
        rows, (_, count, size) = self._rows[rows], self._vectors.shape
        if direction is None:
            values = self._vectors[rows].reshape(-1, size)
        else:
            values = np.array([self._vectors[row] @ direction for row in rows], np.float32).ravel()
        owners, boxes = np.repeat(np.arange(len(rows)), count), self._boxes[rows].reshape(-1, 4)
        return Regions(owners, values, boxes, np.zeros(len(owners), bool))


@dataclass(frozen=True)
class Labelled:
    name: str  # NAME, or NAME-MODEL for the same images under another model
    names: list[str]  # of its classes
    members: Mask  # (classes, images)
    model: Floats
    appearance: Floats | None = None
    phrases: Floats | None = None  # (classes, prompts, columns)
    phrase_logit: tuple[float, float] | None = None
    regions: Floats | None = None  # (images, regions, columns)
    region_boxes: Floats | None = None
    places: Floats | None = None  # (classes, images, 4): the box that a person would draw
    cut_outs: Floats | None = None  # (classes, BOXED_STARTS, columns): what those boxes hold
    _whole: dict[str, ExactIndex] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Labelled":
        arrays = dict(np.load(path))
        if "phrase_logit" in arrays:
            arrays["phrase_logit"] = tuple(arrays["phrase_logit"].tolist())
        if "regions" in arrays:
            arrays["regions"] = arrays["regions"].astype(np.float32)
        return cls(path.stem, arrays.pop("names").tolist(), **arrays)

    @property
    def feature_choices(self) -> list[str]:
        """The model's vectors alone stand for imported ones."""
        if self.appearance is None:
            return ["model"]
        return ["model", "both", "both"] + ["appearance"] * 2 * ("-" not in self.name)

    @property
    def with_model(self) -> str:
        return "model" if self.appearance is None else "both"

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

    def source(self, rows: Rows | None = None) -> HeldRegions:
        if rows is not None and len(rows) < len(self.model):
            return HeldRegions(self.regions, self.region_boxes, rows)
        return self._all_regions

    @cached_property
    def _all_regions(self) -> HeldRegions:
        return HeldRegions(self.regions, self.region_boxes, np.arange(len(self.model)))

    def third(self, first: int) -> "Labelled":
        """The same images with every third class, so that the others can be held out."""
        by_class = ("names", "members", "phrases", "places", "cut_outs")
        given = {name: getattr(self, name) for name in by_class}
        some = {name: each[first::_THIRDS] for name, each in given.items() if each is not None}
        source, *model = self.name.partition("-")
        return replace(self, name="".join([f"{source}{first + 1}", *model]), **some)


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
    """Classes in noise that hides their outlines. Phrases point near their centres.

    An image's class shows in all of its regions, as a landscape's does.
    """
    rng = np.random.default_rng(columns)
    kinds, centres = rng.integers(classes, size=1500), rng.normal(size=(classes, columns))
    centres *= rng.uniform(0.7, 1.4, (classes, 1))
    vectors = centres[kinds] + noise * rng.normal(size=(len(kinds), columns))
    phrases = centres[:, None] + 0.5 * rng.normal(size=(classes, 2, columns))
    names, members = list(map(str, range(classes))), np.arange(classes)[:, None] == kinds
    regions = vectors[:, None] + noise * rng.normal(size=(len(kinds), len(_GRID), columns))
    return Labelled(
        name,
        names,
        members,
        vectors.astype(np.float32),
        phrases=_unit(phrases),
        regions=regions.astype(np.float32),
        region_boxes=np.tile(_GRID, (len(kinds), 1, 1)),
        places=np.tile(_GRID[4], (classes, len(kinds), 1)),
    )


def things(name: str, count: int, kinds: int, columns: int, hint: float) -> Labelled:
    """Each image has a setting, and two things in a region each, which its whole vector hints at.

    Kinds are rare or common, and plain to see or faint.
    """
    rng, images = np.random.default_rng(columns), np.arange(count)[:, None]

    def noise(*shape: int) -> Floats:
        return rng.normal(size=(*shape, columns)) / columns**0.5

    looks, settings = noise(kinds), noise(20)[rng.integers(20, size=count)]
    shares = 1 / np.arange(3, kinds + 3)
    held = rng.choice(kinds, (count, 2), p=shares / shares.sum())
    where = rng.random((count, len(_GRID))).argsort(axis=1)[:, :2]
    sizes = rng.uniform(0.4, 1.4, kinds)[held] * rng.lognormal(0, 0.25, held.shape)
    seen = sizes[..., None] * (looks[held] + 0.5 * noise(count, 2))
    regions = 0.6 * settings[:, None] + 0.7 * noise(count, len(_GRID))
    regions[images, where] += seen
    places = np.zeros((kinds, count, 4), np.float32)
    places[held, images] = _GRID[where]
    return Labelled(
        name,
        list(map(str, range(kinds))),
        places.any(axis=2),
        _unit(settings + hint * seen.sum(axis=1) + 0.7 * noise(count)),
        phrases=_unit(looks[:, None] + 0.6 * noise(kinds, 2)),
        regions=_unit(regions),
        region_boxes=np.tile(_GRID, (count, 1, 1)),
        places=places,
    )


def _unit(vectors: np.ndarray) -> Floats:
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def sets_in(work: Path) -> dict[str, Labelled]:
    """A set of objects' boxes comes in thirds: NAME1, NAME2 and NAME3."""
    sets = [
        clusters("clusters", 40_000, 150, 48, 1.3),
        overlapping("overlapping-16", 12, 16, 1.3),
        overlapping("overlapping-64", 30, 64, 2.2),
        overlapping("overlapping-128", 20, 128, 3.5),
        things("things-64", 8000, 150, 64, 0.5),
        things("things-96", 600, 40, 96, 0.15),
        things("things-128", 2000, 80, 128, 0.3),
    ]
    for each in map(Labelled.read, sorted(work.glob("*.npz"))):
        sets += [each] if each.cut_outs is None else map(each.third, range(_THIRDS))
    return {each.name: each for each in sets}


def source_of(name: str) -> str:
    """Sets with the same source are held out together."""
    return name.partition("-")[0]
