import numpy as np
import pytest
from scipy import stats

from morelike.evaluation.metrics import Estimate, average_precision, matthews, recall


def test_matches_that_the_ranking_lacks_score_zero():
    hits = np.array([True, False, True, False])
    assert average_precision(hits, 2) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(hits, 5) == pytest.approx((1 + 2 / 3) / 5)
    assert average_precision(np.zeros(4, bool), 5) == 0


@pytest.mark.filterwarnings("error")
def test_predictions_are_measured_against_the_truth():
    predicted, truth = np.arange(6) < 1, np.arange(6) < 3
    assert recall(predicted, truth) == pytest.approx(1 / 3)
    assert matthews(predicted, truth) == pytest.approx(5**-0.5)
    assert matthews(np.ones(6, bool), truth) == matthews(np.ones(6, bool), np.ones(6, bool)) == 0


def test_the_interval_is_students():
    trials = np.random.default_rng(0).normal(size=12)
    ours = Estimate.of(trials)
    assert (ours.low, ours.high) == pytest.approx(
        stats.ttest_1samp(trials, 0).confidence_interval()
    )
