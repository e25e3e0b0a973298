"""Measure the matches: F1, absent subjects, the advice to stop, and the chances' reliability.

Usage: python -m benchmarks.chances.report WORK SET ... [--diagram FILE.svg]

Each set is judged by the calibrator that never saw it (see benchmarks.chances.fit), which also
guides the batches, and by the shipped one, which did.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from morelike.arrays import Floats, Mask, Rows
from morelike.evaluation.curves import COLOURS, to_svg
from morelike.learning.calibrator import Calibrator, shipped
from morelike.learning.chances import Chances
from morelike.learning.options import Options

from .searches import Task, at_prevalence, box_start
from .sets import BOXED_STARTS, Labelled, sets_in
from .states import State, kept, states_of

_FEATURES = {"model": "both", "no model": "appearance"}
_EXAMPLES, _LONG, _UNEVEN = 100, 40, 20
_POOR, _GOOD, _LEAST_CHANCE = 0.8, 0.95, 0.05
_MOST_SHARE, _SMALL = 0.3, 0.03  # of the pictures that hold a kind, and of a picture that it covers
_TAKEN_OUT, _OBJECTS = "absent: its class taken out", "objects"
_DRAWN = (*_FEATURES, "all, box", "small, box")

Cases = dict[str, list[State]]
Rounds = list[tuple[State, Chances]]
Judged = dict[str, Rounds]


def by_phrase(
    images: Labelled, phrase: Floats, truth: Mask, rows: Rows, rounds: int, seed: int = 0
) -> Task:
    index, options = images.index("both", rows), Options(batch_size=10, seed=seed)
    start = {"phrase": phrase, "phrase_logit": images.phrase_logit}
    return Task(index, truth[rows], rows[:0], options, rounds, regions=images.source(rows), **start)


def by_example(
    images: Labelled, features: str, truth: Mask, rows: Rows, example: int, rounds: int, seed: int
) -> Task:
    index, options = images.index(features, rows), Options(batch_size=10, seed=seed)
    regions = images.source(rows) if features == "both" else None
    return Task(
        index, truth[rows], np.searchsorted(rows, [example]), options, rounds, regions=regions
    )


def of_subjects(images: Labelled, foreign: Labelled | None) -> Iterator[tuple[str, Task]]:
    rng, count = np.random.default_rng(1), len(images.model)
    every = np.arange(count)
    for name, features in _FEATURES.items():
        for seed, example in enumerate(random.Random(0).sample(range(count), _EXAMPLES)):
            truth, rounds = (
                images.members[images.members[:, example].argmax()],
                6 if seed < _LONG else 3,
            )
            yield name, by_example(images, features, truth, every, example, rounds, seed)
        for seed in range(_UNEVEN):
            truth = images.members[rng.integers(len(images.names))]
            for case, sizes in (("three", (3, count)), ("half", (count, truth.sum()))):
                rows = at_prevalence(truth, *sizes, rng)
                example = rng.choice(rows[truth[rows]])
                yield f"{case}, {name}", by_example(images, features, truth, rows, example, 3, seed)
    for seed, (truth, phrases) in enumerate(zip(images.members, images.phrases, strict=True)):
        yield "phrase", by_phrase(images, phrases[0], truth, every, 3, seed)
        yield _TAKEN_OUT, by_phrase(images, phrases[0], truth, every[~truth], 0)
    for phrases in foreign.phrases if foreign else ():
        yield f"absent: {foreign.name}'s", by_phrase(images, phrases[0], every < 0, every, 0)


def of_objects(images: Labelled) -> Iterator[tuple[str, Task]]:
    every = np.arange(len(images.model))
    for wanted, truth in enumerate(images.members):
        if truth.mean() > _MOST_SHARE:
            continue
        is_small = np.median(images.places[wanted, truth, 2:].prod(axis=1)) < _SMALL
        size, phrase = "small" if is_small else "all", images.phrases[wanted, 0]
        yield f"{size}, phrase", by_phrase(images, phrase, truth, every, 6)
        yield _TAKEN_OUT, by_phrase(images, phrase, truth, every[~truth], 0)
        for seed, example in enumerate(every[truth][:BOXED_STARTS]):
            task = by_example(images, "both", truth, every, example, 3, seed)
            box = box_start(images, wanted, seed, every)
            yield f"{size}, box", replace(task, examples=every[:0], uploads=(box,))
            yield f"{size}, example", task


def simulated(images: Labelled, foreign: Labelled | None, guide: Calibrator) -> Cases:
    cases: Cases = {}
    tasks = of_subjects(images, foreign) if images.cut_outs is None else of_objects(images)
    for case, task in tasks:
        cases.setdefault(case, []).extend(states_of(task, guide))
    return cases


def judged(sets: dict[str, Cases], calibrators: dict[str, Calibrator]) -> dict[str, Judged]:
    """The thirds of a set of objects are put together again, and small things count in "all"."""
    groups: dict[str, Judged] = defaultdict(lambda: defaultdict(list))
    for name, cases in sets.items():
        group = groups[name if "phrase" in cases else _OBJECTS]
        for case, states in cases.items():
            rounds = [(state, state.chances(calibrators[name])) for state in states]
            for each in {case, case.replace("small", "all")}:
                group[each] += rounds
    return groups


def f1_by_round(rounds: Rounds, f1: Callable[[State, Chances], float]) -> list[float]:
    return [np.mean([f1(s, c) for s, c in rounds if s.number == number]) for number in (0, 1, 3)]


def exported(state: State, chances: Chances) -> float:
    return state.f1(chances.cut("balanced"))


def advice(rounds: Rounds) -> str:
    f1 = np.array([exported(*each) for each in rounds])
    settled = np.array([chances.is_settled(state.labels) for state, chances in rounds])
    good = (f1 >= _GOOD) & [state.number >= 3 for state, _ in rounds]
    return (
        f"{np.sum(f1[settled] < _POOR)} of {settled.sum()} settled were poor; "
        f"{settled[good].sum()} of {good.sum()} good ones from round 3 were settled"
    )


def reliability(rounds: Rounds) -> tuple[np.ndarray, ...]:
    """Return each tenth's mean chance, its share of matches and its images, from round 3."""
    late = [(each.curve(state.scores), state.hits) for state, each in rounds if state.number >= 3]
    chances, hits = map(np.concatenate, zip(*late, strict=True))
    chances, hits = chances[chances > _LEAST_CHANCE], hits[chances > _LEAST_CHANCE]
    _, tenths, counts = np.unique(
        np.minimum(10 * chances, 9).astype(int), return_inverse=True, return_counts=True
    )
    return np.bincount(tenths, chances) / counts, np.bincount(tenths, hits) / counts, counts


def draw_diagram(groups: dict[str, Judged]) -> Figure:
    figure = Figure(figsize=(2.6 * len(groups), 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(groups), squeeze=False)[0], groups, strict=True):
        axes.plot([0, 1], [0, 1], color="#bbb", linewidth=1)
        cases = [case for case in _DRAWN if case in groups[name]]
        for case, colour in zip(cases, COLOURS, strict=False):
            chances, shares, counts = reliability(groups[name][case])
            axes.plot(chances, shares, color=colour, linewidth=1, label=case)
            axes.scatter(chances, shares, 2 * np.sqrt(counts), colour)
        axes.set(title=name, xlabel="chance", aspect=1)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    figure.axes[0].set_ylabel("share that match")
    return figure


def report(groups: dict[str, Judged]) -> None:
    by_case = defaultdict(list)
    for name, cases in groups.items():
        for case, rounds in sorted(cases.items()):
            if case.startswith("absent"):
                empty = sum(chances.best.images == 0 for _, chances in rounds)
                print(f"  {name}, {case}: {empty} of {len(rounds)} export nothing")
                continue
            by_case[case].append([f1_by_round(rounds, f1) for f1 in _CUTS])
            print(f"  {name}, {case}:", _figures(by_case[case][-1]))
            if not case.startswith(("three", "half")):
                chances, shares, counts = reliability(rounds)
                error = np.average(np.abs(chances - shares), weights=counts)
                print(f"      {advice(rounds)}; the chances' mean error {error:.3f}")
    for case, figures in by_case.items():
        if len(figures) > 1:
            print(f"  the mean, {case}:", _figures(np.mean(figures, axis=0)))


_CUTS = (exported, lambda state, _: state.f1_by_depth.max(), lambda state, _: state.f1(0))


def _figures(by_cut: Iterable[Iterable[float]]) -> str:
    return " | ".join(" ".join(f"{f1:.3f}" for f1 in by_round) for by_round in by_cut)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--absent", nargs=2, metavar=("NAMES", "SET"), help="seek NAMES in SET")
    parser.add_argument("--diagram", type=Path)
    given = parser.parse_args()
    known, sets = sets_in(given.work), {}
    held_out = {name: Calibrator.read(given.work / f"without-{name}.json") for name in given.sets}
    for name, guide in held_out.items():
        foreign = known[given.absent[0]] if given.absent and given.absent[1] == name else None
        simulate = partial(simulated, known[name], foreign, guide)
        sets[name] = kept(given.work / f"{name}.plain", simulate)
    print("F1 at the start, and after rounds 1 and 3: the matches | the best cut | the boundary")
    print("Held out")
    report(groups := judged(sets, held_out))
    print("Shipped")
    report(judged(sets, dict.fromkeys(sets, shipped())))
    if given.diagram:
        given.diagram.write_text(to_svg(draw_diagram(groups)))


if __name__ == "__main__":
    main()
