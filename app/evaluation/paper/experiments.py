"""The paper's three kinds of experiment, each as sections of a report."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..curves import COLOURS, Panel, draw_curves
from ..metrics import Estimate
from ..report import Section, Table
from .datasets import Data, Uci, two_gaussians
from .trials import ACCURACY, CORRELATION, FIRST_TOP, STRATEGIES, TOPS, Setup, run_trial

Scores = NDArray[np.float64]  # (repeats, rounds + 1, measures)

_ROUNDS, _SWEEP_ROUNDS = 20, 10
_LAMBDAS = tuple(step / 10 for step in range(1, 11))
_DIVERSE = STRATEGIES[:2]  # the paper gives angular diversity to these


def run_experiments(uci: Uci, repeats: int, seed: int) -> Iterator[Section]:
    seeds = np.random.default_rng(seed).integers(2**31, size=2 * repeats).tolist()
    # λ is chosen on runs of its own, or the best of ten would flatter the result.
    seeds, sweep_seeds = seeds[:repeats], seeds[repeats:]

    def image(_: int) -> Setup:
        return Setup(uci.image_train, uci.image_test, 1, _share(uci.image_train, 0.02), 5)

    def letter(seed: int) -> Setup:
        mixed = uci.letter[np.random.default_rng([seed, 1]).permutation(len(uci.letter))]
        train, test = mixed[: len(mixed) // 2], mixed[len(mixed) // 2 :]
        return Setup(train, test, 1, _share(train, 0.002), 5)

    yield _gaussians(seed)
    yield _single_queries("Dermatology", uci.dermatology, seeds)
    yield _single_queries("Ionosphere", uci.ionosphere, seeds)
    yield _single_queries("Thyroid", uci.thyroid, seeds)
    yield from _batches("Image Segmentation", image, seeds, sweep_seeds)
    yield from _batches("Letter", letter, seeds, sweep_seeds)


def _gaussians(seed: int) -> Section:
    data = two_gaussians(np.random.default_rng(seed))
    figure, rows = Figure(figsize=(11, 3.1), layout="constrained"), []
    for axes, strategy in zip(figure.subplots(1, len(STRATEGIES)), STRATEGIES, strict=True):
        trial = run_trial(Setup(data, None, 1, 2, 1), strategy, 1, _ROUNDS, seed)
        first, queries = data.points[trial.asked[:2]], data.points[trial.asked[2:]]
        colours = [COLOURS[3] if label > 0 else COLOURS[1] for label in data.labels]
        axes.scatter(*data.points.T, s=4, c=colours, alpha=0.5, linewidths=0, rasterized=True)
        axes.scatter(*queries.T, s=22, c="black", marker="x", linewidths=1)
        axes.scatter(*first.T, s=60, c="black", marker="*")
        axes.set(title=strategy, aspect="equal")
        from_centre = np.linalg.norm(queries - 8 * data.labels[trial.asked[2:], None], axis=1)
        rows.append([strategy, f"{trial.scores[-1, ACCURACY]:.3f}", f"{from_centre.mean():.1f}"])
    table = Table(["Strategy", "Accuracy", "Mean distance from the class's centre"], rows)
    text = "Stars are the first two labels, and crosses the 20 queries."
    return Section("Two Gaussians", text, figure, table)


def _single_queries(name: str, data: Data, seeds: Sequence[int]) -> Section:
    setup = Setup(data, None, 5, 2, 1)
    runs = {each: _repeat(lambda _: setup, each, 1, _ROUNDS, seeds) for each in STRATEGIES}
    measures = {"Accuracy": ACCURACY, "Correlation": CORRELATION}
    text = f"{len(data)} rows, scored on what remains of the pool. The table is after 20 queries."
    panels = [_by_round(title, "Queries", runs, column) for title, column in measures.items()]
    return Section(name, text, draw_curves(panels), _last_round(runs, measures))


def _batches(
    name: str, setup: Callable[[int], Setup], seeds: Sequence[int], sweep_seeds: Sequence[int]
) -> Iterator[Section]:
    sweep = {
        strategy: [
            Estimate.of(_repeat(setup, strategy, each, _SWEEP_ROUNDS, sweep_seeds)[:, -1, ACCURACY])
            for each in _LAMBDAS
        ]
        for strategy in _DIVERSE
    }
    best = {key: _LAMBDAS[int(np.argmax([e.mean for e in line]))] for key, line in sweep.items()}
    rows = [[f"{x:g}", *(f"{sweep[s][at]:.3f}" for s in sweep)] for at, x in enumerate(_LAMBDAS)]
    text = ", ".join(f"{best[strategy]:g} for {strategy}" for strategy in best)
    text = f"Test accuracy after ten batches of 5. The best λ is {text}."
    yield Section(f"{name}: choosing λ", text, table=Table(["λ", *sweep], rows))

    runs = {each: _repeat(setup, each, best.get(each, 1), _ROUNDS, seeds) for each in STRATEGIES}
    tops = {f"Top {k}": FIRST_TOP + at for at, k in enumerate(TOPS)}
    panels = [
        _by_round(f"Precision of the top {k}", "Batches", runs, tops[f"Top {k}"]) for k in TOPS
    ]
    panels.append(_by_round("Correlation", "Batches", runs, CORRELATION))
    measures = {"Top 150": tops["Top 150"], "Correlation": CORRELATION}
    text = "On the test set. The table is after 20 batches."
    yield Section(name, text, draw_curves(panels), _last_round(runs, measures))


def _repeat(
    setup: Callable[[int], Setup], strategy: str, weight: float, rounds: int, seeds: Sequence[int]
) -> Scores:
    return np.stack([run_trial(setup(s), strategy, weight, rounds, s).scores for s in seeds])


def _share(data: Data, share: float) -> int:
    return max(2, round(share * len(data)))


def _by_round(title: str, x_label: str, runs: Mapping[str, Scores], column: int) -> Panel:
    lines = {name: list(map(Estimate.of, scores[:, :, column].T)) for name, scores in runs.items()}
    return Panel(title, x_label, range(_ROUNDS + 1), lines)


def _last_round(runs: Mapping[str, Scores], measures: Mapping[str, int]) -> Table:
    """Each measure's mean, and its paired difference from the informative selector's."""
    header, rows, ours = ["Strategy"], [[name] for name in runs], runs[STRATEGIES[0]]
    for title, column in measures.items():
        header += [title, "Difference"]
        for row, scores in zip(rows, runs.values(), strict=True):
            gap = Estimate.of(scores[:, -1, column] - ours[:, -1, column])
            row += [f"{scores[:, -1, column].mean():.3f}", "" if scores is ours else f"{gap:+.3f}"]
    return Table(header, rows)
