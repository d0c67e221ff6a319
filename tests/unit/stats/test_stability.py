"""The V-A metric against its analytic value."""

import numpy as np
import pytest

from mta_duck.methods.cohort_regression import CohortRegression
from mta_duck.stats.stability import fit_sample
from tests.support.cohort_tables import build_dataset


def test_the_v_metric_of_the_plain_model_is_its_standard_error():
    regression = CohortRegression(build_dataset([("a", 1e5, 4e5), ("b", 1e5, 4e5), ("ab", 1e5, 4e5)]))
    fits = [
        fit_sample(regression.design, regression.trials, 3000, [], 1, np.random.default_rng(seed))
        for seed in range(400)
    ]
    # Each coefficient is the difference of two log odds, each from 1,000 journeys at a rate of 0.2.
    coefficient_sd = np.std([fit.coefficients[0] for fit in fits], axis=0)
    assert coefficient_sd == pytest.approx([np.sqrt(2 / (1000 * 0.2 * 0.8))] * 2, rel=0.1)
    assert np.mean([fit.misclassified for fit in fits]) == pytest.approx(0.2, abs=0.002)
    assert np.mean([fit.auc for fit in fits]) == pytest.approx(0.5, abs=0.005)
