"""Measure the matches: F1, absent subjects, the advice to stop, and the chances' reliability.

Usage: python -m benchmarks.chances.report WORK SET ... [--diagram FILE.svg]

Each set is judged by the calibrator that never saw it (see benchmarks.chances.fit), by the shipped
one, which did, and by the SVM's boundary.
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from morelike.evaluation.curves import COLOURS, to_svg
from morelike.learning.calibrator import Calibrator, shipped
from morelike.learning.options import Options

from .searches import Task, at_prevalence
from .sets import Labelled, sets_in
from .states import State, kept, states_of

_FEATURES = {"model": "both", "no model": "appearance"}
_EXAMPLES, _LONG, _UNEVEN = 100, 40, 20
_POOR, _GOOD, _LEAST_CHANCE = 0.8, 0.95, 0.05

Cases = dict[str, list[State]]


def tasks(images: Labelled, foreign: Labelled | None) -> Iterator[tuple[str, Task]]:
    rng, count = np.random.default_rng(1), len(images.model)

    def by_phrase(phrase: np.ndarray, truth: np.ndarray, rows: np.ndarray, rounds: int) -> Task:
        index, options = images.index("both", rows), Options(batch_size=10)
        return Task(index, truth[rows], rows[:0], options, rounds, phrase, images.phrase_logit)

    for name, features in _FEATURES.items():
        for seed, example in enumerate(rng.permutation(count)[:_EXAMPLES, None]):
            truth = images.members[images.members[:, example].argmax()]
            options, rounds = Options(batch_size=10, seed=seed), 6 if seed < _LONG else 3
            yield name, Task(images.index(features), truth, example, options, rounds)
        for seed in range(_UNEVEN):
            truth = images.members[rng.integers(len(images.names))]
            for case, sizes in (("three", (3, count)), ("half", (count, truth.sum()))):
                rows = at_prevalence(truth, *sizes, rng)
                example, index = (
                    rng.choice(np.flatnonzero(truth[rows]), 1),
                    images.index(features, rows),
                )
                options = Options(batch_size=10, seed=seed)
                yield f"{case}, {name}", Task(index, truth[rows], example, options, 3)
    for truth, phrases in zip(images.members, images.phrases, strict=True):
        yield "phrase", by_phrase(phrases[0], truth, np.arange(count), 3)
        yield "absent: its class taken out", by_phrase(phrases[0], truth, np.flatnonzero(~truth), 0)
    for phrases in foreign.phrases if foreign else ():
        nothing = np.zeros(count, bool)
        yield f"absent: {foreign.name}'s", by_phrase(phrases[0], nothing, np.arange(count), 0)


def simulated(images: Labelled, foreign: Labelled | None) -> Cases:
    cases: Cases = {}
    for case, task in tasks(images, foreign):
        cases.setdefault(case, []).extend(states_of(task))
    return cases


def f1_by_round(states: list[State], calibrator: Calibrator | None) -> list[float]:
    def f1(state: State) -> float:
        return state.f1(state.chances(calibrator).cut("balanced") if calibrator else 0)

    return [np.mean([f1(s) for s in states if s.number == number]) for number in (0, 1, 3)]


def advice(states: list[State], calibrator: Calibrator) -> str:
    chances = [state.chances(calibrator) for state in states]
    f1 = np.array([s.f1(c.cut("balanced")) for s, c in zip(states, chances, strict=True)])
    settled = np.array([c.is_settled(s.labels) for s, c in zip(states, chances, strict=True)])
    late, good = np.array([state.number >= 3 for state in states]), f1 >= _GOOD
    return (
        f"of {settled.sum()} settled, {np.mean(f1[settled] < _POOR):.1%} poor; of the good, "
        f"{settled[good].mean():.0%} settled, and {settled[late & good].mean():.0%} from round 3"
    )


def reliability(states: Iterable[State], calibrator: Calibrator) -> tuple[np.ndarray, ...]:
    """Return each tenth's mean chance, its share of matches and its images, from round 3."""
    late = [state for state in states if state.number >= 3]
    chances = np.concatenate([calibrator.judge(s.profile)[0](s.scores) for s in late])
    hits, shown = np.concatenate([s.hits for s in late]), chances > _LEAST_CHANCE
    chances, hits = chances[shown], hits[shown]
    _, tenths, counts = np.unique(
        np.minimum(10 * chances, 9).astype(int), return_inverse=True, return_counts=True
    )
    return np.bincount(tenths, chances) / counts, np.bincount(tenths, hits) / counts, counts


def draw_diagram(sets: dict[str, Cases], held_out: dict[str, Calibrator]) -> Figure:
    figure = Figure(figsize=(3 * len(sets), 3.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(sets), squeeze=False)[0], sets, strict=True):
        axes.plot([0, 1], [0, 1], color="#bbb", linewidth=1)
        for case, colour in zip(_FEATURES, COLOURS, strict=False):
            chances, shares, counts = reliability(sets[name][case], held_out[name])
            axes.plot(chances, shares, color=colour, linewidth=1, label=case)
            axes.scatter(chances, shares, 2 * np.sqrt(counts), colour)
        axes.set(title=name, xlabel="chance", aspect=1)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("share that match")
    figure.axes[0].legend(frameon=False)
    return figure


def report(name: str, cases: Cases, calibrator: Calibrator) -> None:
    for case, states in cases.items():
        if case.startswith("absent"):
            empty = sum(state.chances(calibrator).best.images == 0 for state in states)
            print(f"  {name}, {case}: {empty} of {len(states)} export nothing")
        elif case in _FEATURES:
            chances, shares, counts = reliability(states, calibrator)
            error = np.average(np.abs(chances - shares), weights=counts)
            print(
                f"  {name}, {case}: {advice(states, calibrator)}; chances' mean error {error:.3f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--absent", nargs=2, metavar=("NAMES", "SET"), help="seek NAMES in SET")
    parser.add_argument("--diagram", type=Path)
    given = parser.parse_args()
    known, sets = sets_in(given.work), {}
    for name in given.sets:
        foreign = known[given.absent[0]] if given.absent and given.absent[1] == name else None
        sets[name] = kept(given.work / f"{name}.plain", partial(simulated, known[name], foreign))
    held_out = {name: Calibrator.read(given.work / f"without-{name}.json") for name in sets}
    judges = {"held out": held_out, "shipped": dict.fromkeys(sets, shipped())}
    print("F1 at the start, and after rounds 1 and 3: the mean of the sets")
    for case in (case for case in sets[given.sets[0]] if not case.startswith("absent")):
        for judge, each in (judges | {"boundary": {}}).items():
            f1 = np.mean([f1_by_round(sets[name][case], each.get(name)) for name in sets], axis=0)
            print(f"  {case:16} {judge:9}", *(f"{value:.3f}" for value in f1))
    for judge, each in judges.items():
        print(judge)
        for name, cases in sets.items():
            report(name, cases, each[name])
    if given.diagram:
        given.diagram.write_text(to_svg(draw_diagram(sets, held_out)))


if __name__ == "__main__":
    main()
