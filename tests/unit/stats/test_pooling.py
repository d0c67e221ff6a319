import numpy as np
import pytest

from mta_duck.stats.pooling import pool_estimates

ESTIMATES = np.array([0.30, 0.34, 0.28, 0.36, 0.32])
VARIANCES = np.array([0.0010, 0.0012, 0.0011, 0.0009, 0.0013])


@pytest.mark.parametrize(("complete_df", "df", "fmi"), [(97, 11.105113, 0.589553), (np.inf, 14.694444, 0.575797)])
def test_matches_r_mice(complete_df, df, fmi):
    pooled = pool_estimates(ESTIMATES, VARIANCES, complete_df)
    assert (pooled.estimate, pooled.variance) == pytest.approx((0.32, 0.0023))
    assert (pooled.degrees_of_freedom, pooled.missing_information) == pytest.approx((df, fmi), abs=1e-6)


def test_columns_are_pooled_independently():
    pooled = pool_estimates(np.column_stack([ESTIMATES, np.full(5, 0.5)]), np.column_stack([VARIANCES, VARIANCES]))
    assert pooled.variance == pytest.approx([0.0023, 0.0011])
    assert pooled.missing_information == pytest.approx([0.575797, 0], abs=1e-6)


def test_one_imputation_is_complete_data():
    pooled = pool_estimates(ESTIMATES[:1, None], VARIANCES[:1, None], 97)
    assert (pooled.variance[0], pooled.degrees_of_freedom[0], pooled.missing_information[0]) == (0.001, 97, 0)


def test_rounding_differences_give_zero_missing_information():
    pooled = pool_estimates(np.array([[0.1 + 0.2], [0.3]]), np.full((2, 1), 0.01), complete_df=10)
    assert pooled.missing_information == 0
