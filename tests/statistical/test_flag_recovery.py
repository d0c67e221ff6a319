"""The recovery of masked flags on the thesis's data."""

import numpy as np
import pytest

from mta_duck.stats.imputation.mice_flags import impute_flags
from tests.support.hidden_flags import build_masked_flags, compute_flag_errors
from tests.support.hidden_traffic import load_thesis_users


@pytest.mark.slow
def test_algorithm_3_on_the_thesis_data(reference):
    users = load_thesis_users(reference)
    errors = []
    for seed in range(10):  # the score error of one masking is anywhere from 0.6% to 4.4%
        complete, hidden = build_masked_flags(users, seed)
        completed, _ = impute_flags(hidden, 10, 5, np.random.default_rng(seed))
        errors.append(compute_flag_errors(complete, completed))
    user_errors, score_errors = np.transpose(errors)
    assert user_errors.max() < 0.01
    assert score_errors.mean() < 0.023
    assert compute_flag_errors(complete, [hidden])[0] == pytest.approx(0.11, abs=0.01)
