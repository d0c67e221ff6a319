import numpy as np
import pytest
from scipy import stats

from mta_duck.stats.replicates import compute_mean_interval


def test_interval_matches_student_t():
    values = np.array([1.0, 4.0, 2.5, 3.0])
    interval = compute_mean_interval(values)
    assert (interval.low, interval.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
