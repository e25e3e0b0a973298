import numpy as np
import pytest
from bs4 import BeautifulSoup

from morelike.errors import InvalidError
from morelike.evaluation.paper.datasets import Uci, two_gaussians
from morelike.evaluation.paper.trials import STRATEGIES, Setup, run_trial
from tests.needs import shared_data
from tests.server import run


def test_the_classes_have_the_papers_sizes():
    uci = Uci(shared_data("uci"), "unit")
    sets = (uci.dermatology, uci.ionosphere, uci.thyroid, uci.image_train, uci.image_test)
    sizes = [(int((data.labels > 0).sum()), int((data.labels < 0).sum())) for data in sets]
    assert sizes == [(171, 187), (225, 126), (150, 65), (90, 120), (900, 1200)]
    assert len(uci.letter) == 3096


def test_every_strategy_starts_from_the_same_two_labels_and_asks_nothing_twice():
    data = two_gaussians(np.random.default_rng(0))
    trials = [run_trial(Setup(data, None, 1, 2, 1), name, 1, 5, seed=3) for name in STRATEGIES]
    for trial in trials:
        assert trial.asked[:2].tolist() == trials[0].asked[:2].tolist()
        assert sorted(data.labels[trial.asked[:2]]) == [-1, 1]
        assert len(set(trial.asked)) == 7


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidError, match=r"dermatology\.data"):
        Uci(tmp_path, "unit")


def sections(page):
    """Each heading's text, and its table's columns as means by the row's name."""
    for heading in page("h2"):
        header, *rows = (
            [cell.text for cell in row(["th", "td"])] for row in heading.find_next("table")("tr")
        )
        columns = [
            (title, {row[0]: float(row[at].partition("±")[0] or 0) for row in rows})
            for at, title in enumerate(header[1:], 1)
        ]
        yield heading.text, (heading.find_next("p").text, columns)


def test_one_command_runs_every_experiment_and_each_learns(tmp_path):
    done = run("reproduce", shared_data("uci"), "--repeats", 2, "--output", tmp_path)
    assert done.returncode == 0, done.stderr
    page = BeautifulSoup((tmp_path / "paper.html").read_text(), "html.parser")
    found = dict(sections(page))
    assert (len(found), len(page("img"))) == (8, 6)

    (_, accuracy), _ = found["Two Gaussians"][1]
    assert accuracy["informative"] > accuracy["random"] + 0.1
    for name in ("Dermatology", "Ionosphere", "Thyroid", "Image Segmentation", "Letter"):
        first, first_gaps, correlation, gaps = (means for _, means in found[name][1])
        assert tuple(first) == STRATEGIES and len(set(correlation.values())) == len(STRATEGIES)
        assert first["simple-margin"] > 0.8 and correlation["simple-margin"] > 0.6
        for means, differences in ((first, first_gaps), (correlation, gaps)):
            expected = {each: mean - means["informative"] for each, mean in means.items()}
            assert differences == pytest.approx(expected, abs=0.002)
    for name in ("Image Segmentation", "Letter"):
        text, columns = found[f"{name}: choosing λ"]
        for strategy, means in columns:
            best = [each for each, mean in means.items() if mean == max(means.values())]
            assert len(best) < 5 and any(f" {each} for {strategy}" in text for each in best)
