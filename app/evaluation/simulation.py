"""Simulated users, who search for one class each through the product's own round."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask
from ..learning.cut import Cut
from ..learning.index import Index
from ..learning.options import Options
from ..learning.regions.source import RegionSource
from ..learning.round import Evidence, Round
from .classes import Classes
from .metrics import average_precision, matthews, precision_at, recall

MEASURES = ("map", "precision", "recall", "mcc", "milliseconds")

Scores = NDArray[np.float64]  # the last axis follows MEASURES


@dataclass(frozen=True)
class Protocol:
    rounds: int
    batch_size: int
    wrong_labels: float  # the chance that a user gets an image wrong
    k: int


@dataclass(frozen=True)
class User:
    wanted: str  # a class
    seed: int
    example: int | None = None
    phrase: Floats | None = None
    phrase_logit: tuple[float, float] | None = None


def users_with_examples(classes: Classes, count: int, seed: int) -> list[User]:
    """Draw examples at random: none twice before all have had a turn."""
    rng = np.random.default_rng(seed)
    starts = [(name, int(row)) for name, rows in classes.members.items() for row in rows]
    drawn = [starts[at] for at in np.resize(rng.permutation(len(starts)), count)]
    return [User(name, int(rng.integers(2**31)), example=row) for name, row in drawn]


def users_with_phrases(
    phrases: Mapping[str, Floats], seed: int, logit: tuple[float, float] | None = None
) -> list[User]:
    rng = np.random.default_rng(seed)
    return [User(name, int(rng.integers(2**31)), None, phrases[name], logit) for name in phrases]


def simulate(
    index: Index,
    regions: RegionSource | None,
    classes: Classes,
    users: list[User],
    contenders: Mapping[str, Options],
    protocol: Protocol,
    advance: Callable[[], None],
) -> dict[str, Scores]:
    """Return (users, rounds + 1, measures) for each contender. All of them meet the same users."""
    runs: dict[str, list[Scores]] = {name: [] for name in contenders}
    for user in users:
        for name, options in contenders.items():
            runs[name].append(_search(index, regions, classes, user, options, protocol))
            advance()
    return {name: np.stack(scores) for name, scores in runs.items()}


def _search(
    index: Index,
    regions: RegionSource | None,
    classes: Classes,
    user: User,
    options: Options,
    protocol: Protocol,
) -> Scores:
    options = replace(options, batch_size=protocol.batch_size, seed=user.seed)
    known, total = classes.known, int(np.count_nonzero(classes.known))
    truth = np.zeros_like(known)
    truth[classes.members[user.wanted]] = True
    mistaken = np.random.default_rng(user.seed).random(len(truth)) < protocol.wrong_labels
    answers = np.where(truth != mistaken, 1, -1)
    marks = np.zeros(len(truth), np.int64)
    if user.example is not None:
        marks[user.example] = 1
    scores = []
    for _ in range(protocol.rounds + 1):
        began, rows = time.perf_counter(), np.flatnonzero(marks)
        evidence = Evidence(rows, marks[rows], (), user.phrase, user.phrase_logit)
        current = Round(index, evidence, options, known, regions)
        ranked, _ = current.ranking(total)
        batch = current.batch(known & (marks == 0))
        milliseconds = 1000 * (time.perf_counter() - began)
        matches = np.zeros_like(known)
        matches[current.matches(Cut(current.calibrated.cut("balanced")))[0]] = True
        hits = truth[ranked[np.argsort(-marks[ranked], kind="stable")]]
        scores.append([*_measure(hits, matches[known], truth[known], protocol.k), milliseconds])
        marks[batch] = answers[batch]
    return np.array(scores)


def _measure(hits: Mask, matches: Mask, truth: Mask, k: int) -> tuple[float, ...]:
    return (
        average_precision(hits, int(np.count_nonzero(truth))),
        precision_at(hits, k),
        recall(matches, truth),
        matthews(matches, truth),
    )
