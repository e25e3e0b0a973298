"""Results and matches in a collection that is too large to score whole."""

import numpy as np
import pytest

from morelike.catalog.bursts import store_bursts
from morelike.service.labels import NewLabels
from morelike.service.opening import import_collection, visiting
from morelike.service.results import NewLine
from morelike.service.searches import Start
from morelike.settings import Settings

COUNT = 30_000


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("long"), np.random.default_rng(0)
    vectors = rng.normal(size=(10, 32))[np.arange(COUNT) % 10] + rng.normal(size=(COUNT, 32))
    np.save(folder / "vectors.npy", vectors.astype(np.float32))
    (folder / "paths.txt").write_text("".join(f"{row:05}.jpg\n" for row in range(COUNT)))
    settings = Settings(folder=folder / "photos", data_dir=folder / "data")
    import_collection(
        settings, folder / "vectors.npy", folder / "paths.txt", False, None, lambda _: None
    )
    with visiting(settings, only_reads=False) as service:
        pairs = {row: row % 3000 for row in range(6000)}
        store_bursts(service.collection.database, pairs, complete=True)
    with visiting(settings, only_reads=False) as service:
        yield service


@pytest.fixture
def search(service):
    labels = [
        {"image": image.id, "label": "irrelevant" if row % 10 else "relevant"}
        for row, image in enumerate(service.images.list_images().items)
    ]
    search = service.searches.create_search(Start(seed=0)).id
    service.labels.add_labels(search, NewLabels(labels=labels))
    return search


@pytest.mark.parametrize(("one_per_burst", "line"), [(False, None), (True, None), (False, 0.5)])
def test_the_last_pages_are_the_end_of_the_whole_ranking(service, search, one_per_burst, line):
    def page(limit, offset):
        return service.results.list_results(search, limit, offset, one_per_burst)

    if line:
        service.results.draw_line(search, NewLine(cut=line))
    total = page(0, 0).total
    last = [page(500, total - back) for back in (700, 200)]
    whole = page(total, 0).items
    assert len({item.id for item in whole}) == total
    assert last[0].items + last[1].items == whole[-700:]
    assert [each.cut_at for each in last] == [None, None]


def test_the_count_the_export_and_the_results_agree(service, search):
    listed = service.results.list_results(search, 6000).items
    exported = [match.id for match in service.exports.list_matches(search)]
    assert 2000 < len(exported) == service.exports.get_counts(search).matches < 6000
    assert set(exported) == {item.id for item in listed if item.above_cut or item.label}
    progress = service.results.get_progress(search)
    assert progress.sampled and progress.matches == pytest.approx(len(exported), rel=0.1)
    assert sum(progress.histogram.counts) == pytest.approx(COUNT - 100, abs=20)
