"""Every feature, through the page, REST, the command and Python, in passes over the vectors.

Usage: python -m benchmarks.features [FOLDER ...] [--work FOLDER] [--images N ...] [--labels N ...]
                                     [--ways WAY ...] [--only WORDS ...] [--repeats N]

A pass is one NumPy float32 matrix-vector product over the same vectors. The collection is made as
in benchmarks.scale. A new feature joins the table with a line in FEATURES.
Needs Linux, Chromium, the benchmarks extra, 6 GB of memory and 4 GB of disk.
"""

# ruff: noqa: E501 - a line for each feature
import argparse
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path

import numpy as np

import morelike
from morelike.assets import SAMPLE_IMAGES
from morelike.data_files import DATABASE
from tests.browser.chromium import chromium
from tests.server import Server

from .scaling import ways
from .scaling.rounds import import_vectors, one_pass
from .scaling.vectors import Generated, generate, link_photos, real_embeddings
from .scaling.ways import Feature, Taught


def _open(taught: Taught) -> morelike.Images:
    return morelike.open(taught.made.photos, taught.made.data, progress=False)


# The name; the page, the request, the command and the call.
# fmt: off
FEATURES = [
    Feature("A round", None, Taught.round, None, Taught.round_in_python, is_round=True),
    Feature("A new search, to its first batch", None, Taught.first_batch, "search {collection} --like {example}", lambda t: t.images.search(t.example).batch()),
    Feature("The same, in a tenth of the folder", None, lambda t: t.first_batch(scope={"folder": t.example[:3]})),
    Feature("What there is to limit by", None, "GET /api/limits", None, lambda t: t.images.limits()),
    Feature("A new search, not within another", None, lambda t: t.first_batch(scope={"not_within": t.id}), "search {collection} --like {example} --not-within {id}"),
    Feature("Label, with the best so far", "/searches/{id}"),
    Feature("A box, to the next batch", None, Taught.draw_box),
    Feature("Second look", None, "GET {search}/doubts", None, lambda t: t.search.doubts()),
    Feature("Undo", None, "POST {search}/undo", None, lambda t: t.search.undo()),
    Feature("Results", "/searches/{id}/results", "GET {search}/results", "export {collection} -s {id} --top 100", lambda t: t.search.results()),
    Feature("Results from rank 5,000", None, "GET {search}/results?offset={deep}"),
    Feature("The middle results", None, "GET {search}/results?offset={middle}"),
    Feature("The last results", None, "GET {search}/results?offset={last_result}"),
    Feature("Drawing a line", None, 'POST {search}/line {"cut": 0.2}'),
    Feature("Progress", "/searches/{id}/progress", "GET {search}/progress", None, lambda t: t.search.progress()),
    Feature("History", "/searches/{id}/history", "GET {search}/labels", None, lambda t: t.search.labels()),
    Feature("Drawing an audit", None, "POST {search}/audit", None, lambda t: t.search.audit()),
    Feature("Planning an audit", None, "GET {search}/audit/plan"),
    Feature("Counts", None, "GET {search}/counts", None, lambda t: t.search.counts()),
    Feature("The matches as CSV", None, "GET {search}/export", "export {collection} -s {id}", lambda t: t.search.export(t.output, "csv")),
    Feature("Counts, for the commonest kind", None, "GET {search}/counts", common=True),
    Feature("Its matches as CSV", None, "GET {search}/export", common=True),
    Feature("Every image as a table", None, "GET {search}/export?format=table"),
    Feature("A sorting's table", None, Taught.table_of_sorting),
    Feature("A table that joins two searches", None, Taught.joined_table),
    Feature("Planning a dataset", None, "GET {search}/dataset"),
    Feature("Duplicates, as far as known", None, "GET /api/duplicates"),
    Feature("The top 100 as ZIP", None, "GET {search}/export?format=zip&k=100"),
    Feature("The labels as CSV", None, "GET {search}/export?format=labels", "export {collection} -s {id} -f labels"),
    Feature("Counting boxes to export", None, "GET /api/boxes/counts?search={id}&proposed=true", None, lambda t: t.images.count_boxes(t.search, proposed=True)),
    Feature("The concept file", None, "GET {search}/concept", "export {collection} -s {id} -f concept"),
    Feature("Applying one", None, None, "apply {concept} {collection}"),
    Feature("Importing that many labels", None, Taught.import_labels, "import-labels {table} {collection} --new other", lambda t: t.search.import_labels(t.table)),
    Feature("Copying a search", None, "POST {search}/copy"),
    Feature("A sorting from its matches, to its first batch", None, Taught.sort, "sort {collection} --from-search {id} --class other", lambda t: t.images.search(classes=["other"], from_searches=[t.search]).batch()),
    Feature("Home, with five such searches", "/", "GET /api/sessions", "searches {collection}", lambda t: t.images.searches()),
    Feature("New arrivals, when there are none", None, "GET {search}/arrivals", "arrivals {collection} -s {id}", lambda t: t.search.arrivals()),
    Feature("A preview of keywords", None, 'POST {search}/keywords {"keyword": "dog", "dry_run": true}', "keywords {collection} -s {id} -k dog -n", lambda t: t.search.write_keywords("dog", dry_run=True)),
    Feature("The overview", None, "GET /api/overview", "overview {collection}", lambda t: t.images.overview()),
    Feature("The last images", None, "GET /api/images?offset={last_image}"),
    Feature("A folder's images", "/?folder={folder}", "GET /api/images?folder={folder}", None, lambda t: t.images.under(t.example[:6])),
    Feature("Opening the collection", None, None, None, lambda t: _open(t).close()),
    Feature("Every vector", None, None, None, lambda t: t.images.vectors()),
    Feature("Iterating over every image", None, None, None, lambda t: sum(1 for _ in t.images)),
    Feature("Backup", None, None, "backup {collection} {output}"),
    Feature("Help", None, None, "--help"),
]
# fmt: on
WAYS = ("page", "rest", "command", "python")
_SEARCHES = 5


def measure(made: Generated, labels: int, options: argparse.Namespace, baseline: float) -> None:
    """Each figure is the median over searches for different kinds, or for the commonest."""
    with ExitStack() as stack:
        server = stack.enter_context(Server(made.photos, made.data, quiet=True))
        for earlier in server.items("/api/sessions"):
            server.http.delete(f"/api/sessions/{earlier['id']}")
        browser = cache(lambda: stack.enter_context(chromium()))
        usual = [
            Taught(server, made, kind, labels, seed) for seed, kind in enumerate(_usual_kinds(made))
        ]
        common = cache(lambda: [Taught(server, made, np.bincount(made.kinds).argmax(), labels, 0)])
        if "python" in options.ways:
            images = stack.enter_context(_open(usual[0]))
            for taught in usual:
                taught.images = images
                taught.search.batch()
        timers = {
            "page": lambda feature, taught: ways.through_the_page(feature, taught, browser()),
            "rest": ways.through_rest,
            "command": ways.through_the_command,
            "python": ways.through_python,
        }

        def cell(feature: Feature, way: str) -> str:
            if not (way in options.ways and getattr(feature, way)):
                return ""
            searches = common() if feature.common else usual[: options.repeats]
            taken = float(np.median(list(map(partial(timers[way], feature), searches))))
            return f"{taken / baseline:.2f} ({1000 * taken:.0f} ms)"

        print(f"\n{len(made.kinds):,} images, {labels:,} labels. A pass: {1000 * baseline:.3g} ms")
        for feature in FEATURES:
            if any(words.lower() in feature.name.lower() for words in options.only):
                cells = [cell(feature, way) for way in WAYS]
                if any(cells):
                    print(f"| {feature.name} | {' | '.join(cells)} |", flush=True)


def _usual_kinds(made: Generated) -> list[int]:
    """Those of the median image and of images around it, with the kinds in order of size."""
    sizes = np.bincount(made.kinds)
    by_size = np.argsort(sizes, kind="stable")
    shares = np.array([0.5, 0.3, 0.7, 0.4, 0.6])[:_SEARCHES]
    return by_size[np.searchsorted(np.cumsum(sizes[by_size]), shares * sizes.sum())].tolist()


def _pass_over_duplicates(made: Generated) -> None:
    """A dataset waits until they are compared, which benchmarks.duplicates times."""
    with closing(sqlite3.connect(made.data / DATABASE)) as database, database:
        database.execute("UPDATE images SET compared = id WHERE compared IS NULL")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[SAMPLE_IMAGES])
    parser.add_argument("--work", type=Path, help="keeps what was generated, for the next run")
    parser.add_argument("--seeds", type=Path, help="a .npy of embeddings, instead of the folders")
    parser.add_argument("--images", nargs="+", type=int, default=[1000, 1_000_000])
    parser.add_argument("--labels", nargs="+", type=int, default=[60, 20_000])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--only", nargs="+", default=[""], help="words of the features' names")
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, _SEARCHES + 1))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        seeds = np.load(options.seeds) if options.seeds else real_embeddings(options.folders, work)
        for count in options.images:
            made = generate(seeds, count, 768, work)
            link_photos(made)
            if not made.data.exists():
                import_vectors(made)
            _pass_over_duplicates(made)
            baseline = one_pass(made)
            for labels in options.labels:
                measure(made, min(labels, count // 2), options, baseline)


if __name__ == "__main__":
    main()
