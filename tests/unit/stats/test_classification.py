import numpy as np
import pytest

from mta_duck.stats.classification import compute_classification_metrics, find_best_f1_threshold


@pytest.mark.parametrize("seed", range(5))
def test_metrics_match_their_definitions(seed):
    rng = np.random.default_rng(seed)
    outcomes = rng.random(80) < 0.3
    scores = np.round(rng.normal(outcomes), 1)

    def compute_f1(threshold):
        return 2 * (outcomes & (scores >= threshold)).sum() / (outcomes.sum() + (scores >= threshold).sum())

    threshold = find_best_f1_threshold(scores, outcomes)
    actual = compute_classification_metrics(scores, outcomes, threshold)
    assert actual.f1 == pytest.approx(max(map(compute_f1, scores)))
    assert actual.precision == pytest.approx(outcomes[scores >= threshold].mean())
    assert actual.recall == pytest.approx((scores[outcomes] >= threshold).mean())
    assert actual.auc == pytest.approx((np.sign(scores[outcomes, None] - scores[~outcomes]).mean() + 1) / 2)


def test_no_predicted_positives_gives_f1_0():
    actual = compute_classification_metrics(np.array([0.1, 0.2]), np.array([False, True]), 0.5)
    assert (actual.f1, actual.precision, actual.recall, actual.auc) == (0, 0, 0, 1)
