"""Fit the calibrator on simulated searches, and write it into the package.

Usage: python -m benchmarks.chances.fit WORK [--without SET[+SET] ...]

WORK holds what benchmarks.chances.prepare made. For each group of sets named, a further calibrator
that never saw them is left in WORK, for benchmarks.chances.report.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from morelike.learning.calibrator import SHIPPED, Calibrator, Networks
from morelike.learning.chances import SETTLED_F1
from morelike.learning.profile import OF_WHOLES

from .searches import varied
from .sets import Labelled, sets_in, source_of
from .states import State, kept, states_of

# How many are simulated in the first stage, without regions, and in each later one, with them.
_SEARCHES = {
    "aerial700": (1000, 140),
    "caltech50": (1000, 180),
    "corel1000": (900, 120),
    "sample_images": (600, 0),
    "caltech50-dino": (250, 0),
    "uci-dermatology": (100, 0),
    **{f"scenes{third}": (130, 160) for third in "123"},
    **{f"scenes{third}-dino": (0, 25) for third in "123"},
    **{f"overlapping-{columns}": (150, 90) for columns in (16, 64, 128)},
    **{f"things-{columns}": (0, 60) for columns in (64, 96, 128)},
}
_OTHER_SEARCHES, _STAGES = (150, 0), 3
_NETWORKS, _LAYERS, _DECAY, _EPOCHS, _RATE, _BATCH = 3, (80, 32), 0.1, 11, 6e-3, 48
_RARE, _RARE_WEIGHT = 5, 1.5  # matches; and how much more often such searches are drawn
_SOFTNESS = 0.015  # in F1: cuts that differ by less are about as good
_LOSS_WEIGHTS = 1 / 60, 2, 0.3  # for each chance, the cut's F1, and whether that is good


def simulated(images: Labelled, stage: int, guide: Callable[[], Calibrator]) -> list[State]:
    rng, with_regions = np.random.default_rng(stage), stage > 0
    count = _SEARCHES.get(images.name, _OTHER_SEARCHES)[with_regions]
    tasks = (varied(images, rng, with_regions) for _ in range(count))
    return [state for task in tasks for state in states_of(task, guide() if with_regions else None)]


def fit(states: list[State], count: int = _NETWORKS) -> Calibrator:
    """Rounds with regions are too few to learn from alone, so their networks learn from all."""
    of_wholes = fit_networks([s for s in states if not s.profile.share], count, OF_WHOLES)
    has_regions = any(state.profile.share for state in states)
    return Calibrator(of_wholes, fit_networks(states, count) if has_regions else of_wholes)


def fit_networks(states: list[State], count: int, columns: int | None = None) -> Networks:
    features = np.concatenate([state.profile.features[:, :columns] for state in states])
    low, high = np.quantile(features[::7], [0.001, 0.999], axis=0).astype(np.float32)
    features = np.clip(features, low, high)
    mean, spread = features[::7].mean(axis=0), features[::7].std(axis=0) + 1e-3
    inputs = torch.from_numpy((features - mean) / spread)
    shares, f1 = (
        nn.utils.rnn.pad_sequence([torch.tensor(of(s), dtype=torch.float32) for s in states], True)
        for of in (_shares, _f1_by_cut)
    )
    fitted = [_network(states, inputs, shares, f1, seed) for seed in range(count)]
    layers = [np.stack(each) for each in zip(*fitted, strict=True)]
    layers[0][:, -1] -= (mean / spread) @ layers[0][:, :-1]
    layers[0][:, :-1] /= spread[:, None]
    layers[-1][..., 1] *= _SOFTNESS
    return Networks(low, high, layers)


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
    return state.f1_by_depth[np.cumsum(np.append(0, state.profile.counts)).astype(int)]


def every_state(work: Path) -> dict[str, list[State]]:
    """Batches with regions go by the chances, so each stage is guided by a fit to those before."""
    sets, states = sets_in(work), defaultdict(list)
    for stage in range(_STAGES):
        guide = cache(partial(fit, [*chain(*states.values())], count=1))
        for name, images in sets.items():
            simulate = partial(simulated, images, stage, guide)
            states[name] += kept(work / f"{name}.varied{stage}", simulate)
    return states


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--without", nargs="*", default=[], metavar="SET[+SET]")
    given = parser.parse_args()
    states = every_state(given.work)
    for left_out in [[], *(group.split("+") for group in given.without)]:
        seen = [*chain(*(states[name] for name in states if source_of(name) not in left_out))]
        calibrator = fit(seen)
        for path in [given.work / f"without-{name}.json" for name in left_out] or [SHIPPED]:
            calibrator.write(path)
            print(f"{path}: from {len(seen):,} rounds", flush=True)


if __name__ == "__main__":
    main()
