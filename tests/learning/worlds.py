"""Made-up collections whose right answers are known."""

import numpy as np

from morelike.arrays import Block
from morelike.learning.evidence import Example
from morelike.learning.index import ExactIndex
from morelike.learning.options import Options
from morelike.learning.round import Evidence, Round
from morelike.vectors.vector_file import SideBySide

BLOCKS = (Block("a", "colour", 12), Block("b", "texture", 12), Block("c", "model", 24))


class World:
    """Each image has a kind in every block, and the kinds of two blocks are unrelated."""

    def __init__(self, count=600, blocks=BLOCKS, kinds=8, noise=0.6, seed=0):
        rng = np.random.default_rng(seed)
        self.kinds = {block.family: rng.integers(kinds, size=count) for block in blocks}
        self.centres = {block.family: rng.normal(size=(kinds, block.size)) for block in blocks}
        raw = np.hstack([self.centres[family][kind] for family, kind in self.kinds.items()])
        self.raw = (raw + noise * rng.normal(size=raw.shape)).astype(np.float32)
        self.vectors, self.everything = SideBySide(blocks, (self.raw,), count), np.ones(count, bool)
        self.index = ExactIndex(self.vectors, self.everything)

    def phrase_for(self, kind):
        centre = self.centres["model"][kind]
        return (centre / np.linalg.norm(centre)).astype(np.float32)

    def round(self, marks, phrase=None, examples=(), allowed=None, index=None, **options):
        rows = np.array(sorted(marks), np.int64)
        examples = [Example(vector) for vector in examples]
        evidence = Evidence(rows, np.array([marks[r] for r in rows], np.int64), examples, phrase)
        allowed = self.everything if allowed is None else allowed
        return Round(
            index or self.index, evidence, Options(**{"batch_size": 10} | options), allowed
        )

    def batch(self, marks, **how):
        askable = self.everything.copy()
        askable[list(marks)] = False
        return self.round(marks, **how).batch(askable)

    def teach(self, truth, rounds=3, marks=None, **how):
        marks = {int(truth.argmax()): 1} if marks is None else dict(marks)
        for _ in range(rounds):
            marks |= {int(row): 1 if truth[row] else -1 for row in self.batch(marks, **how)}
        return marks


def precision(round, truth):
    """The share of matches among as many results as there are matches."""
    return truth[round.ranking(int(truth.sum()))[0]].mean()
