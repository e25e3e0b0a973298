"""Fit the calibrator on simulated searches, and write it into the package.

Usage: python -m benchmarks.chances.fit WORK [--without SET ...]

WORK holds what benchmarks.chances.prepare made. For each set named, a further calibrator that never
saw it is left in WORK, for benchmarks.chances.report.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from morelike.learning.calibrator import SHIPPED, Calibrator

from .searches import varied
from .sets import Labelled, sets_in, source_of
from .states import State, kept, states_of

_SEARCHES = {
    "aerial700": 1000,
    "caltech50": 1000,
    "corel1000": 900,
    "scenes": 700,
    "sample_images": 600,
    "caltech50-dino": 250,
    "uci-dermatology": 100,
}
_OTHER_SEARCHES = 150
_NETWORKS, _LAYERS, _PENALTY, _EPOCHS, _RATE = 3, (80, 32), 0.03, 13, 3e-3


def simulated(images: Labelled) -> list[State]:
    rng, count = np.random.default_rng(0), _SEARCHES.get(images.name, _OTHER_SEARCHES)
    return [state for _ in range(count) for state in states_of(varied(images, rng))]


def fit(states: list[State]) -> Calibrator:
    features = np.concatenate([state.profile.features for state in states])
    shares = np.concatenate([_shares(state) for state in states])
    weights = np.concatenate([_weights(state) for state in states])
    low, high = np.quantile(features[::7], [0.001, 0.999], axis=0).astype(np.float32)
    features = np.clip(features, low, high)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    features = (features - mean) / spread
    networks = [_network(features, shares, weights, seed) for seed in range(_NETWORKS)]
    layers = [np.stack(each) for each in zip(*networks, strict=True)]
    layers[0][:, -1] -= (mean / spread) @ layers[0][:, :-1]
    layers[0][:, :-1] /= spread[:, None]
    return Calibrator(low, high, layers)


def _network(
    features: np.ndarray, shares: np.ndarray, weights: np.ndarray, seed: int
) -> list[np.ndarray]:
    network = MLPClassifier(_LAYERS, alpha=_PENALTY, batch_size=512, random_state=seed)
    network.set_params(learning_rate_init=_RATE)
    rng = np.random.default_rng(seed)
    for epoch in range(1, _EPOCHS + 1):
        drawn = rng.choice(len(shares), len(shares) // 2, p=weights / weights.sum())
        network.partial_fit(features[drawn], rng.random(len(drawn)) < shares[drawn], classes=[0, 1])
        # scikit-learn has no falling rate for Adam.
        network._optimizer.learning_rate_init = _RATE * (1 - epoch / _EPOCHS) + 1e-4
    return [np.vstack(pair) for pair in zip(network.coefs_, network.intercepts_, strict=True)]


def _shares(state: State) -> np.ndarray:
    """The share of matches among the images that each described rank stands for."""
    counts = state.profile.counts.astype(int)
    return np.add.reduceat(state.hits.astype(float), np.cumsum(counts) - counts) / counts


def _weights(state: State) -> np.ndarray:
    """One image moves a rare concept's F1 more than a common one's, so those count for more.

    Less so once labels tell how common a concept is, since this makes the chances too low.
    """
    listed = np.cumsum(state.profile.counts) + state.marked
    weights = np.minimum((listed + 30) / (listed + state.wanted + 1), 4)
    return weights if state.labels == state.marked else weights**0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--without", nargs="*", default=[], metavar="SET")
    given = parser.parse_args()
    states = {
        name: kept(given.work / f"{name}.varied", partial(simulated, images))
        for name, images in sets_in(given.work).items()
    }
    for left_out in [None, *given.without]:
        seen = [state for name in states if source_of(name) != left_out for state in states[name]]
        path = given.work / f"without-{left_out}.json" if left_out else SHIPPED
        fit(seen).write(path)
        print(f"{path}: from {len(seen):,} rounds", flush=True)


if __name__ == "__main__":
    main()
