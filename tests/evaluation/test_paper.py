import numpy as np
import pytest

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


def test_one_command_runs_every_experiment(tmp_path):
    done = run("reproduce", shared_data("uci"), "--repeats", 2, "--output", tmp_path)
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "paper.html").read_text()
    assert (page.count("<table>"), page.count("<img")) == (8, 6)
