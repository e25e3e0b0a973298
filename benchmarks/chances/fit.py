"""Fit the calibrator on simulated searches, and write it into the package.

Usage: python -m benchmarks.chances.fit WORK [--without SET ...]

WORK holds what benchmarks.chances.prepare made. For each set named, a further calibrator that never
saw it is left in WORK, for benchmarks.chances.report.
"""

import argparse
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from morelike.learning.calibrator import SHIPPED, Calibrator
from morelike.learning.chances import SETTLED_F1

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
_NETWORKS, _LAYERS, _DECAY, _EPOCHS, _RATE, _BATCH = 3, (80, 32), 0.1, 11, 6e-3, 48
_RARE, _RARE_WEIGHT = 5, 1.5  # matches; and how much more often such searches are drawn
_SOFTNESS = 0.015  # in F1: cuts that differ by less are about as good
_LOSS_WEIGHTS = 1 / 60, 2, 0.3  # for each chance, the cut's F1, and whether that is good


def simulated(images: Labelled) -> list[State]:
    rng, count = np.random.default_rng(0), _SEARCHES.get(images.name, _OTHER_SEARCHES)
    return [state for _ in range(count) for state in states_of(varied(images, rng))]


def fit(states: list[State]) -> Calibrator:
    features = np.concatenate([state.profile.features for state in states])
    low, high = np.quantile(features[::7], [0.001, 0.999], axis=0).astype(np.float32)
    features = np.clip(features, low, high)
    mean, spread = features[::7].mean(axis=0), features[::7].std(axis=0) + 1e-3
    inputs = torch.from_numpy((features - mean) / spread)
    shares, f1 = (
        nn.utils.rnn.pad_sequence([torch.tensor(of(s), dtype=torch.float32) for s in states], True)
        for of in (_shares, _f1_by_cut)
    )
    networks = [_network(states, inputs, shares, f1, seed) for seed in range(_NETWORKS)]
    layers = [np.stack(each) for each in zip(*networks, strict=True)]
    layers[0][:, -1] -= (mean / spread) @ layers[0][:, :-1]
    layers[0][:, :-1] /= spread[:, None]
    layers[-1][..., 1] *= _SOFTNESS
    return Calibrator(low, high, layers)


def _network(
    states: list[State], inputs: torch.Tensor, shares: torch.Tensor, f1: torch.Tensor, seed: int
) -> list[np.ndarray]:
    torch.manual_seed(seed)
    layers = [nn.Linear(*sizes) for sizes in pairwise([inputs.shape[1], *_LAYERS, 3])]
    network = nn.Sequential(*(each for layer in layers for each in (layer, nn.ReLU())))[:-1]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    lengths = torch.tensor([len(state.profile.counts) for state in states])
    starts, steps = lengths.cumsum(0) - lengths, _EPOCHS * len(states) // _BATCH
    weights = torch.tensor([_RARE_WEIGHT if 0 < state.wanted <= _RARE else 1.0 for state in states])
    for step, batch in enumerate(weights.multinomial(steps * _BATCH, True).split(_BATCH)):
        places = torch.arange(shares.shape[1])
        real = places < lengths[batch, None]
        outputs = torch.zeros(*real.shape, 3)
        outputs[real] = network(inputs[(starts[batch, None] + places)[real]])
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / steps)
        optimiser.zero_grad()
        _loss(outputs, real, shares[batch], f1[batch]).backward()
        optimiser.step()
    return [torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in layers]


def _loss(
    outputs: torch.Tensor, real: torch.Tensor, shares: torch.Tensor, f1: torch.Tensor
) -> torch.Tensor:
    """The cuts' part is least when the summed gains are the expected F1, over `_SOFTNESS`."""
    chances, gains, good = outputs.unbind(-1)
    logs = pad(gains.cumsum(1).masked_fill(~real, -1e4), (1, 0)).log_softmax(1)
    cuts, good = logs.exp(), torch.hstack([good[:, :1], good])
    losses = (
        binary_cross_entropy_with_logits(chances, shares, real.float(), reduction="sum"),
        (cuts * (_SOFTNESS * logs - f1)).sum(),
        binary_cross_entropy_with_logits(
            good, (f1 >= SETTLED_F1).float(), cuts.detach(), reduction="sum"
        ),
    )
    return sum(weight * loss for weight, loss in zip(_LOSS_WEIGHTS, losses, strict=True)) / _BATCH


def _shares(state: State) -> np.ndarray:
    """The share of matches among the images that each described rank stands for."""
    counts = state.profile.counts.astype(int)
    return np.add.reduceat(state.hits.astype(float), np.cumsum(counts) - counts) / counts


def _f1_by_cut(state: State) -> np.ndarray:
    """With no unlabelled image, and then down to each described rank."""
    depths = np.cumsum(np.append(0, state.profile.counts)).astype(int)
    right = state.right + np.cumsum(np.append(0, state.hits))[depths]
    return 2 * right / np.maximum(state.marked + depths + state.wanted, 1)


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
