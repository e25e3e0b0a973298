import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, matthews_corrcoef, recall_score

from morelike.evaluation.metrics import Estimate, average_precision, matthews, recall


@pytest.mark.parametrize("seed", range(5))
def test_the_measures_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(200) < 0.2
    scores = truth + rng.normal(size=200)
    ours = average_precision(truth[np.argsort(-scores)], truth.sum())
    assert ours == pytest.approx(average_precision_score(truth, scores))
    assert matthews(scores > 0.5, truth) == pytest.approx(matthews_corrcoef(truth, scores > 0.5))
    assert recall(scores > 0.5, truth) == pytest.approx(recall_score(truth, scores > 0.5))


def test_the_interval_is_students():
    trials = np.random.default_rng(0).normal(size=12)
    ours = Estimate.of(trials)
    assert (ours.low, ours.high) == pytest.approx(
        stats.ttest_1samp(trials, 0).confidence_interval()
    )
