"""Measuring the strategies with simulated users."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from ..errors import InvalidError
from ..evaluation.classes import Classes, from_folders, from_table
from ..evaluation.findings import Findings
from ..evaluation.paper.datasets import Uci
from ..evaluation.paper.experiments import run_experiments
from ..evaluation.report import to_html
from ..evaluation.simulation import (
    Protocol,
    User,
    simulate,
    users_with_examples,
    users_with_phrases,
)
from ..learning.index import Index
from ..learning.options import Options
from ..learning.parallel import own_threads
from ..learning.regions.source import RegionSource
from ..learning.strategies.names import StrategyName
from ..searches.settings import SearchSettings
from ..validation import parsed
from ..wording import notes
from .opening import Service

__all__ = [
    "Evaluation",
    "Protocol",
    "Uci",
    "contenders_from",
    "own_threads",
    "run_experiments",
    "to_html",
]

_ADJUSTABLE = (
    "C",
    "diversity",
    "candidates",
    "kernel_width",
    "presumed_negatives",
    "learn_weights",
)
_UNMATCHED_SHOWN = 5


def contenders_from(spellings: list[str] | None) -> dict[str, Options]:
    """Read names such as `informative,C=1000`. The default is always among them."""
    contenders = {}
    for spelling in [Options.strategy, *(spellings or get_args(StrategyName))]:
        name, *assignments = "".join(spelling.split()).split(",")
        changes = {each.partition("=")[0]: each.partition("=")[2] for each in assignments}
        if unknown := [key for key in changes if key not in _ADJUSTABLE]:
            raise InvalidError(f"{unknown[0]!r} is none of the settings {', '.join(_ADJUSTABLE)}.")
        settings = parsed(SearchSettings, strategy=name, **changes)
        contenders[",".join([name, *assignments])] = settings.options()
    return contenders


@dataclass(frozen=True)
class Evaluation:
    """Needs no open collection once it is made."""

    title: str
    summary: str
    index: Index
    regions: RegionSource | None
    classes: Classes
    users: list[User]
    protocol: Protocol

    @classmethod
    def of(
        cls,
        service: Service,
        table: bytes | None,
        text: str | None,
        count: int,
        protocol: Protocol,
        seed: int,
    ) -> "Evaluation":
        """`table` gives the classes, or else the subfolders do. `text` is a phrase with {}."""
        collection = service.collection
        snapshot, model = collection.snapshots.current(), collection.status.model.name
        if table is None:
            classes = from_folders(collection, snapshot.usable)
        else:
            classes, unmatched = from_table(collection, snapshot.usable, table)
            if unmatched:
                notes.warning(f"Rows left out, since they name no image: {len(unmatched):,}.")
            for sentence in unmatched[:_UNMATCHED_SHOWN]:
                notes.info(f"  {sentence}")
        if text:
            words = {name: name.replace("_", " ").replace("-", " ") for name in classes.members}
            phrases = {name: text.replace("{}", words[name]) for name in words}
            embedded = {name: collection.embed_phrase(phrases[name], snapshot) for name in words}
            users = users_with_phrases(embedded, seed, collection.phrase_logit(snapshot))
        else:
            users = users_with_examples(classes, count, seed)
        features = "colour and texture" if snapshot.has("colour") else "imported vectors"
        features += f" with {model}" if model else ""
        start = f"the phrase “{text}”" if text else "one example"
        summary = (
            f"{classes.known.sum():,} images in {len(classes.members):,} classes, by {features}. "
            f"{len(users):,} searches from {start}, in batches of {protocol.batch_size}, "
            f"with {100 * protocol.wrong_labels:g}% wrong labels. Seed {seed}."
        )
        title = f"morelike on {collection.root.name}"
        return cls(title, summary, snapshot.index, snapshot.regions, classes, users, protocol)

    def run(self, contenders: dict[str, Options], advance: Callable[[], None]) -> Findings:
        with own_threads():
            scores = simulate(
                self.index,
                self.regions,
                self.classes,
                self.users,
                contenders,
                self.protocol,
                advance,
            )
        return Findings(self.title, self.summary, self.protocol, self.users, scores)
